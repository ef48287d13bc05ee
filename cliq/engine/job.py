"""One invocation of a phase's agent or one test of its `if`, and the host that it reports to."""

import asyncio
import json
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cliq.core.budgets import BUDGET_REACHED, Budget
from cliq.core.errors import CliqError
from cliq.core.limits import MEGABYTE, require_size
from cliq.core.spec import AgentSpec
from cliq.core.wording import quote
from cliq.engine import reports
from cliq.engine.clock import Clock
from cliq.engine.context import PhaseContext
from cliq.engine.evidence import keep_evidence
from cliq.engine.filling import condition_of, invocation_of
from cliq.engine.invocation import (
    Artifact,
    Failure,
    PhaseError,
    Result,
    ReviewRequest,
    Usage,
    evaluate,
    invoke,
)
from cliq.engine.notices import Notices
from cliq.engine.state import Answer, new_id
from cliq.protocol.steps import STEP_EVENT, StepChange

MAX_PARALLEL = 16

_SCHEME = "artifact://"


class Job:
    """It starts at once, and wakes the run when it has ended."""

    def __init__(self, context: PhaseContext, notices: Notices) -> None:
        self._context, self._run, self._reporter = context, context.run, context.run.reporter
        self._place, self._notices = context.place, notices
        self._clock = Clock(context.phase, self.stop)
        self._stopped_for: str | None = None
        self._asking = asyncio.Lock()
        self._unsaved_time: Usage | None = None
        self.answer: asyncio.Future[Answer] | None = None
        self.task = asyncio.create_task(self._work())
        self.task.add_done_callback(lambda task: self._run.changed.set())

    @property
    def is_asking(self) -> bool:
        return self.answer is not None and not self.answer.done()

    def take_result(self) -> Result:
        """Call it once the task is done, in the transaction that saves what comes of it."""
        if self._unsaved_time is not None:
            self._context.add_usage(self._unsaved_time)
        if self.task.cancelled():
            return Failure("stopped", self._stopped_for or "")
        return self.task.result()

    def stop(self, reason: str) -> None:
        """Only the first counts: a second would cut short the ending of its processes."""
        if self._stopped_for is None:
            self._stopped_for = reason
            self.task.cancel()

    async def _work(self) -> Result:
        team = self._context.team
        try:
            await team.folder.get_ready(team.say)
        except CliqError as error:
            return Failure("worktree_failed", self._reporter.redact(error.message))
        self._clock.set_running(True)
        try:
            if self._context.state.is_testing:
                return await evaluate(*condition_of(self._context), self)
            outcome = await invoke(invocation_of(self._context), self)
        except PhaseError as error:
            return error.failure
        finally:
            self._clock.set_running(False)
        await keep_evidence(self._context, outcome)
        return outcome.result

    def found(self, agent: AgentSpec) -> None:
        self._context.set_agent_version(agent)

    def log(self, text: str, step: str = "") -> None:
        self._reporter.log(self._place._replace(step=step), text)

    def step(self, change: StepChange) -> None:
        if not change.usage:
            self._reporter.note(self._place, f"step {change.name}: {change.status}")
        self._reporter.event(self._place, STEP_EVENT, change.model_dump(mode="json"))

    def event(self, event_type: str, payload: Any) -> None:
        if event_type == "agent.progress" and isinstance(payload, dict):
            self._reporter.note(self._place, str(payload.get("message")))
        self._reporter.event(self._place, event_type, payload)

    def remember(self, key: str, value: Any) -> None:
        remembered = self._context.state.remembered | {key: value}
        require_size(len(json.dumps(remembered)), MEGABYTE, "What the phase remembers")
        with self._reporter.atomic():
            self._context.state.remembered = remembered
            self._context.save()

    def add_usage(self, used: Usage) -> None:
        """Time alone, as an agent's end brings, is saved with the result.

        A commit of its own would keep the result waiting for the disk, and a kill in that moment
        would have the phase run again.
        """
        if used or self._stopped_for is not None:
            self._context.add_usage(used)
        else:
            self._unsaved_time = used if self._unsaved_time is None else self._unsaved_time + used

    async def submit_artifact(self, artifact: Artifact) -> str:
        journal, place = self._run.journal, self._place
        # The last part is what `get_artifact` calls the file by default.
        uri = f"{_SCHEME}{new_id()}/{artifact.name}"
        copy = self._stored(uri)
        copy.parent.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(shutil.copyfile, artifact.path, copy)
        with journal.atomic():
            journal.save_artifact(self._run.record.id, artifact.name, uri)
            reports.artifact(self._reporter, place, artifact, copy)
        self._reporter.note(place, f"published {artifact.name}, kept as {copy}")
        return uri

    async def get_artifact(self, uri: str, destination: Path) -> None:
        found = self._run.journal.artifact_uri(self._run.record.id, uri)
        if found is None:
            raise CliqError(f"This run has no artifact {quote(uri)}.")
        await asyncio.to_thread(shutil.copyfile, self._stored(found), destination)

    async def ask(self, request: ReviewRequest) -> Mapping[str, Any]:
        self._context.require_people()
        async with self._asking:
            if given := self._context.state.unheard.pop(request.message, None):
                return Answer(*given)._asdict()
            with self._run.changing():
                self._context.open_question("ask", request)
                self._notices.phase_waits(self._context, request.message)
            return (await self._until_answered())._asdict()

    def budget_left(self) -> Budget:
        return self._run.ledger.left(self._context.team.caps)

    async def wait_for_budget(self) -> None:
        context = self._context
        while reason := context.why_out_of_budget:
            if context.is_under_finally:  # there is nobody left to ask
                self.stop(f"{BUDGET_REACHED}: {reason}")
                await asyncio.Future()  # so that it makes no call while it is being ended
            async with self._asking:
                if reason := context.why_out_of_budget:
                    with self._run.changing():
                        context.open_budget_question(reason)
                    await self._until_answered()

    async def _until_answered(self) -> Answer:
        """Whoever asks may end first, as a handoff's receiver does with its caller."""
        self.answer = asyncio.get_running_loop().create_future()
        self._clock.set_running(False)
        try:
            return await self.answer
        except asyncio.CancelledError:
            if self._stopped_for is None:  # a question outlasts a daemon that is stopping
                with self._run.changing():
                    self._context.withdraw_question()
            raise
        finally:
            self._clock.set_running(True)

    def _stored(self, uri: str) -> Path:
        key = uri.removeprefix(_SCHEME).partition("/")[0]
        return self._run.journal.folder(self._run.record.id) / "artifacts" / key


class JobPool:
    """The jobs of one run at any depth, and its notices. `is_open` says whether any may start."""

    def __init__(self, notices: Notices, is_open: Callable[[], bool]) -> None:
        self.notices, self._is_open = notices, is_open
        self._jobs: set[Job] = set()

    @property
    def has_room(self) -> bool:
        return self._is_open() and sum(not job.is_asking for job in self._jobs) < MAX_PARALLEL

    def start(self, context: PhaseContext) -> Job:
        job = Job(context, self.notices)
        self._jobs.add(job)
        return job

    def remove(self, job: Job) -> None:
        self._jobs.remove(job)

    async def stop(self) -> None:
        """Returns once all their processes have ended."""
        for job in self._jobs:
            job.stop("")
        tasks = (job.task for job in self._jobs)
        await asyncio.gather(*tasks, self.notices.stop(), return_exceptions=True)
