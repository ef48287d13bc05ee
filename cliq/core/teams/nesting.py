"""A team with all that it nests, and the rules between them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from cliq.core.documents import Node
from cliq.core.limits import MAX_MAP_ITEMS, MAX_RUN_PHASES, MAX_TEAM_NESTING
from cliq.core.phases.checking import typo_of
from cliq.core.phases.description import PERSON_AGENT
from cliq.core.phases.fields import shape_at
from cliq.core.phases.templating import args_of, templated_in
from cliq.core.problems import Problem, Severity
from cliq.core.shapes import OrTemplate, Record, Slot
from cliq.core.teams.dependency_checker import show_cycle
from cliq.core.teams.graph import Graph
from cliq.core.teams.inputs import shape_of_input
from cliq.core.teams.lookup import Lookup, Source
from cliq.core.teams.model import BUILTIN_SCOPE, Phase, TeamRef
from cliq.core.teams.team_checker import ResolvedPhase, TeamChecker
from cliq.core.templates import Reference, references_in
from cliq.core.wording import nearest, quote


class TeamTree:
    """Each team is checked once, however often it is nested."""

    def __init__(self, source: Source, lookup: Lookup, gaps: Severity) -> None:
        self.lookup, self.gaps = lookup.with_team(source), gaps
        self.root = TeamChecker(source, self.lookup, gaps)
        self.teams = {source.ref: self.root}
        level, certain = [self.root], self._always_run()
        for _ in range(MAX_TEAM_NESTING):
            nested = {s.ref: s for team in level for _, s in self.nested_in(team)}
            level = [
                TeamChecker(s, self.lookup, gaps, f"{ref}/", is_optional=ref not in certain)
                for ref, s in nested.items()
                if ref not in self.teams
            ]
            self.teams.update({team.source.ref: team for team in level})
        self._args = {ref: _args_shape(team) for ref, team in self.teams.items()}
        for team in self.teams.values():
            for step in team.steps:
                if step.phase.team:
                    self._check_team_phase(team, step, step.phase.team)
        self._check_inputs_that_are_run()
        self._check_finals()
        self._check_shared_files()
        # Whether it can be unfolded into the phases of a run.
        self.is_finite = self._check_depth() and self._check_size()

    @property
    def nested_problems(self) -> list[Problem]:
        return [p for team in self.teams.values() if team is not self.root for p in team.problems]

    def nested_in(self, team: TeamChecker) -> Iterator[tuple[ResolvedPhase, Source]]:
        for step in team.steps:
            if step.phase.team and (source := self.lookup.teams.get(step.phase.team)):
                yield step, source

    def _always_run(self) -> set[TeamRef]:
        """The teams that a run reaches without any support phase."""
        reached: set[TeamRef] = set()
        phases = [step.phase for step in self.root.steps if not step.phase.is_support]
        while phases:
            ref = phases.pop().team
            if ref and (source := self.lookup.teams.get(ref)) and source.ref not in reached:
                reached.add(source.ref)
                phases += (*source.outline.phases, *source.outline.finals)
        return reached

    def _check_team_phase(self, team: TeamChecker, step: ResolvedPhase, ref: TeamRef) -> None:
        source, phase = self.lookup.teams.get(ref), step.node
        scope = self.root.source.ref.scope
        if source is None and scope and ref.scope not in (scope, BUILTIN_SCOPE):
            message = (
                f"{quote(str(ref), 200)} is outside `@{scope}`, and a team can nest only "
                "its own org's teams and the built-in ones."
            )
            hint = f"Publish a copy of it in `@{scope}`, and nest that."
            replace(phase["team"], severity=self.gaps).report("team_not_found", message, hint)
        elif source is None:
            message = f"The team {quote(str(ref), 200)} is not published."
            node = replace(phase["team"], severity=self.gaps)
            node.report("team_not_found", message, partial(self._team_hint, ref))
        elif source.ref in self._args and not typo_of(phase, "args"):
            args, shape = args_of(phase), self._args[source.ref]
            if not args.present or isinstance(args.value, dict):
                shape.check(replace(args, value=args.value or {}))
            for arg in args.children():
                if team.flow and isinstance(arg.value, str):
                    team.flow.check_fit(step.phase, arg, shape_at(shape, [arg.key]))

    def _check_inputs_that_are_run(self) -> None:
        """A phase's output or an item must not become a command's name in a nested team either."""
        run_by: dict[TeamRef, set[str]] = {}
        for team in self._inside_out:
            scripts = (script for step in team.steps for _, script in step.scripts)
            named = [reference for script in scripts for reference in script.as_names]
            for step, source in self.nested_in(team):
                args = args_of(step.node).children()
                for arg in (each for each in args if each.key in run_by.get(source.ref, ())):
                    named += _check_run_argument(arg, source.ref)
            run_by[team.source.ref] = {each.name for each in named if each.kind == "input"}

    def _check_finals(self) -> None:
        """Nobody is asked anything under `finally`, however deep the question is."""
        gates: dict[TeamRef, Phase] = {}  # for each team, the one that is likeliest to ask
        for team in self._inside_out:
            found = [step.phase for step in team.steps if step.phase.type == "gate"]
            for step, source in self.nested_in(team):
                if gate := gates.get(source.ref):
                    found.append(gate)
                    if step.phase.is_final:
                        _report_question(step.node["team"], gate)
            if found:
                gates[team.source.ref] = max(found, key=lambda gate: gate.agent.key == PERSON_AGENT)

    def _check_shared_files(self) -> None:
        """Items that work in one folder at once must not read a file that each of them saves."""
        files: dict[TeamRef, list[str]] = {}
        for team in self._inside_out:
            found = files[team.source.ref] = list(_sources_read_back(team))
            for step, source in self.nested_in(team):
                values, theirs = step.phase.values, files.get(source.ref, [])
                if values.get("worktree") is True:
                    continue
                found += theirs
                if theirs and step.phase.type == "map" and values.get("max_parallel") != 1:
                    message = f"Every item saves {quote(theirs[0], 200)}, and may read another's."
                    hint = "Put an input in that source's `name`, or set `worktree: true`."
                    step.node["team"].warn("shared_file", message, hint)

    def _team_hint(self, ref: TeamRef) -> str:
        others = [
            name for name in self.lookup.team_names if name != str(self.root.source.ref.unpinned)
        ]
        meant = nearest(str(ref.unpinned), others)
        if meant == str(ref.unpinned):
            return "Pin a version that is published, or leave the version out."
        return f"Did you mean {quote(meant)}?" if meant else "Publish it with `cliq team publish`."

    def _check_depth(self) -> bool:
        graph, is_sound = self._graph, True
        cycles = list(graph.cycles())
        for step, source in self.nested_in(self.root):
            label = str(source.ref)
            if cycle := next((c for c in cycles if graph.is_ancestor(c[0], label)), None):
                message = f"These teams would run each other without end: {show_cycle(cycle)}."
                step.node["team"].report("team_cycle", message, "Take one of them out.")
            elif graph.depths[label] >= MAX_TEAM_NESTING:
                message = f"Teams are nested past the limit of {MAX_TEAM_NESTING} levels."
                step.node["team"].report("nesting_too_deep", message, "Merge some of them.")
            else:
                continue
            is_sound = False
        return is_sound

    def _check_size(self) -> bool:
        sizes: dict[TeamRef, int] = {}
        for team in self._inside_out:
            nested = (sizes[each.ref] * _runs_of(step.phase) for step, each in self.nested_in(team))
            sizes[team.source.ref] = len(team.steps) + sum(nested)
        size = sizes[self.root.source.ref]
        if size > MAX_RUN_PHASES:
            message = f"A run would have {size:,} phases, past the limit of {MAX_RUN_PHASES:,}."
            step, _ = next(self.nested_in(self.root))
            step.node["team"].report("too_many_phases", message, "Split it into several runs.")
        return size <= MAX_RUN_PHASES

    @cached_property
    def _inside_out(self) -> list[TeamChecker]:
        """Each team after those that it nests."""
        teams = {str(ref): team for ref, team in self.teams.items()}
        return [teams[label] for label in self._graph.order if label in teams]

    @cached_property
    def _graph(self) -> Graph:
        edges = {
            str(ref): [str(source.ref) for _, source in self.nested_in(team)]
            for ref, team in self.teams.items()
        }
        too_deep = {
            label: () for labels in edges.values() for label in labels if label not in edges
        }
        return Graph({**edges, **too_deep})


def _runs_of(phase: Phase) -> int:
    """How often it runs its team, as far as team.yml tells."""
    items = phase.values.get("over") if phase.type == "map" else None
    return len(items) if isinstance(items, list) and 0 < len(items) <= MAX_MAP_ITEMS else 1


def _sources_read_back(team: TeamChecker) -> Iterator[str]:
    """The files of its connectors' sources that it names itself, and that every run calls alike."""
    texts = team.source.bundle.files.values()
    mentions = "\n".join({each for text in texts for each in re.findall(r"\.cliq/files/.*", text)})
    for step in team.steps:
        if step.checker and step.checker.agent.entry == "builtin" and not step.node["cwd"].present:
            for source in step.node["sources"].children():
                file = f".cliq/files/{step.phase.name}/{source['name'].value}"
                if "{{" not in file and file in mentions:
                    yield file


