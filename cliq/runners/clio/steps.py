"""A session as the run's page shows it: a step with its transcript, its usage and a deadline."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from cliq.builtins.model_api.callers import Caller
from cliq.builtins.model_api.tools import brief
from cliq.sdk import AgentError, LlmContext
from cliq.sdk.steps import Step

_LONGEST_SAID = 50_000
_LONGEST_RESULT = 4_000


class Clock:
    """Seconds that do not pass while any session waits for a person."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiters, self._counted, self._since = 0, 0.0, time.monotonic()

    def now(self) -> float:
        return self._advance(0)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self._advance(1)
        try:
            yield
        finally:
            self._advance(-1)

    def _advance(self, more_waiters: int) -> float:
        with self._lock:
            now = time.monotonic()
            self._counted += 0 if self._waiters else now - self._since
            self._since, self._waiters = now, self._waiters + more_waiters
            return self._counted


class StepCaller(Caller):
    def __init__(self, ctx: LlmContext, step: Step, clock: Clock, deadline: float) -> None:
        super().__init__(ctx)
        self.step, self.log, self._clock, self.deadline = step, step.log, clock, deadline

    def await_turn(self) -> None:
        if self._clock.now() > self.deadline:
            raise AgentError("step_timeout", "A step of the workflow passed its `timeout_s`.")
        with self._clock.stopped():
            super().await_turn()

    def report_usage(self, usage: Mapping[str, float | str | None]) -> None:
        with self._clock.stopped():
            self.step.report_usage(usage)

    def show_question(self, text: str) -> None:
        self.log.info(f"Is asked: {brief(text, _LONGEST_SAID)}")

    def show_piece(self, text: str) -> None:
        """Sessions run side by side, and only a whole reply can be redacted."""

    def end_reply(self, text: str) -> None:
        self.log.info(f"Says: {brief(text, _LONGEST_SAID)}")

    def show_result(self, tool: str, text: str) -> None:
        self.log.info(f"{tool} gives: {brief(text, _LONGEST_RESULT)}")
