"""Reading the agents that an org can use: its own, and the built-ins that those do not shadow."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import F, Q, QuerySet

from catalog.agents.models import Agent, AgentVersion
from catalog.core.builtins import builtin_manifests
from catalog.core.phases.operations import Operation, operations_of
from catalog.core.wording import quote, suggest
from hub.common.errors import NotFoundError
from hub.orgs.models import Org


def agents_of(org: Org) -> QuerySet[Agent]:
    return Agent.objects.filter(_visible_to(org)).order_by("key")


def versions_of(
    org: Org,
    *,
    query: str = "",
    names: Collection[str] = (),
    agent_type: str = "",
    format: str = "",
    latest_only: bool = False,
) -> QuerySet[AgentVersion]:
    """By name, and then from the latest version down."""
    versions = AgentVersion.objects.filter(_visible_to(org, "agent__"), matching(query))
    if names:
        versions = versions.filter(agent__key__in=[name.lower() for name in names])
    if agent_type:
        versions = versions.filter(agent_type=agent_type)
    if format:
        versions = versions.filter(format=format)
    if latest_only:
        versions = versions.filter(agent__latest=F("id"))
    slim = versions.select_related("agent").defer("origin", "search_text", "agent__search_text")
    return slim.order_by("agent__key", "-rank")


def matching(query: str) -> Q:
    """Every word is somewhere in the name, the description, or the names of actions and parts."""
    return Q(*(Q(search_text__contains=word) for word in query.casefold().split()[:20]))


def find_version(org: Org, name: str, version: str | None = None) -> AgentVersion | None:
    """That version of an agent, or its latest."""
    agents = Agent.objects.filter(Q(org=org) | Q(org=None), key=name.lower())
    # Of an org's agent and the built-in that it shadows, the org's wins.
    agent = min(agents.select_related("latest"), key=lambda a: a.is_builtin, default=None)
    if agent is None or agent.latest is None:
        return None
    if version in (None, "", agent.latest.version):
        agent.latest.agent = agent
        return agent.latest
    return agent.versions.filter(version=version).first()


def find_version_by_id(org: Org, id: UUID) -> AgentVersion | None:
    versions = AgentVersion.objects.filter(Q(agent__org=org) | Q(agent__org=None), id=id)
    return next(iter(versions.select_related("agent")), None)


def get_version(org: Org, name: str, version: str | None = None) -> AgentVersion:
    found = find_version(org, name, version)
    if found is None:
        wanted = f"{name}@{version}" if version else name
        raise NotFoundError(f"{org.slug} has no agent {quote(wanted)}.")
    return found


def require_operations(version: AgentVersion) -> AgentVersion:
    """Only an agent that can be in a phase has operations to document or try."""
    if product := version.spec.runs_on:
        raise NotFoundError(f"`{version}` runs on {product}, so it has no phase to describe.")
    return version


def get_operation(version: AgentVersion, name: str) -> Operation:
    operations = operations_of(version.spec)
    if name not in operations:
        raise NotFoundError(f"`{version}` has no action {quote(name)}. {suggest(name, operations)}")
    return operations[name]


def history_of(agent: Agent) -> QuerySet[AgentVersion]:
    """From the latest version down, without the manifests."""
    return agent.versions.defer("manifest_json", "search_text").order_by("-rank")


def shadows_builtin(agent: Agent) -> bool:
    return not agent.is_builtin and agent.key in builtin_manifests()


def _visible_to(org: Org, prefix: str = "") -> Q:
    shadowed = Agent.objects.filter(org=org, key__in=list(builtin_manifests())).values("key")
    builtin = Q(**{f"{prefix}org": None}) & ~Q(**{f"{prefix}key__in": shadowed})
    return Q(**{f"{prefix}org": org}) | builtin
