"""Where a phase stands: its run, its team, and the phase that its team is nested in.

A run drives its teams, a team its phases and a phase its job. None of them knows what drives it.
Whatever they need of their surroundings is here, and nothing here starts or stops any work.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from cliq.core.bindings import Bindings, Item
from cliq.core.branches import item_branch_of
from cliq.core.errors import CliqError
from cliq.core.spec import AgentSpec
from cliq.core.teams import FIRST_RULES, Phase, PlannedTeam
from cliq.core.templates import Syntax
from cliq.core.wording import listing, printable
from cliq.engine import reports
from cliq.engine.git import Folder, Worktree
from cliq.engine.invocation import Output, ReviewRequest, Usage
from cliq.engine.journal import Journal
from cliq.engine.ledger import Caps, Ledger
from cliq.engine.placing import folder_of
from cliq.engine.reporter import Place, Reporter
from cliq.engine.settings import RunSettings
from cliq.engine.state import Ending, PhaseState, Question, RunRecord
from cliq.protocol.plan import read_plan
from cliq.protocol.states import PhaseStatus


class RunContext:
    """What all the phases of a run share, at any depth."""

    def __init__(self, journal: Journal, record: RunRecord, settings: RunSettings) -> None:
        self.journal, self.record, self.settings = journal, record, settings
        self.plan = read_plan(record.plan)
        self.reporter = Reporter(journal, record, settings)
        self.ledger = Ledger(journal, record)
        self.changed = asyncio.Event()  # set when the run may be able to get further
        self.reporter.on_failure = self.changed.set

        self.folder = folder_of(journal, record, self.plan)
        self.leaving: set[asyncio.Task[None]] = set()  # each removes a worktree

    @cached_property
    def scratch(self) -> Path:
        return self._made("scratch")

    @cached_property
    def data_files(self) -> Path:
        """The folder for each attempt's `$CLIQ_OUTPUT`."""
        return self._made("data")

    @property
    def checkpoints(self) -> Path:
        """Few agents have any, so each makes its own folder in this one."""
        return self.journal.folder(self.record.id) / "checkpoints"

    def _made(self, name: str) -> Path:
        folder = self.journal.folder(self.record.id) / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Save all that is changed inside or none of it, and then see what follows from it."""
        with self.reporter.atomic():
            yield
        self.changed.set()


class TeamContext:
    """The run's own team, or a nested one. It starts from what the journal has under `id`."""

    def __init__(
        self,
        run: RunContext,
        planned: PlannedTeam,
        id: str,
        parent: "PhaseContext | None" = None,
        item: Item | None = None,
    ) -> None:
        self.run, self.planned, self.id, self.parent, self.item = run, planned, id, parent, item
        label = parent.place.label if parent else ""
        self.place = Place(id, f"{label}[{item.number}]" if item else label)
        self.caps: Caps = parent.team.caps if parent else {}
        if parent and planned.team.budget:  # the run's own has the outermost team's in it
            self.caps = {**self.caps, self.place.label: planned.team.budget}
        self.stopping: Ending | None = None  # how it ends, once its `finally` phases have run
        self.aborting: Ending | None = None  # why not even those may run
        self.folder: Folder = parent.team.folder if parent else run.folder
        self._has_own_folder = parent is None
        if parent and item and parent.controls.worktree:
            # The map's id lasts through a resume or a retry, which the item's own does not.
            assert parent.state.nested_id
            branch = item_branch_of(run.record.id, parent.state.nested_id, item.number)
            workspace, notes = Path(run.record.workspace), run.journal.folder(run.record.id)
            self.folder = Worktree(workspace, notes, branch, parent=self.folder)
            self._has_own_folder = True
        saved, team = run.journal.phases(run.record.id, id), planned.team
        names = (*team.graph.order, *(phase.name for phase in team.support), *team.final_order)
        self.phases = {
            name: PhaseContext(self, team.by_name[name], saved.get(name) or PhaseState())
            for name in names
        }

    @property
    def workspace(self) -> Path:
        return self.folder.path

    @property
    def own_worktree(self) -> Worktree | None:
        """That ends with it."""
        return self.folder if self._has_own_folder and isinstance(self.folder, Worktree) else None

    def say(self, line: str) -> None:
        """In the log, as from no phase."""
        place = self.place._replace(label=self.place.label or "run")
        self.run.reporter.log(place, self.run.reporter.redact(printable(line)) + "\n")

    def given_inputs(self) -> dict[str, Any]:
        """Worked out each time, since a nested team's inputs may come from secrets."""
        return self.parent.nested_inputs(self.item) if self.parent else self.run.record.inputs

    def bindings(self) -> Bindings:
        run, record = self.run, self.run.record
        inputs = self.given_inputs() | record.supplied.get(self.id, {})
        bindings = run.plan.bindings(inputs, run.settings.resolved)
        if self.planned.rules_version == FIRST_RULES:
            return bindings
        facts = {
            "id": record.id,
            "name": record.name or f"{run.plan.root.ref.name}-{record.id[:6]}",
            "url": record.url,
            "branch": self.folder.branch,
            "scratch": str(run.scratch),
        }
        if self.stopping:
            facts |= {"state": self.stopping.state.value, "error": self.stopping.error}
        return replace(
            bindings,
            syntax=Syntax.FLOW,
            phases=self.phases,
            run=facts,
            requirement=record.requirement,
        )


