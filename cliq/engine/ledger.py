"""What a run has spent, against its own budget and those of its nested teams."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import reduce
from typing import Any, Self

from cliq.core.budgets import Budget, Spend
from cliq.core.wording import quote
from cliq.engine.invocation import Usage
from cliq.engine.journal import Journal
from cliq.engine.state import RunRecord

_WHOLE_RUN = ""

# The budgets of the nested teams that a phase is in, by label. A label, such as `each[3]`, lasts
# through retries and resumes, which a nested run's id does not.
Caps = Mapping[str, Budget]


@dataclass(frozen=True)
class _Account:
    cap: Budget = field(default_factory=Budget)  # of a nested run
    spent: Spend = field(default_factory=Spend)
    agents: frozenset[str] = frozenset()  # that have reported usage
    is_lifted: bool = False  # a raise has released it from its cap

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        spent = Spend(data["tokens"], Decimal(data["cost_usd"]), frozenset(data["unpriced"]))
        return cls(Budget.of(data["cap"]), spent, frozenset(data["agents"]), data["is_lifted"])

    def to_json(self) -> dict[str, Any]:
        return {
            "cap": self.cap.as_dict(),
            "tokens": self.spent.tokens,
            "cost_usd": str(self.spent.cost_usd),
            "unpriced": sorted(self.spent.unpriced),
            "agents": sorted(self.agents),
            "is_lifted": self.is_lifted,
        }


class Ledger:
    """Only call what changes it inside a transaction of the journal."""

    def __init__(self, journal: Journal, record: RunRecord) -> None:
        self._journal, self._record = journal, record
        saved = journal.accounts(record.id)
        self._accounts = {label: _Account.from_json(data) for label, data in saved.items()}

    @property
    def budget(self) -> Budget:
        return Budget.of(self._record.budget)

    @property
    def spent(self) -> Spend:
        return self._account(_WHOLE_RUN).spent

    def has_paid(self, agent: str) -> bool:
        return agent in self._account(_WHOLE_RUN).agents

    def add(self, caps: Caps, agent: str, used: Usage) -> None:
        spent = Spend(used.tokens_in + used.tokens_out, used.known_cost_usd, used.unpriced)
        for label in (_WHOLE_RUN, *caps):
            was, cap = self._account(label), caps.get(label, Budget())
            self._save(label, _Account(cap, was.spent + spent, was.agents | {agent}, was.is_lifted))

    def why_reached(self, caps: Caps) -> str | None:
        for label, budget, spent in self._limits(caps):
            subject = f"The nested run {quote(label)}" if label else "The run"
            if reason := budget.why_reached(spent, subject):
                return reason
        return None

    def left(self, caps: Caps) -> Budget:
        return reduce(Budget.lower, (budget.less(spent) for _, budget, spent in self._limits(caps)))

    def replace_budget(self, budget: Budget) -> None:
        """A nested run that has reached its team's budget goes on under this one alone.

        Whoever gives it accepts the calls so far that had no price. The next one counts again.
        """
        self._record.budget = budget.as_dict()
        self._journal.save(self._record)
        for label, was in list(self._accounts.items()):
            is_lifted = was.is_lifted or bool(was.cap.why_reached(was.spent))
            spent = replace(was.spent, unpriced=frozenset())
            self._save(label, replace(was, spent=spent, is_lifted=is_lifted))

    def _limits(self, caps: Caps) -> Iterator[tuple[str, Budget, Spend]]:
        for label, budget in {_WHOLE_RUN: self.budget, **caps}.items():
            if not (account := self._account(label)).is_lifted:
                yield label, budget, account.spent

    def _account(self, label: str) -> _Account:
        return self._accounts.get(label) or _Account()

    def _save(self, label: str, account: _Account) -> None:
        self._accounts[label] = account
        self._journal.save_account(self._record.id, label, account.to_json())
