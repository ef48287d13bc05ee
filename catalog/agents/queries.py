"""Reading the agents that an org can use: its own, and the built-ins that those do not shadow."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import F, Q, QuerySet

from catalog.agents.models import Agent, AgentVersion
from cliq.core.builtins import builtin_manifests
from cliq.core.phases.operations import Operation, operations_of
from cliq.core.spec import AGENT_TYPES
from cliq.core.wording import quote, suggest, with_hint
from hub.common.errors import NotFoundError
from hub.common.sql import Select
from hub.orgs.models import Org

MOST_NAMES = 5_000  # in one query, and to choose a hint from

# Of an org's agent and the built-in that it shadows, the org's comes first.
_WITH_ITS_LATEST = Select(
    *(Agent, AgentVersion),
    sql="""
        FROM catalog_agent
        LEFT JOIN catalog_agentversion ON catalog_agentversion.id = catalog_agent.latest_id
        WHERE catalog_agent.key = %s AND (catalog_agent.org_id = %s OR catalog_agent.org_id IS NULL)
        ORDER BY catalog_agent.is_builtin
    """,
)


def agents_of(org: Org) -> QuerySet[Agent]:
    return Agent.objects.filter(_visible_to(org.id)).order_by("key")


def latest_versions(org: Org) -> QuerySet[AgentVersion]:
    """By name."""
    latest = AgentVersion.objects.filter(_visible_to(org.id, "agent__"), agent__latest=F("id"))
    return latest.select_related("agent").order_by("agent__key")


def words_of(query: str) -> tuple[str, ...]:
    return tuple(query.casefold().split()[:20])


def matching(words: Iterable[str]) -> Q:
    """Every word begins the type, or is in the name, description or an action's or part's name."""
    return Q(
        *(Q(search_text__contains=w) | Q(agent_type__in=types_starting_with(w)) for w in words)
    )


def types_starting_with(word: str) -> list[str]:
    return [name for name in AGENT_TYPES if name.startswith(word)]


def find_version(org: Org, name: str, version: str | None = None) -> AgentVersion | None:
    """That version of an agent, or its latest."""
    rows = _WITH_ITS_LATEST.rows(name.lower(), org.id)
    if not rows:
        return None
    agent: Agent = rows[0][0]
    latest: AgentVersion | None = rows[0][1]
    agent.latest = latest
    if latest is None:
        return None
    if version in (None, "", latest.version):
        latest.agent = agent
        return latest
    return agent.versions.filter(version=version).first()


def versions_named(org: Org, keys: Collection[str], numbers: Collection[str]) -> list[AgentVersion]:
    """Of these agents, the latest versions and those with these numbers. It may give others too."""
    versions = AgentVersion.objects.filter(
        Q(agent__org=org) | Q(agent__org=None),
        Q(agent__key__in=keys) if len(keys) <= MOST_NAMES else Q(),
        Q(agent__latest=F("id")) | Q(version__in=numbers),
    )
    rows = versions.select_related("agent").defer("search_text", "agent__search_text")
    own = {row.agent.key for row in rows if not row.agent.is_builtin}
    return [row for row in rows if not (row.agent.is_builtin and row.agent.key in own)]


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
    if not version.spec.is_runnable:
        product = version.spec.product
        raise NotFoundError(f"`{version}` runs on {product}, so it has no phase to describe.")
    return version


def get_operation(version: AgentVersion, name: str) -> Operation:
    operations = operations_of(version.spec, version.named_as)
    if name not in operations:
        message = f"`{version}` has no action {quote(name)}."
        raise NotFoundError(with_hint(message, suggest(name, operations)))
    return operations[name]


def history_of(agent: Agent) -> QuerySet[AgentVersion]:
    """From the latest version down, without the manifests."""
    return agent.versions.defer("manifest_json", "search_text").order_by("-rank")


def shadows_builtin(agent: Agent) -> bool:
    return not agent.is_builtin and agent.key in builtin_manifests()


def _visible_to(org_id: UUID, prefix: str = "") -> Q:
    shadowed = Agent.objects.filter(org=org_id, key__in=list(builtin_manifests())).values("key")
    builtin = Q(**{f"{prefix}org": None}) & ~Q(**{f"{prefix}key__in": shadowed})
    return Q(**{f"{prefix}org": org_id}) | builtin
