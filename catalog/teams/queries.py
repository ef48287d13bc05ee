"""Reading the teams that an org can use: its own, and the built-in ones."""

from uuid import UUID

from django.db.models import F, Q, QuerySet

from catalog.agents.queries import words_of
from catalog.teams.models import Need, Team, TeamVersion
from cliq.core.builtins import BUILTIN_SCOPE
from cliq.core.teams import TeamRef
from cliq.core.wording import quote
from hub.common.errors import NotFoundError
from hub.common.sql import fetch
from hub.orgs.models import Org

TAG_MARK = "\n\x1f"  # stands before each tag in `search_text`

_NEEDED = "SELECT 1 FROM catalog_need WHERE (org_id = %s OR org_id IS NULL) AND name = %s LIMIT 1"


def teams_of(org: Org, *, query: str = "", tag: str = "", scope: str = "") -> QuerySet[Team]:
    """Those with a version, by name. Every word of `query` is in the name, description or tags."""
    teams = Team.objects.filter(_in_scope(org, scope), latest__isnull=False)
    words = words_of(query) + ((f"{TAG_MARK}{tag.casefold()}\n",) if tag else ())
    teams = teams.filter(*(Q(latest__search_text__contains=word) for word in words))
    slim = teams.select_related("org", "latest").defer("latest__files_json", "latest__search_text")
    return slim.order_by("name", "id")


def versions_of(org: Org) -> QuerySet[TeamVersion]:
    """All that are not withdrawn."""
    versions = TeamVersion.objects.filter(Q(team__org=org) | Q(team__org=None), withdrawn_at=None)
    return versions.select_related("team__org").defer("search_text")


def get_team(org: Org, ref: TeamRef | UUID) -> Team:
    """Even one whose versions are all withdrawn."""
    if isinstance(ref, UUID):
        wanted = _in_scope(org) & Q(id=ref)
    else:
        wanted = _in_scope(org, ref.scope) & Q(name=ref.name)
    team = Team.objects.filter(wanted).select_related("org").first()
    if team is None:
        raise _not_found(org, ref)
    return team


def get_version(org: Org, ref: TeamRef | UUID, version: str | None = None) -> TeamVersion:
    """The version that `version` or the ref names, or else the latest. An id is a team's."""
    versions = versions_of(org)
    if isinstance(ref, UUID):
        versions = versions.filter(team=ref)
    else:
        ref = TeamRef(ref.scope, ref.name, version or ref.version)
        version = ref.version
        versions = versions.filter(_in_scope(org, ref.scope, "team__"), team__name=ref.name)
    found = versions.filter(Q(version=version) if version else Q(team__latest=F("id"))).first()
    if found is None and (team := get_team(org, ref)).latest_id is None:
        raise NotFoundError(f"Every version of `{team}` was withdrawn. Publish one, or delete it.")
    if found is None:
        raise _not_found(org, ref)
    return found


def ref_of(org: Org, label: str) -> TeamRef:
    """Read `@scope/name[@version]`. Without a scope, it is the org's."""
    ref = TeamRef.parse(label if label.startswith("@") else f"@{org.slug}/{label}")
    if ref is None:
        raise NotFoundError(f"{quote(label)} is not a team. Write `@scope/name[@version]`.")
    return ref


def history_of(team: Team) -> QuerySet[TeamVersion]:
    """From the latest version down, without the withdrawn ones or any files."""
    versions = team.versions.filter(withdrawn_at=None)
    return versions.defer("files_json", "search_text").order_by("-rank")


def current_needs(org: Org | UUID) -> QuerySet[Need]:
    """What the latest versions of the org's own teams name."""
    return Need.objects.filter(org=org, version__team__latest=F("version"))


def users_of(org_id: UUID, name: str) -> QuerySet[Need]:
    """Which of those name this agent (by its key) or team, by team."""
    needs = current_needs(org_id).filter(name=name).select_related("version__team__org")
    slim = needs.defer("version__files_json", "version__search_text")
    return slim.order_by("version__team__name", "id")


def is_needed(org_id: UUID, name: str) -> bool:
    """Whether some version of some team, built-in ones included, names this."""
    return bool(fetch(_NEEDED, org_id, name))


def _in_scope(org: Org, scope: str = "", prefix: str = "") -> Q:
    own, builtin = Q(**{f"{prefix}org": org}), Q(**{f"{prefix}org": None})
    return {"": own | builtin, org.slug: own, BUILTIN_SCOPE: builtin}.get(scope, Q(pk__in=[]))


def _not_found(org: Org, ref: TeamRef | UUID) -> NotFoundError:
    if isinstance(ref, UUID):
        return NotFoundError(f"{org.slug} has no such team, or no such version of it.")
    return NotFoundError(f"{org.slug} has no team {quote(str(ref), 200)}.")
