"""Which teams a change to the catalog would break."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from catalog.agents.models import Agent, AgentVersion
from catalog.agents.queries import find_version
from catalog.findings import Finding, findings
from catalog.teams.lookups import lookup_for
from catalog.teams.models import Team, TeamVersion
from catalog.teams.queries import is_needed, versions_of
from catalog.teams.uses import having, pins_of, uses_of
from cliq.core.problems import Problem
from cliq.core.spec import AgentSpec
from cliq.core.teams import CheckedTeam, Lookup, Source, check_team
from cliq.core.teams.checking import GAP_CODES
from cliq.core.versions import rank
from hub.common.errors import ConflictError
from hub.orgs.models import Org

_MOST_ANALYSES = 5

A = TypeVar("A")
T = TypeVar("T")


@dataclass(frozen=True)
class Break:
    """A team's latest version passes today, and would have these problems."""

    version: TeamVersion
    problems: list[Problem]
    texts: dict[str, str]  # of the files that they are in

    @property
    def findings(self) -> list[Finding]:
        return findings(self.problems, self.texts)

    def as_dict(self) -> dict[str, object]:
        problems = [problem.as_dict() for problem in self.problems]
        return {
            "team": str(self.version.team),
            "version": self.version.version,
            "problems": problems,
        }


def broken_by_agent(org: Org, spec: AgentSpec) -> list[Break]:
    """If this version were registered."""
    if not is_needed(org.id, spec.key):  # as for every new agent
        return []
    latest = find_version(org, spec.name)
    shadows = latest is not None and latest.agent.is_builtin
    is_latest = latest is None or shadows or rank(spec.version) >= latest.rank

    def registered(lookup: Lookup) -> Lookup:
        if shadows:
            others = {ref: each for ref, each in lookup.agents.items() if ref.key != spec.key}
            lookup = replace(lookup, agents=others)
        return lookup.with_agent(spec, as_latest=is_latest)

    pins = None if shadows else pins_of(spec.version, is_latest=is_latest)
    return _breaks(org, teams_needing(org, spec.key, pins), registered, more=spec.handoffs)


def broken_by_team(org: Org, source: Source) -> list[Break]:
    """If this version were published."""
    parents = teams_needing(org, str(source.ref.unpinned), ["", source.ref.version or ""])
    return _breaks(org, parents, lambda lookup: lookup.with_team(source), source)


def teams_needing(org: Org, name: str, pins: Collection[str] | None = None) -> list[TeamVersion]:
    """The org's latest versions that name this agent or team, themselves or in a nested team.

    `pins` narrows it to those that name it with one of these.
    """
    uses = uses_of(org, name)
    users = list(uses) if pins is None else having(uses, pins)
    latest = [each.id for each in users if each.is_latest and str(each.team) != name]
    return list(versions_of(org).filter(id__in=latest).order_by("team__name"))


def change_after_analysis(
    org: Org, names: Collection[str], analyse: Callable[[], A], change: Callable[[A], T]
) -> T:
    """Analyse a change to these agents or teams, and then make it in a transaction.

    Checking teams can take seconds, and on SQLite a transaction stops every other writer. So the
    analysis comes first, and is done again if what it rested on has changed by then.
    """
    for _ in range(_MOST_ANALYSES):
        basis = _basis(org, names)
        found = analyse()
        with transaction.atomic():
            for rows in _own_rows(org, names):
                list(rows.select_for_update().order_by("id").values_list("id"))
            if _basis(org, names) == basis:
                return change(found)
    raise ConflictError("The teams that this affects kept changing meanwhile. Try again.")


def fares_worse(source: Source, before: Lookup, after: Lookup) -> bool:
    return _regression(source, before, after) is not None


def _own_rows(org: Org, names: Collection[str]) -> tuple[QuerySet[Agent], QuerySet[Team]]:
    teams = [name.partition("/")[2] for name in names]
    return org.agents.filter(key__in=names), org.teams.filter(name__in=teams)


def _basis(org: Org, names: Collection[str]) -> set[object]:
    """The versions of these agents and teams, and the teams that use them."""
    agents, teams = _own_rows(org, names)
    return {
        *AgentVersion.objects.filter(agent__in=agents).values_list("id", "updated_at"),
        *TeamVersion.objects.filter(team__in=teams).values_list("id", "withdrawn_at"),
        *((user.id, user.is_latest) for user in uses_of(org, *names)),
    }


def _breaks(
    org: Org,
    versions: Sequence[TeamVersion],
    change: Callable[[Lookup], Lookup],
    *also: Source,
    more: Sequence[str] = (),
) -> list[Break]:
    if not versions:
        return []
    before = lookup_for(org, *(version.source for version in versions), *also, more=more)
    return breaks_between(versions, before, change(before))


def breaks_between(versions: Sequence[TeamVersion], before: Lookup, after: Lookup) -> list[Break]:
    found = (_regression(version.source, before, after) for version in versions)
    return [
        Break(version, worse.problems, worse.after.texts)
        for version, worse in zip(versions, found, strict=True)
        if worse and worse.passed
    ]


@dataclass(frozen=True)
class _Regression:
    problems: list[Problem]
    passed: bool
    after: CheckedTeam


def _regression(source: Source, before: Lookup, after: Lookup) -> _Regression | None:
    then = check_team(source, after)
    if not then.blockers:  # as for most teams, which spares the second check
        return None
    now = check_team(source, before).blockers
    known = {(p.code, p.file, p.path) for p in now}
    new = [p for p in then.blockers if (p.code, p.file, p.path) not in known]
    return _Regression(new, all(p.code in GAP_CODES for p in now), then) if new else None
