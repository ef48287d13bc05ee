"""One team's phases within a run: which of them start, and how the team ends."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from cliq.core.wording import quote
from cliq.engine import reports
from cliq.engine.agent_phase import AgentPhase
from cliq.engine.context import PhaseContext, TeamContext
from cliq.engine.invocation import Output
from cliq.engine.job import JobPool
from cliq.engine.nesting import MapPhase, NestingPhase, TeamPhase
from cliq.engine.phase import RunningPhase
from cliq.engine.state import Ending, Objection
from cliq.protocol.reports import RunStart
from cliq.protocol.states import PhaseStatus, RunState

_OPEN = (PhaseStatus.PENDING, PhaseStatus.RUNNING)
_COMPLETED = Ending(RunState.COMPLETED)


class TeamRun:
    """The run's own team, or a nested one."""

    def __init__(self, context: TeamContext, jobs: JobPool) -> None:
        self.context, self._jobs = context, jobs
        self.ending: Ending | None = None
        self._outcome: Ending | None = None  # as its notices tell it
        self._leaving: asyncio.Task[None] | None = None
        self._graph = context.planned.team.graph
        self.phases = {name: self._phase_for(each) for name, each in context.phases.items()}
        self._main = [phase for phase in self.phases.values() if not phase.definition.is_final]
        self._finals = [phase for phase in self.phases.values() if phase.definition.is_final]

    @property
    def stopping(self) -> Ending | None:
        return self.context.stopping

    @property
    def is_busy(self) -> bool:
        return self.stopping is not None or any(
            phase.context.is_ready and not phase.state.question
            if phase.state.status == PhaseStatus.PENDING
            else phase.is_busy
            for phase in self._main
        )

    @property
    def is_rejected(self) -> bool:
        """Whether a person's REJECT has failed it."""
        return any(phase.state.is_rejected and not phase.state.is_excused for phase in self._main)

    @property
    def output(self) -> Output:
        """That of its last phases."""
        last = {
            name: self.phases[name].state.output or {}
            for name, later in self._graph.dependents.items()
            if not later
        }
        texts = (output.get("text", "") for output in last.values())
        return Output("\n\n".join(filter(None, texts)), last)

    def waiting(self) -> Iterator[AgentPhase]:
        """The phases with a question, at any depth."""
        for phase in self.phases.values():
            yield from phase.waiting()

    def announce(self, inputs: dict[str, Any]) -> None:
        """Report its start. The Hub knows the rest already of a run that it dispatched."""
        run, planned, parent = self.context.run, self.context.planned, self.context.parent
        record, reporter = run.record, run.reporter
        about: dict[str, Any] = {}
        if parent or record.origin == "cli":
            about = {
                "team_label": str(planned.ref.unpinned),
                "inputs": run.settings.redactor.value(inputs),
                "manifest_yaml": reporter.redact(planned.bundle.manifest),
            }
        if parent:
            about |= {"parent_run_id": parent.team.id, "parent_phase": parent.phase.name}
            about |= {"item_index": self.context.item.number} if self.context.item else {}
        elif record.origin == "cli":
            about |= {"origin": "cli", "run_name": reporter.redact(record.name) or None}
        reporter.report(
            RunStart(
                **reporter.header(self.context.place.run_id), daemon_id=record.daemon_id, **about
            )
        )

    def advance(self) -> bool:
        """Do all that can be done now. Whether anything changed."""
        changed = False
        while self.ending is None and (self._advance_main() or self._advance_to_the_end()):
            changed = True
        return changed

    def stop(self, ending: Ending, *, at_once: bool) -> None:
        """Its `finally` phases still run, unless `at_once`."""
        context = self.context
        # What was about to complete has not yet, and a cancel stands over a failure.
        is_late = self.stopping and self.stopping.state != RunState.COMPLETED
        if not is_late or ending.state == RunState.CANCELLED:
            context.stopping = ending
        if at_once:
            context.aborting = context.aborting or ending
            self._jobs.notices.stop_for(context)
        for phase in self.phases.values() if at_once else self._main:
            if phase.state.status == PhaseStatus.RUNNING:
                phase.stop(ending, at_once=at_once)

    def rewind(self, from_phase: str | None) -> None:
        """Get ready to run what did not finish, and also `from_phase` and what follows it."""
        is_main = from_phase in self._graph.dependencies
        later = self._graph.descendants(from_phase) if from_phase and is_main else set()
        for name, phase in self.phases.items():
            state, is_final = phase.state, phase.definition.is_final
            if state.is_settled and name != from_phase and name not in later and not is_final:
                phase.report_again()
                continue
            if state.is_settled or name in later or is_final:
                state.former_id = state.nested_id or state.former_id
                state.nested_id, state.helper = None, None
            if state.is_settled or name in later or name == from_phase:
                state.checkpoints_id = None
            phase.rewind()
        wanted = {phase.state.helper for phase in self._having(PhaseStatus.PENDING)}
        for name, phase in self.phases.items():
            if phase.state.caller and name not in (*wanted, from_phase):
                phase.state.caller = None
                phase.context.save()

    def _phase_for(self, context: PhaseContext) -> AgentPhase | NestingPhase:
        if context.phase.team is None:
            return AgentPhase(context, self._jobs, self._skip_after, self._route)
        kind = MapPhase if context.phase.type == "map" else TeamPhase
        return kind(context, self._jobs, self._skip_after, TeamRun)

    def _advance_main(self) -> bool:
        return bool(sum(map(self._advance, self._main)))

    def _advance(self, phase: RunningPhase) -> bool:
        if phase.state.status != PhaseStatus.PENDING:
            return phase.advance()
        is_due = not self.stopping and phase.context.is_ready and phase.may_begin
        if is_due and not phase.hold_at_budget():
            phase.begin()
            phase.advance()
        return is_due

    def _advance_to_the_end(self) -> bool:
        """One move of those between the last of its phases and its ending."""
        if self.stopping is None:
            return not self.is_busy and self._decide_ending()
        if not all(phase.is_stopped for phase in self._main):
            return False
        if self._close(self._main, self.stopping):
            return True
        for phase in self._finals:
            if phase.state.status in _OPEN:
                return self._advance_final(phase)
        ending = self.stopping
        if ending.state == RunState.COMPLETED:
            ending = self._failure_among(self._finals) or ending
        if not (self._has_given_notice(ending) and self._has_left_worktree()):
            return False
        # A slow notice changes no outcome, even if a timeout or the daemon's end overtakes it.
        self.ending = ending if ending.state == RunState.CANCELLED else self._outcome or ending
        reports.ending(self.context.run.reporter, self.context.place, self.ending)
        return True

    def _has_given_notice(self, ending: Ending) -> bool:
        """Whether its own notices and its phases' have all gone out, or failed."""
        notices, context = self._jobs.notices, self.context
        if not (self._outcome or context.aborting or notices.is_committing_in(context)):
            self._outcome = ending
            notices.team_ends(context, ending)
        return not notices.is_sending_for(context) and bool(self._outcome or context.aborting)

    def _has_left_worktree(self) -> bool:
        """A run that must end at once leaves it as it is."""
        run, worktree = self.context.run, self.context.own_worktree
        if worktree is None or self.context.aborting:
            return True
        if self._leaving is None:
            is_done = self.stopping == _COMPLETED and not self._failure_among(self._finals)
            self._leaving = asyncio.create_task(worktree.leave(self.context.say, is_done=is_done))
            run.leaving.add(self._leaving)
            self._leaving.add_done_callback(lambda task: run.changed.set())
        return self._leaving.done()

    def _decide_ending(self) -> bool:
        if failure := self._failure_among(self._main):
            self.stop(failure, at_once=False)  # nobody is asked to review what cannot complete
        elif not (self._having(PhaseStatus.RUNNING) or any(self.waiting())):
            self.context.stopping = _COMPLETED
        return self.stopping is not None

    def _advance_final(self, phase: RunningPhase) -> bool:
        """They run one at a time. One is left out only if another of them that it needs failed."""
        if phase.advance():
            return True
        if aborting := self.context.aborting:
            return phase.is_stopped and self._close([phase], aborting)
        if phase.state.status != PhaseStatus.PENDING or not phase.may_begin:
            return False
        needed = (self.phases[name] for name in phase.definition.depends_on)
        if all(each.state.is_settled for each in needed if each.definition.is_final):
            phase.begin()
        else:
            phase.move(PhaseStatus.SKIPPED)
        return True

    def _close(self, phases: Sequence[RunningPhase], ending: Ending) -> bool:
        """Whether any was still open."""
        unfinished = [phase for phase in phases if phase.state.status in _OPEN]
        for phase in unfinished:
            if phase.state.status == PhaseStatus.RUNNING:
                phase.fail(ending.error if ending.state != RunState.FAILED else "The run failed.")
        for phase in unfinished:
            if phase.state.status == PhaseStatus.PENDING:
                phase.move(PhaseStatus.SKIPPED)
        return bool(unfinished)

    def _failure_among(self, phases: Sequence[RunningPhase]) -> Ending | None:
        for phase in phases:
            if phase.state.status == PhaseStatus.FAILED and not phase.state.is_excused:
                cause = f"{quote(phase.definition.name)} failed: {phase.state.error}"
                return Ending(RunState.FAILED, cause)
        return None

    def _route(self, gate: PhaseContext, target: str, feedback: str) -> None:
        if self.phases[target].definition.is_support:
            gate.state.helper, self.phases[target].state.caller = target, gate.phase.name
            again = [target]
        else:
            again = [target, *self._graph.between(target, gate.phase.name)]
        gate.state.objection = Objection(feedback, again)
        for name in again:
            self.phases[name].send_back()

    def _skip_after(self, failed: PhaseContext) -> None:
        is_main = failed.phase.name in self._graph.dependents
        names = self._graph.descendants(failed.phase.name) if is_main else ()
        for phase in self._having(PhaseStatus.PENDING):
            if phase.definition.name in names:
                phase.move(PhaseStatus.SKIPPED)

    def _having(self, status: PhaseStatus) -> list[RunningPhase]:
        return [phase for phase in self.phases.values() if phase.state.status == status]
