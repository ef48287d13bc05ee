"""What an invocation can come to. No text in any of these holds a known secret."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any

from cliq.core.pricing import Prices, cost_of, rounded
from cliq.core.wording import quote
from cliq.protocol.reports import ModelUsage, ReviewerGroup

ERROR_TAIL = 4_000  # characters of what a program printed, in its failure's message


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    data: Any = None

    def as_dict(self) -> dict[str, Any]:
        return {"text": self.text} if self.data is None else {"text": self.text, "data": self.data}


@dataclass(frozen=True, slots=True)
class Verdict:
    action: str  # PASS, ROUTE or ESCALATE
    reason: str = ""  # of a ROUTE, the feedback
    target: str | None = None  # of a ROUTE: always one of the invocation's `route_targets`


@dataclass(frozen=True, slots=True)
class ReviewRequest:
    """The agent leaves the decision to people."""

    message: str
    reviewers: tuple[ReviewerGroup, ...] = ()
    timeout_minutes: float | None = None
    on_timeout: str | None = None
    remind_every_minutes: float | None = None


@dataclass(frozen=True, slots=True)
class InputRequest:
    """The phase is parked. Invoke it again with the supplied inputs and this checkpoint."""

    message: str
    inputs: tuple[Any, ...] = ()  # [{name, …}], as a team declares its inputs
    checkpoint: Any = None


@dataclass(frozen=True, slots=True)
class Failure:
    code: str
    message: str
    exit_code: int | None = None
    output: Output | None = None  # as far as it got


class PhaseError(Exception):
    """Fails the phase with this code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    @property
    def failure(self) -> Failure:
        return Failure(self.code, str(self))


@dataclass(frozen=True, slots=True)
class Tested:
    """Whether a phase's `if` holds."""

    holds: bool


Result = Output | Verdict | ReviewRequest | InputRequest | Failure | Tested


@dataclass(frozen=True, slots=True)
class Usage:
    by_model: Mapping[str, Counter[str]] = field(default_factory=dict)  # "" if none was named
    duration_ms: int = 0
    costs: Mapping[str, Decimal] = field(default_factory=dict)  # by model, of its priced calls
    unpriced: frozenset[str] = frozenset()  # the models with a call whose cost is unknown
    self_priced: frozenset[str] = frozenset()  # those with a call whose cost the agent gave

    @classmethod
    def of_call(
        cls, model: str, counts: Mapping[str, int], reported: Decimal | None, prices: Prices
    ) -> "Usage":
        by_model, named = {model: Counter(counts)}, frozenset([model])
        if reported is not None:
            return cls(by_model, costs={model: reported}, self_priced=named)
        cost = cost_of(model, counts, prices) if any(counts.values()) else Decimal(0)
        return cls(by_model, unpriced=named) if cost is None else cls(by_model, costs={model: cost})

    @classmethod
    def from_json(cls, text: str) -> "Usage":
        data = json.loads(text)
        return cls(
            {model: Counter(counts) for model, counts in data["by_model"].items()},
            data["duration_ms"],
            {model: Decimal(cost) for model, cost in data["costs"].items()},
            frozenset(data["unpriced"]),
            frozenset(data["self_priced"]),
        )

    def to_json(self) -> str:
        data = {each.name: getattr(self, each.name) for each in fields(self)}
        return json.dumps(data, default=lambda v: str(v) if isinstance(v, Decimal) else sorted(v))

    def __bool__(self) -> bool:
        return any(counts.total() for counts in self.by_model.values()) or any(self.costs.values())

    def __add__(self, other: "Usage") -> "Usage":
        models = dict.fromkeys([*self.by_model, *other.by_model])
        return Usage(
            {m: self.by_model.get(m, Counter()) + other.by_model.get(m, Counter()) for m in models},
            self.duration_ms + other.duration_ms,
            {m: self.costs.get(m, Decimal(0)) + other.costs.get(m, 0) for m in models},
            self.unpriced | other.unpriced,
            self.self_priced | other.self_priced,
        )

    @property
    def known_cost_usd(self) -> Decimal:
        return sum(self.costs.values(), Decimal(0))

    @property
    def cost_usd(self) -> Decimal | None:
        return None if self.unpriced else self.known_cost_usd

    @property
    def shares(self) -> list[ModelUsage]:
        return [
            ModelUsage(
                model=model,
                known_cost_usd=rounded(self.costs.get(model, 0)),
                is_priced=model not in self.unpriced,
                is_self_priced=model in self.self_priced,
                **counts,
            )
            for model, counts in self.by_model.items()
        ]

    @property
    def tokens_in(self) -> int:
        return self._total("tokens_in")

    @property
    def tokens_out(self) -> int:
        return self._total("tokens_out")

    @property
    def llm_calls(self) -> int:
        return self._total("llm_calls")

    def _total(self, name: str) -> int:
        return sum(counts[name] for counts in self.by_model.values())


@dataclass(frozen=True, slots=True)
class CommandResult:
    name: str  # its own, or else the command as it is shown
    exit_code: int
    output: str
    escalate_on_fail: bool

    @property
    def failure(self) -> str:
        message = f"{quote(self.name)} exited with code {self.exit_code}."
        return f"{message}\n{self.output[-ERROR_TAIL:]}".strip()


@dataclass(frozen=True, slots=True)
class Outcome:
    """A gate never comes to an `Output`, and no other phase to a `Verdict` or a review."""

    result: Result
    usage: Usage
    checks: Sequence[CommandResult] = ()  # of a gate
