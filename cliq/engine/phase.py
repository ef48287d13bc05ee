"""One phase of a running team: its `if`, its attempts, and what comes of each."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable

from cliq.core.budgets import BUDGET_REACHED
from cliq.core.phases.notices import ON_COMPLETE, ON_FAIL
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.teams import FIRST_RULES
from cliq.engine import reports, schemas
from cliq.engine.context import PhaseContext
from cliq.engine.invocation import Failure, Output, PhaseError, Result, Tested
from cliq.engine.job import Job, JobPool
from cliq.engine.state import Ending, new_id, now_ms
from cliq.protocol.fields import MAX_ERROR_LENGTH
from cliq.protocol.states import PhaseStatus

_LONGEST_RETRY_DELAY = 24 * 3600  # seconds
# Another attempt would meet the same.
_NOT_RETRIED = ("value_missing", "bad_condition", "bad_items", BUDGET_REACHED)
# The manual lists these under their codes, which their messages would not let anyone guess.
_NAMED = (*_NOT_RETRIED, "bad_output", "worktree_failed")

OnRoute = Callable[[PhaseContext, str, str], None]  # the gate, its target and its feedback
OnFailure = Callable[[PhaseContext], None]


class RunningPhase(ABC):
    """What every type of phase has. Only call what changes it inside `RunContext.changing`.

    It changes no other phase. Its team hears through `on_failure` when one must.
    """

    def __init__(self, context: PhaseContext, jobs: JobPool, on_failure: OnFailure) -> None:
        self.context, self.definition, self.state = context, context.phase, context.state
        self._jobs, self._reporter, self._on_failure = jobs, context.run.reporter, on_failure
        self.job: Job | None = None
        self._retry: asyncio.TimerHandle | None = None

    @abstractmethod
    def _start(self) -> None:
        """Begin an attempt's work, now that its `if` holds."""

    @abstractmethod
    def _work(self) -> bool:
        """Take that work as far as it can go now. Whether anything changed."""

    @property
    def is_busy(self) -> bool:
        """Whether it will get further without a person."""
        return self.state.status == PhaseStatus.RUNNING and not self.state.question

    @property
    def is_stopped(self) -> bool:
        """Whether nothing of it is left to end."""
        return self.job is None

    @property
    def may_begin(self) -> bool:
        is_held = self._jobs.notices.is_committing_in(self.context.team)
        is_waiting = self._retry is not None or self.state.question is not None
        return self._jobs.has_room and not (is_waiting or is_held)

    def hold_at_budget(self) -> bool:
        """Whether it must wait for a higher budget before it begins. If so, it now does."""
        return False

    def begin(self) -> None:
        state = self.state
        state.attempt += 1
        state.agent_version = None
        state.messages, state.unheard = [], {}
        state.checkpoint = None
        state.checkpoints_id = state.checkpoints_id or new_id()
        state.is_testing = self.context.controls.condition is not None and not state.failures
        self._note(f"attempt {state.attempt}" if state.attempt > 1 else "started")
        self.move(PhaseStatus.RUNNING)
        if not state.is_testing:
            self._start()

    def advance(self) -> bool:
        """Take a running phase as far as it can go now. Whether anything changed."""
        if self.state.status != PhaseStatus.RUNNING:
            return False
        return self._run_job(self._take_test) if self.state.is_testing else self._work()

    def stop(self, ending: Ending, *, at_once: bool) -> None:
        """Unless `at_once`, a team that is nested in it still runs its `finally` phases."""
        if self.job:
            self.job.stop(ending.error)

    def rewind(self) -> None:
        """Have it run when the run is resumed."""
        state = self.state
        was_held, state.question = state.question is not None, None
        state.routes = state.failures = 0
        if state.status != PhaseStatus.PENDING:
            self.move(PhaseStatus.PENDING)
        elif state.attempt or was_held:  # it was waiting to begin when its process was killed
            self.context.save()

    def send_back(self) -> None:
        """Have it run again. Another gate may have started it again already."""
        self.state.is_sent_back = self.state.status == PhaseStatus.RUNNING
        if self.state.is_settled:
            self._queue_again()
        self.context.save()

    def move(self, status: PhaseStatus, error: str = "", exit_code: int | None = None) -> None:
        state = self.state
        state.status, state.error, state.question = status, error, None
        if status == PhaseStatus.RUNNING:
            state.started_at, state.completed_at = now_ms(), None
        else:
            state.completed_at, state.is_testing = now_ms(), False
        if status == PhaseStatus.PENDING:
            state.is_excused = state.is_rejected = False
        self.context.save()
        reports.status(self._reporter, self.context.place, state, exit_code)

    def finish(self, output: Output) -> None:
        planned, schema = self.context.team.planned, self.definition.output_schema
        if schema and planned.rules_version > FIRST_RULES:
            is_prose = planned.agents[self.definition.name].agent_type == "llm"
            try:
                output = schemas.fitted(output, schema, is_prose=is_prose)
            except PhaseError as error:
                self.fail_attempt(Failure(error.code, str(error), output=output))
                return
        if not self.state.is_sent_back:
            self.state.old_feedback = ""
        self._keep(output)
        self._note("done")
        self._settle(PhaseStatus.DONE)

    def fail_attempt(self, failure: Failure) -> None:
        """Try again if it may, and otherwise fail."""
        state, controls = self.state, self.context.controls
        if failure.code:
            # The Hub shows why a refused agent is failing.
            why = {"message": failure.message} if failure.code == CREDENTIALS_REFUSED else {}
            self._reporter.event(self.context.place, "phase.error", {"code": failure.code, **why})
        message = (
            f"{failure.code}: {failure.message}" if failure.code in _NAMED else failure.message
        )
        is_retried = failure.code not in _NOT_RETRIED and not (
            state.is_testing or state.is_rejected
        )
        if self.context.stopping or state.failures >= controls.retries or not is_retried:
            self.fail(message, failure.exit_code, failure.output)
            return
        delay = min(controls.retry_delay * 2**state.failures, _LONGEST_RETRY_DELAY)
        state.failures += 1
        self.move(PhaseStatus.FAILED, self._told(message), failure.exit_code)
        self._note(f"tries again in {delay:g} s")
        self._reporter.event(self.context.place, "phase.retrying", {"delay_seconds": delay})
        self.move(PhaseStatus.PENDING)
        self._retry = asyncio.get_running_loop().call_later(delay, self._end_delay)

    def fail(
        self, message: str, exit_code: int | None = None, output: Output | None = None
    ) -> None:
        """For good. With `continue_on_error`, the run goes on."""
        state, message = self.state, self._told(message)
        state.is_excused = self.context.controls.continue_on_error and not self.context.stopping
        state.output = output.as_dict() if output else None
        if state.is_excused:
            self._keep(output)
            self._settle(PhaseStatus.FAILED, message, exit_code)
            return
        state.is_sent_back, state.failures = False, 0
        self.move(PhaseStatus.FAILED, message, exit_code)
        self._give_notice()
        self._on_failure(self.context)

    def report_again(self) -> None:
        """Report a finished phase again: a report under an earlier lease may have been refused."""
        reports.status(self._reporter, self.context.place, self.state)
        if self.state.output is not None:
            reports.output(self._reporter, self.context.place, self.state.output)

    def _run_job(self, take: Callable[[Result], None]) -> bool:
        if self.job is None:
            if self.state.question or self.context.stopping:
                return False
            self.job = self._jobs.start(self.context)
        elif self.job.task.done():
            job, self.job = self.job, None
            self._jobs.remove(job)
            self.state.question = None
            take(job.take_result())
        else:
            return False
        return True

    def _take_test(self, result: Result) -> None:
        if isinstance(result, Failure):
            self.fail_attempt(result)
        elif stopping := self.context.stopping:
            self.fail(stopping.error)
        elif result == Tested(holds=True):
            self.state.is_testing = False
            self.context.save()
            self._start()
        else:
            self.state.is_excused, self.state.output = True, None
            self._note("skipped, since its `if` is false")
            self._settle(PhaseStatus.SKIPPED)

    def _keep(self, output: Output | None) -> None:
        if output:
            self.state.output = output.as_dict()
            reports.output(self._reporter, self.context.place, self.state.output)

    def _settle(self, status: PhaseStatus, error: str = "", exit_code: int | None = None) -> None:
        """End it so that the run goes on."""
        self.state.failures = 0
        self.move(status, error, exit_code)
        self._give_notice()
        if self.state.is_sent_back:
            self._queue_again()

    def _give_notice(self) -> None:
        """A phase that is cut short by a cancel, or by another's failure, has no news."""
        if self.context.team.aborting:
            return
        if self.state.status == PhaseStatus.DONE:
            self._jobs.notices.phase_ended(self.context, ON_COMPLETE)
        elif self.state.status == PhaseStatus.FAILED and not self.context.stopping:
            self._jobs.notices.phase_ended(self.context, ON_FAIL)

    def _queue_again(self) -> None:
        state = self.state
        state.is_sent_back, state.remembered = False, {}
        state.nested_id = state.former_id = state.checkpoints_id = None
        self.move(PhaseStatus.PENDING)

    def _end_delay(self) -> None:
        self._retry = None
        self.context.run.changed.set()

    def _told(self, message: str) -> str:
        """Say in the log that it failed. Gives the message as it may be kept."""
        message = self._reporter.redact(message)[:MAX_ERROR_LENGTH]
        self._note(f"failed. {message}".partition("\n")[0])
        return message

    def _note(self, text: str) -> None:
        self._reporter.note(self.context.place, text)
