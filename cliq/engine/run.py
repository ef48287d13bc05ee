"""A run, from its first phase to its ending, with its waits for people."""

import asyncio
import json
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.teams import PlannedTeam
from cliq.core.teams.inputs import cast
from cliq.core.wording import quote, suggest
from cliq.engine import reports
from cliq.engine.agent_phase import AgentPhase
from cliq.engine.context import RunContext, TeamContext
from cliq.engine.git import Workspace
from cliq.engine.job import JobPool
from cliq.engine.journal import Journal
from cliq.engine.notices import Notices
from cliq.engine.outbox import QueuedReport
from cliq.engine.reporter import Place
from cliq.engine.settings import RunSettings
from cliq.engine.state import Answer, Ending, Question, RunRecord
from cliq.engine.team import TeamRun
from cliq.protocol.fields import MAX_ERROR_LENGTH
from cliq.protocol.reports import LogChunk, NewReview
from cliq.protocol.states import RunState


class Run:
    """It starts from what the journal has of the record, which for a new run is nothing."""

    def __init__(self, journal: Journal, record: RunRecord, settings: RunSettings) -> None:
        self.journal, self.record, self.settings = journal, record, settings
        self._context = context = RunContext(journal, record, settings)
        self.plan, self.reporter = context.plan, context.reporter
        self.may_start = True  # whether any phase may
        self.parked = asyncio.Event()  # set while only a person can take it further
        self.ledger = context.ledger
        self._has_told_of_budget = False  # since the last raise
        self._notices = Notices(context)
        self._jobs = JobPool(self._notices, is_open=lambda: self.may_start)
        self.root = TeamRun(TeamContext(context, self.plan.root, record.id), self._jobs)
        with suppress(CliqError):  # unreadable settings fail the next phase, with the cause
            settings.refresh(self.plan)

    @property
    def questions(self) -> list[tuple[str, Question]]:
        """Each with the label of the phase that waits for it."""
        return [(phase.context.place.label, question) for phase, question in self._waits()]

    def begin(self, from_phase: str | None = None) -> None:
        """Start, or resume: a finished phase runs again only if it is or follows `from_phase`."""
        if from_phase is not None and from_phase not in self.root.phases:
            hint = suggest(from_phase, self.root.phases)
            raise CliqError(f"The team has no phase {quote(from_phase)}.", hint)
        with self._context.changing():
            self._enter(RunState.RUNNING)
            self.reporter.note(
                self.root.context.place, f"{self.plan.root.ref} in {self.record.workspace}"
            )
            self.root.announce(self.record.inputs)
            self.root.rewind(from_phase)

    async def drive(self) -> Ending:
        """Until the run ends. Cancelling this ends its processes, and leaves its state as it is.

        If it raises, its processes have ended too. Call `abandon` then.
        """
        try:
            if isinstance(folder := self._context.folder, Workspace):
                await folder.look_at_branch()  # a nested team's `args` are filled before any job
            while (ending := self._advance()) is None:
                await self._context.changed.wait()
            if ending.state == RunState.COMPLETED:  # they are not redacted, and no resume uses them
                shutil.rmtree(self._context.checkpoints, ignore_errors=True)
            return ending
        finally:
            await self._jobs.stop()
            await asyncio.gather(*self._context.leaving)
            self.reporter.flush()

    def stop(self, ending: Ending, *, at_once: bool = False) -> None:
        """`drive` returns once every process has ended, and the `finally` phases have run.

        They do not run if `at_once`, after a crash, or if the run was never allowed to start.
        """
        self.parked.clear()
        at_once = at_once or ending.state == RunState.CRASHED or not self.may_start
        self.root.stop(ending, at_once=at_once)
        self.wake()

    def conclude(self, ending: Ending) -> None:
        """End a run that nothing is driving."""
        self.stop(ending, at_once=True)
        self._advance()

    def abandon(self, error: Exception) -> Ending:
        """Tell the Hub, without the journal, of a run that cannot go on. There it stays open."""
        if isinstance(error, sqlite3.OperationalError | OSError):
            cause = f"The machine cannot save the run: {error}. If its disk is full, make room."
        else:
            cause = f"The daemon failed: {error!r}"
        ending = Ending(RunState.CRASHED, self.reporter.redact(cause))
        self.reporter.fail(error)
        reports.ending(self.reporter, self.root.context.place, ending)
        return ending

    def answer(self, question_id: str, answer: Answer) -> bool:
        """Whether a phase was waiting for it."""
        for phase, question in self._waits():
            if question.id == question_id and question.kind in ("review", "ask"):
                with self._context.changing():
                    self._unpark()
                    phase.take_answer(
                        question, answer._replace(comment=self.reporter.redact(answer.comment))
                    )
                return True
        return False

    def supply(self, inputs: Mapping[str, Any], question_id: str | None = None) -> bool:
        """Whether a phase was waiting for inputs. One that still lacks some asks again."""
        waits = [
            (phase, question)
            for phase, question in self._waits()
            if question.kind == "inputs" and question_id in (None, question.id)
        ]
        with self._context.changing():
            for phase, question in waits:
                values = _typed(inputs, phase.context.team.planned, question)
                self.record.supplied.setdefault(phase.context.team.id, {}).update(values)
                self.journal.save(self.record)
                self._unpark()
                said = json.dumps(self.settings.redactor.value(values), ensure_ascii=False)
                phase.take_inputs(question, said)
        return bool(waits)

    def raise_budget(self, budget: Budget) -> None:
        """Replace its limits. A phase that is still out of budget waits again."""
        with self._context.changing():
            self.ledger.replace_budget(budget)
            self._has_told_of_budget = False
            held = [phase for phase, question in self._waits() if question.kind == "budget"]
            if held:
                self._unpark()
            for phase in held:
                phase.take_budget()

    def refused(self, report: QueuedReport, reason: str) -> None:
        """Say in the log what the Hub lacks. Nobody could ever answer a review that it refused."""
        if report.route == NewReview.route:
            for phase, question in self._waits():
                if question.id == report.body["review_id"]:
                    with self._context.changing():
                        self._unpark()
                        phase.give_up(f"The Hub refused its review. {reason}")
        elif report.route != LogChunk.route:
            what = quote(report.body.get("name") or report.route)
            line = self.reporter.redact(f"[warn] The Hub refused {what}. {reason}\n")
            self.reporter.log(self.root.context.place, line)

    def wake(self) -> None:
        self._context.changed.set()

    def _advance(self) -> Ending | None:
        self._context.changed.clear()
        if self.reporter.failure:
            raise self.reporter.failure
        with self.reporter.atomic():
            self._notices.report_interrupted()
            self.root.advance()
            if ending := self.root.ending:
                self._enter(*ending)
                self.reporter.note(
                    self.root.context.place, f"{ending.state}. {ending.error}".strip()
                )
            if self.root.stopping:
                self.parked.clear()
                if self.record.state == RunState.AWAITING_INPUT:  # a restart must not wait again
                    self._enter(RunState.RUNNING)
            elif self.root.is_busy:
                self._unpark()  # an agent may have given up on its own question
            else:
                self._park()
        return ending

    def _park(self) -> None:
        held = [wait for wait in self._waits() if wait[1].kind == "budget"]
        if held and self.record.state == RunState.RUNNING and not self._has_told_of_budget:
            self._has_told_of_budget = True  # once, however many phases it holds
            self._notices.phase_waits(held[0][0].context, held[0][1].message)
        if self._notices.is_idle:
            self.parked.set()
        if self.record.state != RunState.RUNNING:
            return
        self._enter(RunState.AWAITING_INPUT)
        for place, questions in self._waits_by_team():
            wanting = [question for question in questions if question.kind == "inputs"]
            spent = [question for question in questions if question.kind == "budget"]
            payload = {
                "reason": "inputs" if wanting else "budget" if spent else "review",
                "inputs": list(dict.fromkeys(each["name"] for q in wanting for each in q.inputs)),
                "message": (wanting or spent or questions)[0].message[:MAX_ERROR_LENGTH],
            }
            self.reporter.event(place, "phase.waiting", payload)

    def _unpark(self) -> None:
        self.parked.clear()
        if self.record.state == RunState.AWAITING_INPUT:
            self._enter(RunState.RUNNING)
            for place in [place for place, _ in self._waits_by_team()] or [self.root.context.place]:
                self.reporter.event(place, "phase.resumed", {})

    def _waits_by_team(self) -> list[tuple[Place, list[Question]]]:
        """For the run and then each nested one that waits: a phase that does, and for what."""
        found: dict[str, tuple[Place, list[Question]]] = {}
        for phase, question in self._waits():
            for each in phase.context.ancestry:
                found.setdefault(each.team.id, (each.place, []))[1].append(question)
        return list(found.values())

    def _enter(self, state: RunState, error: str = "") -> None:
        self.record.state, self.record.error = state, error
        self.journal.save(self.record)

    def _waits(self) -> list[tuple[AgentPhase, Question]]:
        return [(each, each.state.question) for each in self.root.waiting() if each.state.question]


def _typed(inputs: Mapping[str, Any], team: PlannedTeam, question: Question) -> dict[str, Any]:
    """Text as the type that the team gives the input, or else the one that the agent asked for."""
    kinds = {each["name"]: str(each.get("type")) for each in question.inputs}
    kinds |= {each.name: each.type for each in team.inputs}
    return {
        name: cast(value, kinds.get(name, "text")) if isinstance(value, str) else value
        for name, value in inputs.items()
    }
