"""How agents stand in a realm: whether each is set up, is on a daemon, and was seen to work."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db import models
from django.db.models import Q

from catalog.agents.models import Agent, AgentVersion
from catalog.agents.queries import agents_of
from catalog.oauth.queries import Grants
from catalog.settings.queries import StoredValues
from cliq.core.formats import DEFAULT_FORMAT, FORMATS
from cliq.core.requirements import Unmet, unmet_by_machine, unmet_by_servers, unmet_settings
from cliq.core.settings.resolution import NOTHING, Resolution
from cliq.core.settings.servers import SERVERS_KEY
from cliq.core.spec import AgentSpec
from hub.orgs.models import Realm
from runs.connections.models import LastOutcome
from runs.connections.outcomes import current_outcomes
from runs.daemons.queries import Machine, machines_in

Holder = Machine | None  # a daemon that sent no inventory is taken to have everything

_RUNNABLE = [DEFAULT_FORMAT, *(name for name, each in FORMATS.items() if each.runners)]
_LOOKED_UP_BY_NAME = 500  # agents. For more, all of the org's values are read


class State(models.TextChoices):
    NEEDS_SETUP = "needs_setup", "needs setup"
    NO_DAEMON = "no_daemon", "no daemon has it"
    NOT_TESTED = "not_tested", "not tested"
    WORKS = "works", "works"
    FAILING = "failing", "failing"
    AVAILABLE = "available", "available"  # it has no test, and no secret that could be wrong
    RUNS_ELSEWHERE = "runs_elsewhere", "runs elsewhere"


@dataclass(frozen=True)
class Status:
    agent: Agent
    state: State
    message: str
    outcome: LastOutcome | None = None


def statuses_in(realm: Realm, agents: Collection[Agent]) -> list[Status]:
    """In the same few queries for any number. Only agents that are in use here are parsed."""
    keys = [agent.key for agent in agents] if len(agents) <= _LOOKED_UP_BY_NAME else None
    stored, grants = StoredValues(realm.org, keys), Grants(realm.org)
    outcomes = current_outcomes(realm, **({} if keys is None else {"agent__in": keys}))
    holders = _holders(agents, machines_in(realm))
    in_use = {*stored.agents, *holders}
    latest = AgentVersion.objects.filter(id__in=[a.latest_id for a in agents if a.key in in_use])
    specs = {version.agent_id: version.spec for version in latest}

    def status_of(agent: Agent) -> Status:
        if agent.format not in _RUNNABLE:
            return Status(agent, State.RUNS_ELSEWHERE, "Daemons do not run agents of its format.")
        if spec := specs.get(agent.id):
            status = _untried(agent, spec, stored, grants, realm, holders.get(agent.key, []))
        elif agent.needs_settings:
            status = Status(agent, State.NEEDS_SETUP, "Its required settings have no values.")
        else:
            status = _without_daemon(agent)
        outcome = outcomes.get(agent.key)
        if outcome is None or status.state in (State.NEEDS_SETUP, State.NO_DAEMON):
            return status
        state = State.WORKS if outcome.passed else State.FAILING
        return Status(agent, state, outcome.message, outcome)

    return [status_of(agent) for agent in agents]


def needing_setup(realm: Realm) -> Q:
    """The condition on `Agent` that this is its status. Only those with a value are looked at."""
    valued = set(realm.org.setting_values.values_list("agent", flat=True))
    for machine in filter(None, machines_in(realm)):
        held = [*machine.inventory.versions, *machine.inventory.copies]
        valued.update(key for key in held if machine.inventory.layer(key))
    statuses = statuses_in(realm, list(agents_of(realm.org).filter(key__in=valued)))
    lacking = [status.agent.key for status in statuses if status.state == State.NEEDS_SETUP]
    return Q(key__in=lacking) | Q(~Q(key__in=valued), needs_settings=True, format__in=_RUNNABLE)


def _holders(agents: Iterable[Agent], machines: list[Holder]) -> dict[str, list[Holder]]:
    """By agent, the machines that have one of its registered versions."""
    by_copy = defaultdict[tuple[str, str], list[Machine]](list)
    for machine in filter(None, machines):
        for key, versions in machine.inventory.versions.items():
            for version in versions:
                by_copy[key, version].append(machine)
        for key, copy in machine.inventory.copies.items():
            by_copy[key, copy.version].append(machine)
    held = {key for key, _ in by_copy}
    keys = {agent.id: agent.key for agent in agents if agent.key in held}
    holders: dict[str, list[Holder]] = {a.key: [None] for a in agents} if None in machines else {}
    registered = AgentVersion.objects.filter(agent__in=keys).values_list("agent", "version")
    unnumbered = ((agent_id, "") for agent_id in keys)
    for agent_id, version in (*registered, *unnumbered):
        holders.setdefault(keys[agent_id], []).extend(by_copy[keys[agent_id], version])
    return holders


def _untried(
    agent: Agent,
    spec: AgentSpec,
    stored: StoredValues,
    grants: Grants,
    realm: Realm,
    holders: list[Holder],
) -> Status:
    """As far as can be told without trying it."""

    on_hub = stored.resolve(spec, realm)

    def resolved_on(machine: Holder) -> Resolution:
        local = machine.inventory.layer(spec.key) if machine else NOTHING
        return stored.resolve(spec, realm, local) if local else on_hub

    def lacks_of(machine: Machine) -> list[Unmet]:
        held = machine.inventory
        now = resolved_on(machine) if SERVERS_KEY in held.layer(spec.key) else on_hub
        lacks = list(unmet_by_machine(spec, held.binaries, held.env))
        if all(any(unmet_by_servers(now, each)) for each in machine.programs):
            lacks += unmet_by_servers(now, machine.programs[0])
        return lacks

    lacks = [lacks_of(machine) if machine else [] for machine in holders]
    able = [machine for machine, lacked in zip(holders, lacks, strict=True) if not lacked]
    resolutions = map(resolved_on, able or holders or [None])
    now = next((each for each in resolutions if not any(unmet_settings(each))), None)
    if now is None:
        unmet = next(unmet_settings(on_hub), None)
        return Status(agent, State.NEEDS_SETUP, unmet.message if unmet else "It lacks a setting.")
    for name, standing in grants.standings(now.servers, realm).items():
        if not standing.is_connected:
            return Status(
                agent, State.NEEDS_SETUP, f"It has the MCP server `{name}`. {standing.message}"
            )
    if not able:
        return _without_daemon(agent, lacks[0][0].message if lacks else "")
    if spec.has_test:
        return Status(agent, State.NOT_TESTED, "Nobody has tried these values.")
    if any(entry.secret and entry.is_stored for entry in now.in_use):
        return Status(agent, State.NOT_TESTED, "It has no connection test, so only a run can tell.")
    return Status(agent, State.AVAILABLE, "A daemon has it, and it has nothing to test.")


def _without_daemon(agent: Agent, why: str = "") -> Status:
    return Status(agent, State.NO_DAEMON, why or "No daemon that is paired with this realm has it.")
