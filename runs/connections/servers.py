"""Keeping what the test of an MCP server showed, for as long as the server stays the same."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from cliq.core.problems import Problem
from cliq.core.settings.servers import SERVERS_KEY
from hub.orgs.models import Org, Realm
from runs.connections.models import ConnectionTest, ServerOutcome
from runs.connections.stamps import Stamps
from runs.daemons.models import Daemon
from runs.dispatch.needs import Needs

Place = tuple[UUID, str, str]  # a realm's id, an agent's name in lower case, and a server's name


def keep(daemon: Daemon, test: ConnectionTest) -> None:
    """Unless the server has changed since the test began. A failure keeps the known tools."""
    stamps = Stamps(daemon.realm, [test.agent])
    if stamps.on_hub(test.agent, test.server) != test.hub_stamp:
        return
    passed = test.state == ConnectionTest.State.PASSED
    found = {
        "passed": passed,
        "message": test.message,
        "found_at": timezone.now(),
        "daemon": daemon,
        "hub_stamp": test.hub_stamp,
        "local_stamp": stamps.on_machine(test.agent, daemon, test.server),
        **({"tools": test.tools} if passed else {}),
    }
    outcomes = daemon.realm.server_outcomes
    outcomes.update_or_create(agent=test.agent, server=test.server, defaults=found)


def server_outcomes(org: Org, **filters: Any) -> dict[Place, ServerOutcome]:
    """Those about the servers as they are today. It makes one query, and one for each realm."""
    kept = ServerOutcome.objects.filter(realm__org=org, **filters).defer("tools")
    current = _current(list(kept.select_related("realm__org", "daemon")))
    return {(each.realm_id, each.agent, each.server): each for each in current}


def is_current(outcome: ServerOutcome) -> bool:
    return any(_current([outcome]))


def failing_servers(needs: Needs, realm: Realm, capable: QuerySet[Daemon]) -> Iterator[Problem]:
    """A failure with one machine's own values counts only if that machine may take the run."""
    users = {spec.key for spec in needs.specs.values() if spec.mcp}
    phases = {need.agent: need.phase for need in reversed(needs.agents) if need.agent in users}
    if not phases:
        return
    for each in server_outcomes(realm.org, realm=realm, agent__in=phases, passed=False).values():
        if not each.local_stamp or capable.filter(id__in=[each.daemon_id]).exists():
            yield Problem(
                "warning",
                "last_test_failed",
                f"The MCP server `{each.server}` of `{each.agent}` failed its last test.",
                f"agents.{each.agent}.{SERVERS_KEY}",
                phase=phases[each.agent],
                hint=f"Mend it, and try it with `cliq mcp test {each.agent} {each.server}`.",
            )


def _current(kept: Collection[ServerOutcome]) -> Iterable[ServerOutcome]:
    agents = {each.agent for each in kept}
    stamps = {realm.id: Stamps(realm, agents) for realm in {each.realm for each in kept}}
    for each in kept:
        now = stamps[each.realm_id]
        if (each.hub_stamp, each.local_stamp) == (
            now.on_hub(each.agent, each.server),
            now.on_machine(each.agent, each.daemon, each.server),
        ):
            yield each
