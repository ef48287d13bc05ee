"""Sending a run's notices beside its phases, each at most once."""

import asyncio
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from cliq.core.phases.notices import ON_ESCALATE
from cliq.core.spec import AgentSpec
from cliq.core.wording import one_line
from cliq.engine.context import PhaseContext, RunContext, TeamContext
from cliq.engine.hosts import PhaselessHost
from cliq.engine.invocation import (
    Failure,
    Invocation,
    Output,
    PhaseError,
    invoke,
)
from cliq.engine.occasions import COMMITTING_AGENT, Occasion, invocation_for
from cliq.engine.reporter import Place
from cliq.engine.state import Ending, PhaseState
from cliq.protocol.fields import MAX_ERROR_LENGTH
from cliq.protocol.states import PhaseStatus, RunState

_MOST_AT_ONCE = 16
_TURN_SECONDS = 5  # that a notice waits for the one before it, so that they arrive in order
_LONGEST_SAID = 500
_LEDGER = "notices"  # the journal keeps them as if they were the phases of a run with this id
_INTERRUPTED = Failure("stopped", "The run was stopped first, so it may not have gone out.")

Sending = asyncio.Task[Output | Failure]


class Notices:
    """Those of one run, at any depth. Only call what sends one inside `RunContext.changing`."""

    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._sending: dict[Sending, tuple[TeamContext, str]] = {}  # each with its agent
        self._room = asyncio.Semaphore(_MOST_AT_ONCE)
        earlier = run.journal.phases(run.record.id, _LEDGER)
        self._known = set(earlier)
        self._interrupted = [
            _Entry(run, key, Place(*state.output["place"]), state.output["facts"])
            for key, state in earlier.items()
            if state.output and state.status == PhaseStatus.RUNNING
        ]

    @property
    def is_idle(self) -> bool:
        return not self._sending

    def is_sending_for(self, team: TeamContext) -> bool:
        return bool(self._tasks_of(team))

    def is_committing_in(self, team: TeamContext) -> bool:
        """No phase may start to change the workspace meanwhile."""
        sending = self._sending.values()
        return any(agent == COMMITTING_AGENT and t.folder is team.folder for t, agent in sending)

    def phase_ended(self, phase: PhaseContext, event: str) -> None:
        self._send(Occasion(event=event, team=phase.team, phase=phase, detail=phase.state.error))

    def phase_waits(self, asker: PhaseContext, message: str) -> None:
        """So does its team, and all that the team is nested in."""
        occasion = partial(Occasion, event=ON_ESCALATE, asker=asker, detail=message)
        for each in reversed(asker.ancestry):
            self._send(occasion(team=each.team, phase=each))
            self._send(occasion(team=each.team))

    def team_ends(self, team: TeamContext, ending: Ending) -> None:
        if ending.state in (RunState.COMPLETED, RunState.FAILED):
            self._send(Occasion.of_ending(team, ending))

    def report_interrupted(self) -> None:
        """Those that an earlier process was sending when it was killed."""
        while self._interrupted:
            self._interrupted.pop().close(_INTERRUPTED)

    def stop_for(self, team: TeamContext) -> None:
        _cancel(self._tasks_of(team))

    async def stop(self) -> None:
        """Returns once all their processes have ended."""
        if tasks := list(self._sending):
            _cancel(tasks)
            await asyncio.wait(tasks)

    def _tasks_of(self, team: TeamContext) -> list[Sending]:
        return [task for task, (owner, _) in self._sending.items() if owner is team]

    def _send(self, occasion: Occasion) -> None:
        for number, notice in enumerate(occasion.notices):
            if (key := f"{occasion.id} {number}") in self._known:
                continue
            self._known.add(key)
            facts = {"event": notice.event, "agent": notice.agent.name}
            entry = _Entry(self._run, key, occasion.place, facts)
            try:
                invocation = invocation_for(occasion, notice)
            except PhaseError as error:
                entry.close(error.failure)
                continue
            entry.open(invocation)
            before = self._tasks_of(occasion.team)
            delivery = self._deliver(invocation, entry.place, notice.timeout, before)
            task = asyncio.create_task(delivery)
            self._sending[task] = (occasion.team, notice.agent.key)
            task.add_done_callback(partial(self._finish, entry))

    async def _deliver(
        self, invocation: Invocation, place: Place, minutes: float, before: list[Sending]
    ) -> Output | Failure:
        if before:
            await asyncio.wait(before[-1:], timeout=_TURN_SECONDS)
        try:
            async with asyncio.timeout(minutes * 60), self._room:
                result = (await invoke(invocation, _Host(self._run, place))).result
        except TimeoutError:
            return Failure("timeout", f"It ran past its timeout of {minutes:g} min.")
        if isinstance(result, Output | Failure):
            return result
        return Failure("bad_notice", "A notice cannot wait for a person.")

    def _finish(self, entry: "_Entry", task: Sending) -> None:
        del self._sending[task]
        result: Output | Failure
        if task.cancelled():
            result = _INTERRUPTED
        elif error := task.exception():  # its text may hold a secret
            result = Failure("", f"The daemon failed ({type(error).__name__}).")
        else:
            result = task.result()
        with suppress(sqlite3.Error), self._run.changing():  # the run hears of that itself
            entry.close(result)


def _cancel(tasks: list[Sending]) -> None:
    for task in tasks:
        if not task.cancelling():  # a second time would cut short the ending of its processes
            task.cancel()


@dataclass
class _Entry:
    """What the journal and the timeline say of one notice."""

    run: RunContext
    key: str
    place: Place
    facts: dict[str, str]

    def open(self, invocation: Invocation) -> None:
        if channel := invocation.fields.get("channel"):
            self.facts["channel"] = self.run.reporter.redact(str(channel))[:_LONGEST_SAID]
        self._save(PhaseStatus.RUNNING, {"place": self.place, "facts": self.facts})

    def close(self, result: Output | Failure) -> None:
        reporter, agent = self.run.reporter, self.facts["agent"]
        place = self.place._replace(agent=agent)
        if isinstance(result, Output):
            said = one_line(result.text)[:_LONGEST_SAID]
            self._save(PhaseStatus.DONE)
            reporter.event(place, "notice.sent", {**self.facts, "message": said})
            reporter.note(place, f"sent a notice with {agent}. {said}".strip())
        else:
            error = reporter.redact(result.message)[:MAX_ERROR_LENGTH]
            self._save(PhaseStatus.FAILED)
            facts = {**self.facts, "code": result.code, "error": error}
            reporter.event(place, "notice.failed", facts)
            reporter.note(place, f"could not send a notice with {agent}. {error}")

    def _save(self, status: PhaseStatus, output: dict[str, Any] | None = None) -> None:
        state = PhaseState(status, output=output)
        self.run.journal.save_phase(self.run.record.id, _LEDGER, self.key, state)


@dataclass
class _Host(PhaselessHost):
    """A notice has a log, and nothing else of a phase."""

    subject = "A notice"

    run: RunContext
    place: Place

    def found(self, agent: AgentSpec) -> None:
        pass

    def log(self, text: str, step: str = "") -> None:
        self.run.reporter.log(self.place, text)

    def event(self, event_type: str, payload: Any) -> None:
        self.run.reporter.event(self.place, event_type, payload)
