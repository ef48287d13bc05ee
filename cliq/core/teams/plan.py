"""A run's plan: all that was decided at dispatch, frozen, so that running needs no catalog."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from cliq.core import documents
from cliq.core.bindings import Bindings
from cliq.core.documents.marks import Path
from cliq.core.phases.controls import CONTROL_FIELDS, MAP_FIELDS, Controls
from cliq.core.phases.description import PHASE_TYPES
from cliq.core.phases.notices import NOTIFY
from cliq.core.phases.templating import templated_in
from cliq.core.teams.bundles import Bundle
from cliq.core.teams.handoffs import PlannedHandoff
from cliq.core.teams.inputs import ConvertedInputs, cast, convert_inputs
from cliq.core.teams.model import Notice, Phase, SettingName, Team, TeamInput, TeamRef
from cliq.core.teams.reading import Reader
from cliq.core.teams.rules import FIRST_RULES, has_notices, syntax_of
from cliq.core.templates import Syntax, references_in, secrets_in, text_of


@dataclass(frozen=True, slots=True)
class PlannedAgent:
    """The version that a phase was checked against. Unless it is pinned, another may run it."""

    name: str
    version: str
    agent_type: str
    pinned: bool


@dataclass(frozen=True)
class PlannedTeam:
    ref: TeamRef
    rules_version: int
    bundle: Bundle
    inputs: tuple[TeamInput, ...]  # all that a run of it takes, not only the declared ones
    agents: Mapping[str, PlannedAgent]  # by phase
    nested: Mapping[str, str]  # by phase: a key of `Plan.teams`
    # What only the agents' manifests could tell: team.yml's values with `ref: 1.10` as text, and
    # the places, each in a phase, where a filled value must be text, a number or a boolean.
    definition: Mapping[str, Any]
    casts: Mapping[tuple[str, Path], str]
    kept: Mapping[str, Collection[str]]  # by phase: the controls' names that are its agent's inputs
    checksums: Mapping[str, str]  # by phase: what its agent's definition must have, if any
    handoffs: Mapping[str, list[PlannedHandoff]]  # by phase, at every depth

    @cached_property
    def team(self) -> Team:
        return self._reader.team()

    @property
    def unknown_phase_types(self) -> list[tuple[str, str]]:
        """Each with its phase. Only a plan that a later release has made can have any."""
        written = ((phase.name, node["type"].value) for phase, node in self._reader.phases())
        return [(phase, str(kind)) for phase, kind in written if kind not in (None, *PHASE_TYPES)]

    def settings_named_by(self, names: Collection[str]) -> set[str]:
        """The `<agent>.<key>` of each setting in the templates of these phases."""
        phases = [(phase, node) for phase, node in self._reader.phases() if phase.name in names]
        texts = [text.value for _, node in phases for text in templated_in(node)]
        texts += [phase.role for phase, _ in phases]
        references = (references_in(text, syntax_of(self.rules_version)) for text in texts)
        return {each.name for each in chain(*references) if each.kind == "setting"}

    @cached_property
    def secrets(self) -> Mapping[str, set[str]]:
        """By phase, the names of the shared secrets that it reads."""
        syntax = syntax_of(self.rules_version)

        def named_by(phase: Phase) -> set[str]:
            texts = [text for each in phase.commands for text in (each.run, each.condition or "")]
            texts += self.controls(phase).env.values()
            return {each.name for text in texts for each in secrets_in(text, syntax)}

        return {name: named_by(phase) for name, phase in self.team.by_name.items()}

    @cached_property
    def _reader(self) -> Reader:
        document = documents.read(self.bundle.manifest)
        document.value = self.definition
        return Reader(document, self.bundle.roles, self.rules_version)

    def controls(self, phase: Phase) -> Controls:
        if self.rules_version == FIRST_RULES:
            return Controls()
        names = CONTROL_FIELDS.difference(self.kept.get(phase.name, ()))
        return Controls.of(phase.values, names | MAP_FIELDS if phase.type == "map" else names)

    def notices(self, phase: Phase | None) -> tuple[Notice, ...]:
        """A phase's, or else the team's own."""
        if phase is None:
            return self.team.notices
        return () if self._keeps_notify(phase) else phase.notices

    def _keeps_notify(self, phase: Phase) -> bool:
        return not has_notices(self.rules_version) or NOTIFY in self.kept.get(phase.name, ())

    def allows_self(self, phase: Phase) -> bool:
        """Whether whoever started the run may pass its reviews. A template counts as no."""
        review = phase.values.get("review")
        said = review.get("allow_self") if isinstance(review, dict) else None
        return self.rules_version == FIRST_RULES or said is None or said is True

    def values(self, phase: Phase, bindings: Bindings) -> dict[str, Any]:
        """A copy of `phase.values` for its agent, with the templates filled.

        The role is `bindings.fill(phase.role)`. Commands need `templates.split`.
        """
        controls = self.controls(phase).fields | (set() if self._keeps_notify(phase) else {NOTIFY})
        return {
            key: self.value(phase, key, bindings) for key in phase.values if key not in controls
        }

    def value(self, phase: Phase, key: str, bindings: Bindings) -> Any:
        """One of them, or a control."""
        return self._filled(phase.name, phase.values.get(key), (key,), bindings)

    def notice_values(self, phase: Phase | None, notice: Notice, bindings: Bindings) -> Any:
        """A copy of `notice.values`, with the templates filled."""
        return self._filled(phase.name if phase else "", notice.values, notice.path, bindings)

    def _filled(self, phase: str, whole: Any, start: Path, bindings: Bindings) -> Any:
        def fill(value: Any, path: Path) -> Any:
            if isinstance(value, dict):
                return {key: fill(item, (*path, key)) for key, item in value.items()}
            if isinstance(value, list):
                return [fill(item, (*path, index)) for index, item in enumerate(value)]
            if not isinstance(value, str):
                return value
            kind = self.casts.get((phase, path))
            return cast(bindings.fill(value), kind) if kind else bindings.fill_typed(value)

        return fill(whole, start)


@dataclass(frozen=True)
class Plan:
    """It holds neither the run's inputs nor any setting's value."""

    root: PlannedTeam
    teams: Mapping[str, PlannedTeam]  # the nested ones at every level, by `@scope/name@version`
    settings: Mapping[str, SettingName]  # what each `{{settings.agents.…}}` names

    def __iter__(self) -> Iterator[PlannedTeam]:
        """The root, and each nested team once."""
        return iter((self.root, *self.teams.values()))

    @property
    def labels(self) -> dict[str, str]:
        """Those of every team's `runs_on`, each with the outermost team that asks for it."""
        asked: dict[str, str] = {}
        for planned in self:
            for label in planned.team.runs_on:
                asked.setdefault(label, str(planned.ref.unpinned))
        return asked

    def nested(self, parent: PlannedTeam, phase: Phase) -> PlannedTeam:
        """The team that a team phase runs."""
        return self.teams[parent.nested[phase.name]]

    def uses(self, names: Collection[str]) -> tuple[set[str], set[tuple[str, str]]]:
        """The agents that run these phases of the root, and the settings that they name.

        Nested teams count. An agent is given by its name in lower case.
        """
        agents, paths, seen = set[str](), set[str](), set[str]()
        pending: list[tuple[PlannedTeam, Collection[str]]] = [(self.root, names)]
        for team, phases in pending:
            agents |= {team.agents[name].name.lower() for name in phases if name in team.agents}
            agents |= {to.agent.lower() for name in phases for to in team.handoffs.get(name, ())}
            paths |= team.settings_named_by(phases)
            inner = {team.nested[name] for name in phases if name in team.nested} - seen
            seen |= inner
            pending += [(self.teams[label], self.teams[label].agents) for label in inner]
        named = (self.settings[path] for path in paths if path in self.settings)
        return agents, {(agent.lower(), key) for agent, key in named}

    def secrets(self, names: Collection[str] | None = None) -> set[str]:
        """The shared secrets that these phases of the root may read, or that any phase does."""
        own = [read for name, read in self.root.secrets.items() if names is None or name in names]
        nests = names is None or any(name in self.root.nested for name in names)
        nested = [read for team in self.teams.values() for read in team.secrets.values() if nests]
        return set[str]().union(*own, *nested)

    def nested_inputs(
        self, parent: PlannedTeam, phase: Phase, bindings: Bindings
    ) -> ConvertedInputs:
        """That team's inputs, from the phase's `args`. One filled from a setting may be secret."""
        if bindings.item:
            bindings = replace(bindings, syntax=Syntax.ITEM)
        args, inputs = (
            parent.value(phase, "args", bindings) or {},
            self.nested(parent, phase).inputs,
        )
        for each in inputs:
            if each.type != "json" and isinstance(args.get(each.name), list | dict):
                args[each.name] = text_of(args[each.name])
        return convert_inputs(inputs, args)

    def bindings(
        self, inputs: Mapping[str, Any], settings: Mapping[str, Mapping[str, str]]
    ) -> Bindings:
        """For the templates of one team: its converted inputs, and `{agent: {key: value}}`."""
        by_key = {agent.lower(): values for agent, values in settings.items()}
        found = {
            path: value
            for path, (agent, key) in self.settings.items()
            if (value := by_key.get(agent.lower(), {}).get(key)) is not None
        }
        return Bindings(inputs, found)
