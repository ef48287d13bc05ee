"""The two checks of a team: as at publish, and as at dispatch.

Each reports every problem at once. A problem in a nested team has that team before its file, as
in `@acme/ship@1.0.0/team.yml`, and the name of that team's phase.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cliq.core.problems import Problem, errors_in
from cliq.core.spec import AgentSpec
from cliq.core.teams import handoffs
from cliq.core.teams.bundles import Bundle
from cliq.core.teams.input_checker import InputChecker
from cliq.core.teams.lookup import Lookup, Source
from cliq.core.teams.model import AgentRef, Team, TeamInput, TeamRef
from cliq.core.teams.nesting import TeamTree
from cliq.core.teams.notice_checker import ResolvedNotice
from cliq.core.teams.plan import Plan, PlannedAgent, PlannedTeam
from cliq.core.teams.reading import section
from cliq.core.teams.rules import SECTIONS
from cliq.core.teams.setting_checks import SettingCheck
from cliq.core.teams.team_checker import TeamChecker
from cliq.core.teams.usage import SettingUse
from cliq.core.wording import listing, quote

# What the catalog lacks: a warning at publish, and an error at dispatch.
GAP_CODES = ("agent_not_registered", "agent_version_mismatch", "team_not_found")


@dataclass(frozen=True, slots=True)
class AgentUse:
    """A phase, a handoff or a notice, of the team or of a nested one, whose agent was found."""

    team: TeamRef
    phase: str  # empty for a team's own notice
    spec: AgentSpec
    pin: str | None


@dataclass(frozen=True)
class CheckedTeam:
    problems: list[Problem]
    _tree: TeamTree = field(repr=False)

    @property
    def valid(self) -> bool:
        return not errors_in(self.problems)

    @cached_property
    def team(self) -> Team:
        return self._tree.root.reader.team()

    @property
    def definition(self) -> Any:
        """team.yml as JSON, where what an agent takes as text is text."""
        return self._tree.root.document.value

    @property
    def workflow(self) -> dict[str, Any]:
        """`phases`, `support` and any `finally` of that, in whichever form they were written."""
        names = [name for name in SECTIONS if name != "finally" or self.team.finals]
        return {name: section(self._tree.root.document.root, name).value or [] for name in names}

    @property
    def inputs(self) -> tuple[TeamInput, ...]:
        """All that a run takes, for a Run form: declared, agents' runtime, and undeclared."""
        return self._tree.root.inputs

    @property
    def nested_problems(self) -> list[Problem]:
        return self._tree.nested_problems

    @cached_property
    def blockers(self) -> list[Problem]:
        """What would refuse a run today, whatever its inputs; nested teams included."""
        problems = (*self._tree.root.problems, *self.nested_problems)
        return [replace(p, severity="error") for p in problems if p.is_error or p.code in GAP_CODES]

    @property
    def sources(self) -> list[Source]:
        """Itself, and each team that it nests at any depth."""
        return [team.source for team in self._tree.teams.values()]

    @property
    def texts(self) -> dict[str, str]:
        """The text of every file that a problem may name."""
        return {
            team.folder + path: text
            for team in self._tree.teams.values()
            for path, text in team.source.bundle.files.items()
        }

    @property
    def agent_needs(self) -> set[AgentRef]:
        """The agents of its own phases, handoffs, notices and templates, registered or not."""
        root = self._tree.root
        named = {step.phase.agent for step in root.steps} | set(map(AgentRef, root.usage.agents))
        named |= {each.to for step in root.steps for each in step.handoffs}
        return named | {each.notice.agent for each in root.notices}

    @property
    def notices(self) -> list[ResolvedNotice]:
        """Those of its own phases, and then the team's."""
        return self._tree.root.notices

    @property
    def phase_agents(self) -> dict[str, AgentSpec]:
        """The agent of each of its own phases, where that was found."""
        steps = self._tree.root.steps
        return {step.phase.name: step.checker.agent for step in steps if step.checker}

    def finds(self, nested: TeamRef) -> bool:
        return nested in self._tree.lookup.teams

    @cached_property
    def agent_uses(self) -> list[AgentUse]:
        """Support phases and nested teams included; each nested team once."""
        teams = self._tree.teams.items()
        of_phases = [
            AgentUse(ref, step.phase.name, step.checker.agent, step.phase.agent.version)
            for ref, team in teams
            for step in team.steps
            if step.checker
        ]
        of_phases += [
            AgentUse(ref, step.phase.name, each.spec, each.to.version)
            for ref, team in teams
            for step in team.steps
            for each in step.handoffs
            if each.spec
        ]
        return of_phases + [
            AgentUse(ref, each.phase_name, each.agent, each.notice.agent.version)
            for ref, team in teams
            for each in team.notices
            if each.agent
        ]

    @cached_property
    def setting_uses(self) -> list[SettingUse]:
        """Each setting that a template names, once for each phase; nested teams included."""
        teams = self._tree.teams.values()
        return [use for team in teams for use in team.usage.setting_uses.values()]

    @property
    def own_secrets(self) -> list[str]:
        """The names of the shared secrets that its own phases read."""
        return list(self._tree.root.secrets)

    @property
    def secret_uses(self) -> dict[str, str]:
        """Those of its nested teams too, each with a phase that reads it."""
        teams = reversed(self._tree.teams.values())
        return {name: phase for team in teams for name, phase in team.secrets.items()}


