"""Filling the checker's lookup from an org's catalog."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from django.db.models import F, Q

from catalog.agents.models import Agent, AgentVersion
from catalog.agents.queries import MOST_NAMES, agents_of, versions_named
from catalog.teams.models import TeamVersion
from catalog.teams.queries import teams_of, versions_of
from cliq.core.documents import UNSTORABLE
from cliq.core.spec import AgentSpec
from cliq.core.teams import AgentRef, CheckedTeam, Lookup, Source, TeamRef, check_team
from cliq.core.teams.handoffs import listed_by
from hub.orgs.models import Org


def lookup_for(org: Org, *sources: Source, more: Sequence[str] = ()) -> Lookup:
    """What these teams need, in a query for each level of nesting and one for the agents.

    If they name something that is missing, two more queries fetch the names for the hints.
    """
    lookup = Lookup.gather(sources, partial(_find_agents, org), partial(_find_teams, org), more)
    if not _lacks_something(lookup, [*sources, *lookup.teams.values()]):
        return lookup
    agents = agents_of(org).values_list("name", flat=True)[:MOST_NAMES]
    return replace(lookup, other_names=[*agents, *map(str, teams_of(org)[:MOST_NAMES])])


def lookup_without(org: Org, gone: AgentVersion | TeamVersion, *sources: Source) -> Lookup:
    """As it would be with this version removed, and the next highest in its place."""

    def find_agents(refs: set[AgentRef]) -> dict[AgentRef, AgentSpec]:
        found = _find_agents(org, refs)
        if isinstance(gone, AgentVersion):
            pinned = AgentRef(gone.agent.name, gone.version)
            found.pop(pinned, None)
            rest = gone.agent.versions.exclude(id=gone.id).order_by("-rank")
            if found.pop(pinned.unpinned, None) and (latest := rest.first()):
                found[pinned.unpinned] = latest.spec
        return found

    def find_teams(refs: set[TeamRef]) -> dict[TeamRef, Source]:
        found = _find_teams(org, refs)
        if isinstance(gone, TeamVersion):
            found.pop(gone.ref, None)
            rest = versions_of(org).filter(team=gone.team).exclude(id=gone.id).order_by("-rank")
            if found.pop(gone.ref.unpinned, None) and (latest := rest.first()):
                found[gone.ref.unpinned] = latest.source
        return found

    return Lookup.gather(sources, find_agents, find_teams)


def lookup_unshadowed(org: Org, agent: Agent, *sources: Source) -> Lookup:
    """As it would be with this agent removed, and the built-in of its name back."""
    lookup = lookup_for(org, *sources)
    others = {ref: spec for ref, spec in lookup.agents.items() if ref.key != agent.key}
    builtin = AgentVersion.objects.filter(agent__org=None, agent__key=agent.key)
    return replace(lookup, agents={**others, **Lookup.of(each.spec for each in builtin).agents})


def check_in(org: Org, source: Source) -> CheckedTeam:
    """The check at publish, against today's catalog."""
    return check_team(source, lookup_for(org, source))


def _lacks_something(lookup: Lookup, sources: Sequence[Source]) -> bool:
    teams = [source.outline for source in sources]
    phases = [phase for team in teams for phase in team.by_name.values()]
    notices = chain(*(team.notices for team in teams), *(phase.notices for phase in phases))
    named = [*(each.agent for each in notices), *(ref for p in phases for ref in listed_by(p))]
    return any(ref not in lookup.agents for ref in named) or any(
        phase.agent not in lookup.agents or (phase.team and phase.team not in lookup.teams)
        for phase in phases
    )


def _find_agents(org: Org, refs: set[AgentRef]) -> dict[AgentRef, AgentSpec]:
    return {
        ref: row.spec
        for row in versions_named(org, {ref.key for ref in refs}, _pins(refs))
        for ref in (AgentRef(row.agent.name, row.version), AgentRef(row.agent.name))
        if ref in refs and (ref.version or row.is_latest)
    }


def _find_teams(org: Org, refs: set[TeamRef]) -> dict[TeamRef, Source]:
    versions = versions_of(org).filter(
        Q(team__latest=F("id")) | Q(version__in=_pins(refs)),
        team__name__in={ref.name for ref in refs},
    )
    return {
        ref: row.source
        for row in versions
        for ref in (row.ref, row.ref.unpinned)
        if ref in refs and (ref.version or row.is_latest)
    }


def _pins(refs: set[AgentRef] | set[TeamRef]) -> set[str]:
    # A draft's pin may hold what no database can be asked for, and no version does.
    return {ref.version for ref in refs if ref.version and not UNSTORABLE.search(ref.version)}
