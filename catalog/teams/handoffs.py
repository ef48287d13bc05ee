"""Keeping what teams need in step with the handoffs that their agents list."""

from catalog.teams.lookups import lookup_for
from catalog.teams.models import Need
from catalog.teams.queries import versions_of
from cliq.core.teams import check_team
from hub.orgs.models import Org

_OF_AGENTS = r"^[a-z0-9]"  # the name of a team or a secret starts with a sign


def follow_handoffs(org: Org, agent_key: str) -> None:
    """Call it in the transaction that changes the versions of an agent that may hand off."""
    naming = Need.objects.filter(org=org, name=agent_key).values("version_id")
    if not (versions := list(versions_of(org).filter(id__in=naming))):
        return
    lookup = lookup_for(org, *(version.source for version in versions))
    Need.objects.filter(version__in=versions, name__regex=_OF_AGENTS).delete()
    Need.objects.bulk_create(
        Need(org=org, version=version, name=ref.key, pin=ref.version or "")
        for version in versions
        for ref in check_team(version.source, lookup).agent_needs
    )
