"""Phases that run another team: once, or once for each item of a list."""

import json
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from cliq.core.bindings import Item
from cliq.core.limits import MAX_MAP_ITEMS
from cliq.core.wording import kind_of
from cliq.engine.agent_phase import AgentPhase
from cliq.engine.clock import Clock
from cliq.engine.context import PhaseContext, TeamContext
from cliq.engine.filling import filling
from cliq.engine.invocation import Failure, Output, PhaseError
from cliq.engine.job import JobPool
from cliq.engine.phase import OnFailure, RunningPhase
from cliq.engine.state import Ending, PhaseState, new_id
from cliq.protocol.states import PhaseStatus, RunState

_MOST_NAMED = 5  # failed items in one message


class Team(Protocol):
    """What a phase needs of a team that it runs."""

    ending: Ending | None

    @property
    def is_busy(self) -> bool: ...
    @property
    def is_rejected(self) -> bool: ...
    @property
    def output(self) -> Output: ...
    def waiting(self) -> Iterator[AgentPhase]: ...
    def announce(self, inputs: dict[str, Any]) -> None: ...
    def rewind(self, from_phase: str | None) -> None: ...
    def advance(self) -> bool: ...
    def stop(self, ending: Ending, *, at_once: bool) -> None: ...


OpenTeam = Callable[[TeamContext, JobPool], Team]


class NestingPhase(RunningPhase):
    """Each team that it runs is reported as a run of its own."""

    def __init__(
        self, context: PhaseContext, jobs: JobPool, on_failure: OnFailure, open_team: OpenTeam
    ) -> None:
        super().__init__(context, jobs, on_failure)
        self._open_team = open_team
        self._clock = Clock(self.definition, self._expire)
        self._teams: dict[int, Team] = {}  # those that have not ended, by their item
        self._halt: Ending | None = None
        state = self.state
        if state.status == PhaseStatus.RUNNING and state.nested_id and not state.is_testing:
            self._reopen(state.nested_id)

    @abstractmethod
    def _reopen(self, nested_id: str) -> None:
        """Take up what was running when the journal was last written."""

    @property
    def is_busy(self) -> bool:
        if self.state.status != PhaseStatus.RUNNING:
            return False
        return not self._teams or any(team.is_busy for team in self._teams.values())

    @property
    def is_stopped(self) -> bool:
        return super().is_stopped and not self._teams

    def waiting(self) -> Iterator[AgentPhase]:
        for team in self._teams.values():
            yield from team.waiting()

    def begin(self) -> None:
        self._clock, self._halt = Clock(self.definition, self._expire), None
        self.context.snapshots = {}
        super().begin()

    def rewind(self) -> None:
        self._teams.clear()  # those of a process that was killed, which start anew
        super().rewind()

    def stop(self, ending: Ending, *, at_once: bool) -> None:
        super().stop(ending, at_once=at_once)
        self._halt = self._halt or ending
        for team in self._teams.values():
            team.stop(ending, at_once=at_once)

    def _launch(self, holder: PhaseState, item: Item | None = None) -> None:
        """Start the team under a new id, which `holder` gets. Raises `PhaseError`."""
        run = self.context.run
        with filling():
            run.settings.refresh(run.plan)
            inputs = self.context.nested_inputs(item)
        earlier, holder.nested_id = holder.nested_id, new_id()
        if earlier:
            self._take_over(earlier, holder.nested_id)
        else:
            self._recall(holder.former_id, holder.nested_id)
        team = self._open(holder.nested_id, item)
        team.announce(inputs)
        team.rewind(None)

    def _take_over(self, earlier: str, nested_id: str) -> None:
        """On a resume or a retry, the new nested run keeps what the one before had finished."""
        journal, root_id = self.context.run.journal, self.context.run.record.id
        for name, state in journal.phases(root_id, earlier).items():
            if state.is_settled or state.nested_id:
                state.attempt = int(state.is_settled)
                journal.save_phase(root_id, nested_id, name, state)
            elif state.objection or state.remembered or state.former_id or state.checkpoints_id:
                kept = replace(
                    state.memory, objection=state.objection, checkpoints_id=state.checkpoints_id
                )
                journal.save_phase(root_id, nested_id, name, kept)

    def _recall(self, former: str | None, nested_id: str) -> None:
        """What a resume runs from the start still knows the writes that it has made."""
        journal, root_id = self.context.run.journal, self.context.run.record.id
        for name, state in journal.phases(root_id, former).items() if former else ():
            if state.memory != PhaseState():
                journal.save_phase(root_id, nested_id, name, state.memory)

    def _open(self, nested_id: str, item: Item | None = None) -> Team:
        outer = self.context
        context = TeamContext(outer.run, outer.nested_team, nested_id, outer, item)
        team = self._teams[item.number if item else 0] = self._open_team(context, self._jobs)
        return team

    def _advance_teams(self) -> tuple[bool, dict[int, Output | Failure]]:
        """Whether anything changed, and what came of each team that has ended."""
        changed = sum(team.advance() for team in self._teams.values())
        ended: dict[int, Output | Failure] = {}
        for number, team in list(self._teams.items()):
            if team.ending:
                del self._teams[number]
                if team.is_rejected:
                    self.state.is_rejected = True
                    self.context.save()
                is_complete = team.ending.state == RunState.COMPLETED
                ended[number] = team.output if is_complete else Failure("", team.ending.error)
        self._clock.set_running(any(team.is_busy for team in self._teams.values()))
        return bool(changed or ended), ended

    def _conclude(self, result: Output | Failure) -> None:
        if isinstance(result, Output):
            self.finish(result)
        else:
            self.fail_attempt(result)

    def _expire(self, reason: str) -> None:
        self.stop(Ending(RunState.FAILED, reason), at_once=False)
        self.context.run.changed.set()


