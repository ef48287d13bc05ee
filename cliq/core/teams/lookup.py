"""The agents and teams that a check can see. The Hub, the CLI and the daemon each fill one."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Self

from cliq.core import documents
from cliq.core.limits import MAX_TEAM_NESTING
from cliq.core.phases.templating import templated_in
from cliq.core.spec import MAX_HANDOFF_DEPTH, NAME, AgentSpec
from cliq.core.teams.bundles import TEAM_FILE, Bundle
from cliq.core.teams.handoffs import listed_by, refs_in
from cliq.core.teams.header import is_team_version
from cliq.core.teams.model import AgentRef, Phase, SettingName, Team, TeamRef
from cliq.core.teams.reading import Reader
from cliq.core.teams.rules import CURRENT_RULES
from cliq.core.templates import references_in
from cliq.core.versions import rank


@dataclass(frozen=True)
class Source:
    """One version of a team: what it is called, its files, and the rules to read them by."""

    ref: TeamRef
    bundle: Bundle
    rules_version: int = CURRENT_RULES

    @classmethod
    def draft(cls, bundle: Bundle, scope: str = "") -> Self:
        """An unpublished team, called what its team.yml says. `scope` is for a bare name."""
        unnamed = cls(TeamRef("", ""), bundle)
        team = unnamed.outline
        version = team.version if is_team_version(team.version) else None
        return unnamed.called(TeamRef(team.scope or scope, team.name or TEAM_FILE, version))

    def called(self, ref: TeamRef) -> Self:
        """The same files under another name, without reading them again."""
        renamed = replace(self, ref=ref)
        vars(renamed).update(_reader=self._reader, outline=self.outline)
        return renamed

    @cached_property
    def outline(self) -> Team:
        """The team, unchecked: enough to see what it refers to."""
        return self._reader.team()

    @property
    def team_refs(self) -> set[TeamRef]:
        return {phase.team for phase in self._phases if phase.team}

    @property
    def agent_refs(self) -> set[AgentRef]:
        """Every agent that a check of this team may ask for."""
        phases, own = self._phases, self._reader.notices(self._reader.document.root)
        notices = chain(own, *(phase.notices for phase in phases))
        refs = {phase.agent for phase in phases} | {notice.agent for notice in notices}
        refs |= {ref for phase in phases for ref in listed_by(phase)}
        return refs | self.agents_in_templates | {ref.unpinned for ref in refs}

    @property
    def agents_in_templates(self) -> set[AgentRef]:
        """Those whose settings it may read."""
        texts = [node.value for node in templated_in(self._reader.document.root)]
        references = chain.from_iterable(map(references_in, [*texts, *self._reader.roles.values()]))
        settings = {each.name for each in references if each.kind == "setting"}
        return {AgentRef(name.agent) for path in settings for name in splits_of(path)}

    @cached_property
    def _phases(self) -> list[Phase]:
        """Unlike the outline's, with those that lack a name."""
        return [phase for phase, _ in self._reader.phases()]

    @cached_property
    def _reader(self) -> Reader:
        return Reader(documents.read(self.bundle.manifest), self.bundle.roles, self.rules_version)


@dataclass(frozen=True)
class Lookup:
    """A ref without a version gives the latest. What is not here does not exist."""

    agents: Mapping[AgentRef, AgentSpec] = field(default_factory=dict)
    teams: Mapping[TeamRef, Source] = field(default_factory=dict)
    other_names: Collection[str] = ()  # of further agents and teams, only for "did you mean"

    @classmethod
    def of(cls, agents: Iterable[AgentSpec] = (), teams: Iterable[Source] = ()) -> Self:
        """From every version that there is."""
        specs = sorted(agents, key=lambda spec: rank(spec.version))
        sources = sorted(teams, key=lambda source: rank(source.ref.version or ""))
        return cls(
            {AgentRef(s.name, version): s for s in specs for version in (s.version, None)},
            {ref: source for source in sources for ref in (source.ref, source.ref.unpinned)},
        )

    @classmethod
    def gather(
        cls,
        roots: Iterable[Source],
        find_agents: Callable[[set[AgentRef]], Mapping[AgentRef, AgentSpec]],
        find_teams: Callable[[set[TeamRef]], Mapping[TeamRef, Source]],
        more: Iterable[str] = (),
    ) -> Self:
        """Just what these teams need, and `more` agents.

        It makes a call for each level of nesting, one for agents, and one for each of handoffs.
        """
        level = list(roots)
        sources, asked = list(level), set[TeamRef]()
        teams: dict[TeamRef, Source] = {}
        for _ in range(MAX_TEAM_NESTING + 1):
            wanted = {ref for source in level for ref in source.team_refs} - asked
            if not wanted:
                break
            asked |= wanted
            found = find_teams(wanted)
            teams.update(found)
            level = list(found.values())
            sources += level
        named = {ref for source in sources for ref in source.agent_refs} | {*refs_in(more)}
        agents = dict(find_agents(named))
        for _ in range(MAX_HANDOFF_DEPTH):
            listed = refs_in(name for spec in agents.values() for name in spec.handoffs)
            if receivers := {each for ref in listed for each in (ref, ref.unpinned)} - named:
                named |= receivers
                specs = find_agents(receivers)
                agents |= {ref: specs[ref] for ref in receivers if ref in specs}
        return cls(agents, teams)

    def with_agent(self, spec: AgentSpec, *, as_latest: bool) -> Self:
        """As it would be with this version registered."""
        versions = (spec.version, None) if as_latest else (spec.version,)
        return replace(
            self, agents={**self.agents, **{AgentRef(spec.name, v): spec for v in versions}}
        )

    def with_team(self, source: Source) -> Self:
        """As it would be with this version published."""
        ref, latest = source.ref, self.teams.get(source.ref.unpinned)
        is_older = latest and ref.version and rank(ref.version) < rank(latest.ref.version or "")
        refs = (ref,) if is_older else (ref, ref.unpinned)
        return replace(self, teams={**self.teams, **dict.fromkeys(refs, source)})

    def setting(self, path: str) -> tuple[AgentSpec, SettingName] | None:
        """Split `<agent>.<key>`. Both may hold dots, so the longest registered name wins."""
        for name in splits_of(path):
            if spec := self.agents.get(AgentRef(name.agent)):
                return spec, SettingName(spec.name, name.key)
        return None

    @cached_property
    def agent_names(self) -> list[str]:
        others = (name for name in self.other_names if not name.startswith("@"))
        return sorted({*(spec.name for spec in self.agents.values()), *others})

    @cached_property
    def team_names(self) -> list[str]:
        others = (name for name in self.other_names if name.startswith("@"))
        return sorted({*(str(ref.unpinned) for ref in self.teams), *others})


def splits_of(path: str) -> list[SettingName]:
    """Each way to read `<agent>.<key>`, from the longest name down."""
    name = NAME.match(path)
    dots = [at for at in range(name.end() + 1 if name else 0) if path[at : at + 1] == "."]
    return [SettingName(path[:at], path[at + 1 :]) for at in reversed(dots) if path[at + 1 :]]