class Snapshot(NamedTuple):
    result: dict[str, Any]


class PhaseContext:
    """One phase of a team: its saved state, and what it gets from the phases around it."""

    def __init__(self, team: TeamContext, phase: Phase, state: PhaseState) -> None:
        self.run, self.team, self.phase, self.state = team.run, team, phase, state
        self.controls = team.planned.controls(phase)
        self.evidence: dict[str, Any] = {}  # for the review that this attempt is about to open
        self.snapshots: dict[str, Snapshot] = {}  # of its team's phases, for this attempt's `args`

    @property
    def place(self) -> Place:
        name, agent = self.phase.name, self.phase.agent.name
        label = f"{self.team.place.label}/{name}".removeprefix("/")
        return Place(self.team.id, label, name, self.state.attempt or None, agent)

    @property
    def ancestry(self) -> list["PhaseContext"]:
        """The phases that it is nested in, from the outermost, and then itself."""
        return [*(self.team.parent.ancestry if self.team.parent else []), self]

    @property
    def is_ready(self) -> bool:
        if self.phase.is_support and not self.state.caller:
            return False
        helper = self.state.helper
        awaited = (*self.phase.depends_on, *([helper] if helper else []))
        return all(self.team.phases[name].state.is_settled for name in awaited)

    @property
    def stopping(self) -> Ending | None:
        """Why it must not go on."""
        return self.team.aborting if self.phase.is_final else self.team.stopping

    @property
    def result(self) -> dict[str, Any]:
        """As templates see it. One that is about to run again still has its earlier result."""
        status, output = self.state.status, self.state.output
        if status == PhaseStatus.SKIPPED or (output is None and status != PhaseStatus.FAILED):
            return {"status": PhaseStatus.SKIPPED.value, "text": ""}
        ended = status if status == PhaseStatus.FAILED else PhaseStatus.DONE
        return {"status": ended.value, "text": "", **(output or {})}

    @property
    def upstream(self) -> dict[str, Output]:
        """A support phase gets what its gate judged, and a team's first phases what it got."""
        phases, state, parent = self.team.phases, self.state, self.team.parent
        if state.caller and not self.phase.depends_on:
            names: tuple[str | None, ...] = phases[state.caller].phase.depends_on
        else:
            names = self.phase.depends_on
        outputs = ((name, phases[name].state.output) for name in (*names, state.helper) if name)
        own = {name: Output(**output) for name, output in outputs if output}
        return (parent.upstream if parent and not names else {}) | own

    @property
    def feedback(self) -> str:
        """From every gate whose objection stands, those of the outer teams first."""
        name, parent = self.phase.name, self.team.parent
        objections = (each.state.objection for each in self.team.phases.values())
        own = (each.feedback for each in objections if each and name in each.phases)
        outer = parent.feedback if parent else ""
        return "\n\n".join(filter(None, [outer, self.state.old_feedback, *own]))

    @property
    def route_targets(self) -> list[str]:
        is_gate = self.phase.type == "gate"
        return list(self.phase.route_targets or self.phase.depends_on) if is_gate else []

    @property
    def nested_team(self) -> PlannedTeam:
        return self.run.plan.nested(self.team.planned, self.phase)

    def nested_inputs(self, item: Item | None) -> dict[str, Any]:
        """They keep their values even if a gate has an earlier phase run again meanwhile."""
        if not self.snapshots:
            self.snapshots = {name: Snapshot(p.result) for name, p in self.team.phases.items()}
        bindings = replace(self.team.bindings(), item=item, phases=self.snapshots)
        converted = self.run.plan.nested_inputs(self.team.planned, self.phase, bindings)
        if converted.faults:  # their messages quote a part of the value, which may be a secret
            names = listing(converted.faults, "and")
            raise CliqError(f"`{self.nested_team.ref}` cannot take what `args` gives for {names}.")
        return converted.values

    def save(self) -> None:
        self.run.journal.save_phase(self.run.record.id, self.team.id, self.phase.name, self.state)

    def set_agent_version(self, agent: AgentSpec) -> None:
        """A built-in's goes with the next status, which spares a quick phase a commit."""
        planned = self.team.planned.agents[self.phase.name].version
        is_planned = agent.required_checksum or not agent.version  # the Hub gave it its number
        self.state.agent_version = planned if is_planned else agent.version
        if agent.entry != "builtin":
            with self.run.reporter.atomic():
                self.save()
                reports.status(self.run.reporter, self.place, self.state)

    def add_usage(self, used: Usage) -> None:
        """The report has the attempt's total, which the journal keeps through a restart."""
        run, outer = self.run, self.ancestry[0].phase.name
        attempt = (run.record.id, self.team.id, self.phase.name, self.state.attempt)
        with run.reporter.atomic():
            reports.usage(run.reporter, self.place, run.journal.add_usage(*attempt, outer, used))
            if used:
                run.ledger.add(self.team.caps, self.phase.agent.key, used)

    @property
    def uses_model(self) -> bool:
        """By its agent's manifest, or by what that agent has reported in this run."""
        is_llm = self.team.planned.agents[self.phase.name].agent_type == "llm"
        return is_llm or self.run.ledger.has_paid(self.phase.agent.key)

    @property
    def why_out_of_budget(self) -> str | None:
        return self.run.ledger.why_reached(self.team.caps)

    @property
    def is_under_finally(self) -> bool:
        return any(each.phase.is_final for each in self.ancestry)

    def open_budget_question(self, reason: str) -> None:
        self.state.question = Question("budget", reason)
        self.save()
        self.run.reporter.note(self.place, f"waits for a higher budget. {reason}")

    def require_people(self) -> None:
        """After a cancel there is nobody left to ask."""
        if self.is_under_finally:
            raise CliqError("A phase under `finally` cannot wait for a person.")

    def open_question(self, kind: Literal["review", "ask"], request: ReviewRequest) -> None:
        reporter, record = self.run.reporter, self.run.record
        targets = self.route_targets if kind == "review" else []
        evidence, self.evidence = self.evidence, {}
        self.state.question = question = Question(kind, request.message, targets, evidence=evidence)
        self.save()
        reporter.note(self.place, "waits for a person")
        if record.origin == "hub":
            reports.review(reporter, self.place, record.daemon_id, question, request)

    def withdraw_question(self) -> None:
        question, self.state.question = self.state.question, None
        self.save()
        if question and question.kind == "ask":
            self.run.reporter.event(self.place, "review.withdrawn", {"review_id": question.id})