class TeamPhase(NestingPhase):
    def _reopen(self, nested_id: str) -> None:
        self._open(nested_id)

    def _start(self) -> None:
        try:
            self._launch(self.state)
        except PhaseError as error:
            self.fail_attempt(error.failure)
        self.context.save()

    def _work(self) -> bool:
        changed, ended = self._advance_teams()
        if ended:
            self._conclude(ended[0])
        return changed


class MapPhase(NestingPhase):
    """Each item has a row of its own in the journal, so that one costs the same among many."""

    def __init__(
        self, context: PhaseContext, jobs: JobPool, on_failure: OnFailure, open_team: OpenTeam
    ) -> None:
        self._items: list[Any] = []
        self._states: list[PhaseState] = []
        self._queue = deque[int]()
        super().__init__(context, jobs, on_failure, open_team)

    @property
    def is_busy(self) -> bool:
        return super().is_busy or (self.state.status == PhaseStatus.RUNNING and self._has_next)

    @property
    def _has_next(self) -> bool:
        has_room = len(self._teams) < self.context.controls.max_parallel
        return has_room and bool(self._queue) and self._halt is None

    def _reopen(self, nested_id: str) -> None:
        self._load(nested_id)
        for number, state in enumerate(self._states):
            if state.status == PhaseStatus.RUNNING and state.nested_id:
                self._open(state.nested_id, Item(number, self._items[number]))

    def _start(self) -> None:
        journal, root_id = self.context.run.journal, self.context.run.record.id
        if self.state.nested_id is None:
            try:
                items = self._filled_items()
            except PhaseError as error:
                self.fail_attempt(error.failure)
                return
            self.state.nested_id = new_id()
            self._recall(self.state.former_id, self.state.nested_id)
            kept = PhaseState(output={"items": items})
            journal.save_phase(root_id, self.state.nested_id, "items", kept)
            self.context.save()
        self._load(self.state.nested_id)
        for number, state in enumerate(self._states):
            if state.status in (PhaseStatus.RUNNING, PhaseStatus.FAILED):
                self._save(number, PhaseStatus.PENDING)
        self._queue = deque(self._numbers(PhaseStatus.PENDING))
        counts = {"items": len(self._items), "done": len(self._items) - len(self._queue) or None}
        self._reporter.event(self.context.place, "map.started", counts)

    def _work(self) -> bool:
        changed, ended = self._advance_teams()
        for number, result in ended.items():
            self._end_item(number, result)
        # Only once the open items have taken the room that they need, since each costs every turn.
        if not changed and self._has_next and self._jobs.has_room:
            self._launch_item(self._queue.popleft())
            return True
        if self._teams or (self._queue and self._halt is None):
            return changed
        self._conclude(self._result())
        return True

    def _filled_items(self) -> list[Any]:
        team = self.context.team
        with filling():
            self.context.run.settings.refresh(self.context.run.plan)
            items = team.planned.value(self.definition, "over", team.bindings())
        if isinstance(items, str):  # an input, or a phase's text
            with suppress(ValueError, RecursionError):
                items = json.loads(items, parse_constant=str)
        if not isinstance(items, list):
            raise PhaseError("bad_items", f"`over` must give a list, and gives {kind_of(items)}.")
        if len(items) > MAX_MAP_ITEMS:
            message = f"`over` gives {len(items):,} items, past the limit of {MAX_MAP_ITEMS:,}."
            raise PhaseError("bad_items", message)
        for number, item in enumerate(items):
            if self.context.run.settings.redactor.value(item) != item:
                message = f"Item {number} holds a secret, and items are saved. Give it in `args`."
                raise PhaseError("bad_items", message)
        return items

    def _load(self, map_id: str) -> None:
        saved = self.context.run.journal.phases(self.context.run.record.id, map_id)
        self._items = (saved["items"].output or {})["items"]
        self._states = [saved.get(str(n)) or PhaseState() for n in range(len(self._items))]
        self._queue = deque(self._numbers(PhaseStatus.PENDING))

    def _launch_item(self, number: int) -> None:
        try:
            self._launch(self._states[number], Item(number, self._items[number]))
        except PhaseError as error:
            self._reporter.event(self.context.place, "phase.error", {"code": error.code})
            self._end_item(number, Failure(error.code, f"{error.code}: {error}"))
        else:
            self._save(number, PhaseStatus.RUNNING)

    def _end_item(self, number: int, result: Output | Failure) -> None:
        state = self._states[number]
        if isinstance(result, Output):
            state.output, state.error = result.as_dict(), ""
            self._save(number, PhaseStatus.DONE)
        else:
            state.error = self._reporter.redact(result.message)
            self._save(number, PhaseStatus.FAILED)

    def _save(self, number: int, status: PhaseStatus) -> None:
        assert self.state.nested_id
        run, state = self.context.run, self._states[number]
        state.status = status
        run.journal.save_phase(run.record.id, self.state.nested_id, str(number), state)

    def _numbers(self, status: PhaseStatus) -> list[int]:
        return [number for number, state in enumerate(self._states) if state.status == status]

    def _result(self) -> Output | Failure:
        results = [
            state.output
            if state.status == PhaseStatus.DONE and state.output
            else {"text": "", "data": None, "error": state.error or "It did not run."}
            for state in self._states
        ]
        text = "\n\n".join(filter(None, (result["text"] for result in results)))
        output = Output(text, {"results": results})
        if self._halt and len(self._numbers(PhaseStatus.DONE)) < len(results):
            return Failure("", self._halt.error, output=output)
        if not (failed := self._numbers(PhaseStatus.FAILED)):
            return output
        causes = (f"Item {n}: {self._states[n].error[:1000]}" for n in failed[:_MOST_NAMED])
        summary = f"{len(failed):,} of {len(results):,} items failed."
        return Failure("", "\n".join([summary, *causes]), output=output)
