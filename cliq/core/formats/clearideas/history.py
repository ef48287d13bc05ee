"""What a run's events add up to: its state, each attempt at each step, and the usage."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from cliq.core.formats.clearideas.events import Event
from cliq.core.pricing import rounded

_RUN_STATES = {
    "run.started": "running",
    "run.resumed": "running",
    "run.suspended": "awaiting_input",
    "run.completed": "completed",
    "run.failed": "failed",
    "run.interrupted": "failed",
    "run.cancelled": "cancelled",
}
_STEP_ENDINGS = {"step.completed": "done", "step.failed": "failed", "step.skipped": "skipped"}


@dataclass
class Usage:
    """A count is None, for unknown, once any call has not told its own."""

    calls: int = 0
    tokens_in: int | None = 0
    tokens_out: int | None = 0
    known_cost_usd: Decimal = Decimal(0)
    is_priced: bool = True

    def add(self, reported: Any) -> None:
        counts = reported if isinstance(reported, dict) else {}
        self.calls += 1
        self.tokens_in = _sum(self.tokens_in, counts.get("inputTokens"))
        self.tokens_out = _sum(self.tokens_out, counts.get("outputTokens"))
        cost = counts.get("estimatedCost")
        if isinstance(cost, int | float) and not isinstance(cost, bool) and cost >= 0:
            self.known_cost_usd = rounded(self.known_cost_usd + rounded(cost))
        else:
            self.is_priced = False


@dataclass
class Attempt:
    """One go at a step. A loop's iterations and a resumed run each give it another."""

    step: str
    number: int
    status: str = "running"
    error: str = ""
    started_at: datetime | None = None
    completed_at: datetime | None = None
    usage: Usage = field(default_factory=Usage)


@dataclass
class History:
    agent: str = ""
    state: str = "running"
    error: str = ""
    started_at: datetime | None = None
    completed_at: datetime | None = None
    attempts: list[Attempt] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    _latest: dict[str, Attempt] = field(default_factory=dict)
    _open: dict[str, Attempt] = field(default_factory=dict)

    @classmethod
    def of(cls, events: Iterable[Event]) -> "History":
        """The events of one run, in any order."""
        history = cls()
        for event in sorted(events, key=lambda event: event.position):
            history.started_at = history.started_at or event.at
            if event.type in _RUN_STATES:
                history._change_state(event)
            elif event.type == "model.completed":  # `model.usage` repeats its counts
                history._count(event)
            elif event.step and (event.type == "step.started" or event.type in _STEP_ENDINGS):
                history._change_step(event)
        return history

    @property
    def current_step(self) -> str:
        return next(reversed(self._open), "")

    def _change_state(self, event: Event) -> None:
        self.state = _RUN_STATES[event.type]
        is_over = self.state not in ("running", "awaiting_input")
        self.completed_at = event.at if is_over else None
        self.error = _error_in(event) if self.state in ("failed", "cancelled") else ""
        if isinstance(name := event.data.get("manifestId"), str):
            self.agent = name
        # Whatever was under way stops here, and starts again if the run goes on.
        for attempt in self._open.values():
            attempt.completed_at = event.at
            if self.state == "completed":
                attempt.status = "done"
            elif self.state == "awaiting_input":
                reason = event.data.get("reason")
                attempt.status = "skipped"
                attempt.error = f"The run was suspended{f' ({reason})' if reason else ''}."
            else:
                attempt.status, attempt.error = "failed", self.error or "The run was interrupted."
        self._open.clear()

    def _change_step(self, event: Event) -> None:
        attempt = self._open.pop(event.step, None)
        if attempt and event.type == "step.started":
            attempt.status, attempt.error = "failed", "The step was started again."
            attempt.completed_at, attempt = event.at, None
        if attempt is None:
            before = self._latest.get(event.step)
            attempt = self._latest[event.step] = Attempt(
                event.step, before.number + 1 if before else 1
            )
            self.attempts.append(attempt)
        if event.type == "step.started":
            attempt.started_at, self._open[event.step] = event.at, attempt
        else:
            attempt.status, attempt.completed_at = _STEP_ENDINGS[event.type], event.at
            attempt.error = _error_in(event) if attempt.status == "failed" else ""

    def _count(self, event: Event) -> None:
        self.usage.add(event.data.get("usage"))
        if attempt := self._latest.get(event.step):
            attempt.usage.add(event.data.get("usage"))


def _sum(total: int | None, count: Any) -> int | None:
    is_known = type(count) in (int, float) and 0 <= count < 2**40
    return total + int(count) if total is not None and is_known else None


def _error_in(event: Event) -> str:
    error = event.data.get("error")
    said = error if isinstance(error, dict) else {"message": error}
    return str(said.get("message") or said.get("code") or "")