def _check_run_argument(arg: Node, nested: TeamRef) -> Iterator[Reference]:
    """Gives the templates in an argument that the nested team uses as a command's name."""
    for text in templated_in(arg):
        for reference in dict.fromkeys(references_in(text.value, text.syntax)):
            yield reference
            if reference.is_output:
                message = (
                    f"{quote(reference.text)} would stand where a command's name goes, "
                    f"since {quote(str(nested), 200)} runs its input {arg.label}."
                )
                hint = "Have that team pass the input to a fixed command, or choose with `case`."
                text.report("output_as_command", message, hint, near=reference.text)


def _report_question(team: Node, gate: Phase) -> None:
    hint = "Move this phase to `phases`, or nest a team without that gate."
    if gate.agent.key == PERSON_AGENT:
        message = f"This team waits for a person in {quote(gate.name)}, which `finally` cannot."
        team.report("invalid_final", message, hint)
    else:
        message = f"Under `finally`, this team's gate {quote(gate.name)} fails if it escalates."
        team.warn("gate_in_final", message, hint)


def _args_shape(team: TeamChecker) -> Record:
    slots = (
        Slot(each.name, OrTemplate(shape_of_input(each)), each.description, each.must_be_given)
        for each in team.inputs
    )
    return Record.of(*slots, closed_as=f"the inputs of {quote(str(team.source.ref), 200)}")