@dataclass(frozen=True)
class CheckedRun(CheckedTeam):
    """`problems` holds the team's, its nested teams' and the inputs'."""

    values: dict[str, Any]  # the inputs, converted and with their defaults
    plan: Plan | None  # there is one exactly when there is no error
    setting_checks: list[SettingCheck]  # for the caller, who knows the settings
    _given: Mapping[str, Any] = field(repr=False)

    def errors_with(self, spec: AgentSpec) -> list[Problem]:
        """The further errors if this version of an agent ran the phases that do not pin it.

        It checks the whole run again, so ask once for each version.
        """
        lookup = self._tree.lookup.with_agent(spec, as_latest=True)
        again = check_run(self._tree.root.source, lookup, self._given)
        known = {(p.code, p.file, p.path) for p in errors_in(self.problems)}
        return [
            problem
            for problem in errors_in([*again.problems, *_kept_otherwise(self._tree, again._tree)])
            # An input that only the other version takes does no harm.
            if (problem.code, problem.file, problem.path) not in known
            and problem.code != "input_unknown"
        ]


def _kept_otherwise(planned: TeamTree, other: TeamTree) -> Iterator[Problem]:
    """The plan says which of a phase's fields are controls, so each version must agree with it."""
    for ref, team in planned.teams.items():
        for step, again in zip(team.steps, other.teams[ref].steps, strict=True):
            if names := sorted({*step.kept} ^ {*again.kept}):
                agent = quote(step.phase.agent.name)
                message = f"Only some versions of {agent} have the input {listing(names, 'and')}."
                problem = Problem("error", "agent_version_mismatch", message, hint="Pin a version.")
                yield step.node[names[0]].placed(problem)
            if _routes_of(again.handoffs) - _routes_of(step.handoffs):
                message = "Only some versions of its agents have these handoffs."
                yield step.node["agent"].placed(Problem("error", "agent_version_mismatch", message))


def _routes_of(listed: list[handoffs.Handoff]) -> set[tuple[str, AgentRef]]:
    return {(each.caller, each.to) for each in listed}


def check_team(source: Source, lookup: Lookup) -> CheckedTeam:
    """As at publish: a missing agent or nested team only warns. Raises `TooLargeError`."""
    tree = TeamTree(source, lookup, "warning")
    return CheckedTeam(tree.root.problems, tree)


def check_run(source: Source, lookup: Lookup, inputs: Mapping[str, Any]) -> CheckedRun:
    """As at dispatch. Settings and daemons are the caller's to check. Raises `TooLargeError`."""
    tree = TeamTree(source, lookup, "error")
    filled = InputChecker(tree, inputs)
    problems = [*tree.root.problems, *tree.nested_problems, *filled.inputs.problems]
    plan = None if errors_in(problems) else _plan(tree, filled)
    return CheckedRun(
        problems, tree, filled.inputs.values, plan, list(filled.setting_checks), inputs
    )


def _plan(tree: TeamTree, filled: InputChecker) -> Plan:
    def planned(team: TeamChecker) -> PlannedTeam:
        agents = {
            step.phase.name: PlannedAgent(
                spec.name, spec.version, spec.agent_type, bool(step.phase.agent.version)
            )
            for step in team.steps
            for spec in [tree.lookup.agents[step.phase.agent]]
        }
        return PlannedTeam(
            ref=team.source.ref,
            rules_version=team.source.rules_version,
            bundle=Bundle(team.source.bundle.files),
            inputs=team.inputs,
            agents=agents,
            nested={step.phase.name: str(source.ref) for step, source in tree.nested_in(team)},
            definition=team.document.value,
            casts=filled.casts[team.source.ref],
            kept={step.phase.name: step.kept for step in team.steps if step.kept},
            checksums={
                step.phase.name: checksum
                for step in team.steps
                if (checksum := tree.lookup.agents[step.phase.agent].required_checksum)
            },
            handoffs={s.phase.name: handoffs.planned(s.handoffs) for s in team.steps if s.handoffs},
        )

    teams = tree.teams.values()
    return Plan(
        planned(tree.root),
        {str(team.source.ref): planned(team) for team in teams if team is not tree.root},
        {path: name for team in teams for path, name in team.usage.settings.items()},
    )
