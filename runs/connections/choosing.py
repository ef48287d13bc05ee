"""Which daemon makes a connection test, or why none can."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from uuid import UUID

from django.utils import timezone

from catalog.agents.models import AgentVersion
from cliq.core.problems import Problem
from cliq.core.wording import quote, with_hint
from cliq.protocol.features import Feature
from hub.orgs.models import Realm
from runs.daemons.models import Daemon
from runs.daemons.queries import for_dispatch, paired_in
from runs.dispatch.approval import standings_for, unapproved
from runs.dispatch.checking import drained
from runs.dispatch.fitness import Fitness
from runs.dispatch.needs import AgentNeed, Needs

PATIENCE = timedelta(seconds=20)  # for a daemon to poll, and for its report to arrive

_MOST_NAMED = 5  # daemons, or problems, in one message


class UntestableError(Exception):
    """Its text says why."""


@dataclass(frozen=True)
class Choice:
    daemon: Daemon
    needs: Needs
    version: str  # of the daemon's copy


def choose(latest: AgentVersion, realm: Realm, user_id: UUID | None, server: str = "") -> Choice:
    """For the agent, or for one of its MCP servers. Raises `UntestableError`."""
    _require_test(latest, server)
    paired = list(
        for_dispatch(paired_in(realm), "listening_until", "last_heartbeat", "instance_id")
    )
    needs = _needs_of(latest, paired, server)
    if barred := unapproved(realm, standings_for(realm, (), needs)):
        raise UntestableError(_in_words(barred))
    fitness = Fitness(needs, realm)
    if server:
        paired = [daemon for daemon in paired if fitness.has_server(daemon.inventory)]
        if not (paired or fitness.has_server(None)):
            where = f"for `{latest.spec.name}` in the realm `{realm}`"
            raise UntestableError(f"No MCP server {quote(server)} is enabled {where}.")
    lacks = {daemon: _lacks(daemon, fitness, user_id) for daemon in paired}
    if not (able := [daemon for daemon in paired if not lacks[daemon]]):
        raise UntestableError(_why_not(realm, lacks, fitness))

    # Machines have values of their own, so a second test goes where the first did.
    outcomes = realm.server_outcomes.filter(server=server) if server else realm.last_outcomes
    last = outcomes.filter(agent=latest.agent.key).values_list("daemon").first()
    now = timezone.now()
    # Any daemon can test a server, but those that have the agent are the ones that will use it.
    able = [daemon for daemon in able if needs.agents[0].version_in(daemon.inventory)] or able
    daemon = min(able, key=lambda d: ((d.listening_until or now) <= now, (d.id,) != last, d.load))
    return Choice(daemon, needs, needs.agents[0].version_in(daemon.inventory) or latest.version)


def _require_test(latest: AgentVersion, server: str) -> None:
    spec = latest.spec
    if not spec.is_runnable:
        raise UntestableError(f"`{spec.name}` runs on {spec.product}, so no daemon can test it.")
    if not (server or spec.has_test):
        how = ' To add one, write `on_test` and put `"test": true` in its manifest.'
        message = f"`{spec.name}` has no connection test."
        raise UntestableError(message if latest.agent.is_builtin or spec.product else message + how)


def _needs_of(latest: AgentVersion, daemons: Iterable[Daemon], server: str) -> Needs:
    """Any registered version that has a test will do, as any would for a phase without a pin."""
    key = latest.agent.key
    held = {v for d in daemons if d.inventory for v in d.inventory.versions.get(key, ())}
    older = latest.agent.versions.filter(version__in=held - {latest.version})
    versions = [latest, *(each for each in older if server or each.spec.has_test)]
    need = AgentNeed.of(latest.spec, (each.version for each in versions[1:]))
    return Needs(
        agents=[need],
        settings=[],
        manifests={f"{key}@{each.version}": [each.manifest, each.format] for each in versions},
        features=dict.fromkeys(filter(None, [Feature.CONNECTION_TESTS, need.runner]), ""),
        checks=[],
        typed=[f"{key}@{each.version}" for each in versions if each.has_typed_settings],
        server=server,
    )


def _lacks(daemon: Daemon, fitness: Fitness, user_id: UUID | None) -> list[Problem]:
    if not daemon.takes_runs_of(user_id):
        return [Problem("error", "daemon_personal", "It takes only its owner's runs and tests.")]
    if not daemon.is_online or daemon.is_silent_for(PATIENCE):
        return [Problem("error", "daemon_offline", "It is offline.", hint="Start it with `cliqd`.")]
    if daemon.drained_at:
        return [drained(daemon)]
    problems = fitness.lacks(daemon, "")
    return [each for each in problems if each.code == "daemon_outdated"] or problems


def _why_not(realm: Realm, lacks: dict[Daemon, list[Problem]], fitness: Fitness) -> str:
    unset = fitness.unusable_settings(None)
    if not lacks:
        nobody = f"No daemon is paired with the realm `{realm}`. Start one with `cliqd`."
        return f"{nobody} {_in_words(unset)}".strip()
    # If a daemon lacks only values that the Hub could give it, those are all there is to mend.
    for problems in lacks.values():
        if set(problems) <= set(unset):
            return _in_words(problems)
    closest = sorted(lacks, key=lambda daemon: (not daemon.is_online, len(lacks[daemon])))
    alike: dict[str, list[str]] = {}
    for daemon in closest[:_MOST_NAMED]:
        alike.setdefault(_in_words(lacks[daemon]), []).append(f"`{daemon}`")
    lines = [f"{', '.join(names)}: {said}" for said, names in alike.items()]
    return " ".join([f"No daemon in the realm `{realm}` can make this test.", *lines])


def _in_words(problems: list[Problem]) -> str:
    """Each hint follows the problems that it mends."""
    by_hint = groupby(problems[:_MOST_NAMED], lambda each: each.hint)
    return " ".join(with_hint(" ".join(p.message for p in alike), hint) for hint, alike in by_hint)
