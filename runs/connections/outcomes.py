"""Keeping what tests and runs show of an agent's values, for as long as those stay the same."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from cliq.core.problems import Problem
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.wording import one_line
from cliq.protocol.commands import Cancel
from cliq.protocol.states import PhaseStatus
from hub.orgs.models import Realm
from runs.connections.models import MAX_MESSAGE_LENGTH, LastOutcome
from runs.connections.stamps import Stamps
from runs.daemons.models import Daemon
from runs.dispatch.fitness import needs_from
from runs.dispatch.models import Command
from runs.dispatch.needs import Needs
from runs.history.models import Event, Run


def keep(
    daemon: Daemon,
    agent: str,
    hub_stamp: str,
    *,
    passed: bool,
    message: str,
    run: Run | None = None,
) -> None:
    """`hub_stamp` is of the values that were tried. If they have changed since, nothing is kept."""
    stamps = Stamps(daemon.realm, [agent])
    if stamps.on_hub(agent) == hub_stamp:
        found = {
            "passed": passed,
            "message": message[:MAX_MESSAGE_LENGTH],
            "found_at": timezone.now(),
            "daemon": daemon,
            "is_from_run": run is not None,
            "run": run,
            "hub_stamp": hub_stamp,
            "local_stamp": stamps.on_machine(agent, daemon),
        }
        daemon.realm.last_outcomes.update_or_create(agent=agent, defaults=found)


def current_outcomes(realm: Realm, **filters: Any) -> dict[str, LastOutcome]:
    """By agent, those that are about today's values."""
    kept = list(realm.last_outcomes.filter(**filters).select_related("daemon"))
    if not kept:
        return {}
    stamps = Stamps(realm, [each.agent for each in kept])
    return {
        each.agent: each
        for each in kept
        if each.hub_stamp == stamps.on_hub(each.agent)
        and each.local_stamp == stamps.on_machine(each.agent, each.daemon)
    }


def failing(needs: Needs, realm: Realm, capable: QuerySet[Daemon]) -> Iterator[Problem]:
    """A failure with one machine's own values counts only if that machine may take the run."""
    phases = {need.agent: need.phase for need in reversed(needs.agents)}
    for agent, outcome in current_outcomes(realm, agent__in=phases, passed=False).items():
        if not outcome.local_stamp or capable.filter(id__in=[outcome.daemon_id]).exists():
            what = (
                "was refused in an earlier run" if outcome.is_from_run else "failed its last test"
            )
            yield Problem(
                "warning",
                "last_test_failed",
                f"`{agent}` {what}. {one_line(outcome.message)}",
                f"agents.{agent}",
                phase=phases[agent],
                hint=f"Mend its settings, and try them with `cliq agent test {agent}`.",
            )


def stamp_delivery(command: Command, needs: Needs, realm: Realm) -> None:
    """Call it before the values are read. A command that comes again keeps its first stamps."""
    agents = {spec.key for spec in needs.specs.values() if spec.settings or spec.mcp}
    if agents and not command.delivery_count:
        stamps = Stamps(realm, agents)
        if given := {agent: stamp for agent in agents if (stamp := stamps.on_hub(agent))}:
            Command.objects.filter(id=command.id).update(stamps=given)


def note_refusal(run: Run, event: Event) -> None:
    """If the event says that a service refused an agent's credentials, that agent is failing."""
    facts = event.payload
    if not isinstance(facts, dict) or facts.get("code") != CREDENTIALS_REFUSED:
        return
    # A notice's event stands under its phase, and so names its own agent among its facts.
    root, agent = run.root or run, str(facts.get("agent") or event.agent).lower()
    # A run that began on a machine has no such command, and none of the Hub's values.
    delivered = Command.objects.filter(Q(run=root) | Q(run__root=root), delivery_count__gt=0)
    command = delivered.exclude(path=Cancel.path).order_by("created_at").last()
    if command is None or root.plan is None or not root.plan.needs_json:
        return
    if agent in needs_from(root.plan.needs_json).agent_keys:
        message = str(facts.get("message") or facts.get("error") or "Its credentials were refused.")
        stamp = command.stamps.get(agent, "")
        keep(command.daemon, agent, stamp, passed=False, message=message, run=run)


def forget_refusals(run: Run) -> None:
    """A later run in which the agent did its work ends a refusal. Some agents have no test to."""
    if run.origin == Run.Origin.HUB:
        refusals = LastOutcome.objects.filter(realm=run.realm_id, is_from_run=True)
        worked = run.attempts.filter(status=PhaseStatus.DONE).values_list(Lower("agent"))
        earlier = refusals.filter(found_at__lt=run.created_at, agent__in=worked)
        earlier.filter(Q(local_stamp="") | Q(daemon=run.daemon_id)).delete()
