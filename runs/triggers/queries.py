"""Reading an org's triggers and their firings."""

from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from catalog.teams.models import Team
from hub.access.actors import Access
from hub.common.errors import NotFoundError
from hub.orgs.models import Membership
from runs.history.privacy import not_hidden
from runs.triggers.models import Firing, Trigger


def with_makers() -> QuerySet[Trigger]:
    """Of every org, with all that `makers` reads."""
    held = Membership.objects.filter(org=OuterRef("org"), user=OuterRef("maker"))
    triggers = Trigger.objects.annotate(maker_role=Subquery(held.values("role")))  # type: ignore[no-redef]
    related = triggers.select_related("org", "team__org", "realm", "maker", "maker_token")
    return related.prefetch_related("realm__members", "realm__service_tokens")


def triggers_of(access: Access, team: Team | None = None) -> QuerySet[Trigger]:
    """Oldest first, each with `last_state` and `last_fired_at`, of a firing not ignored."""
    firings = Firing.objects.filter(trigger=OuterRef("id")).exclude(state=Firing.State.IGNORED)
    newest = firings.order_by("-created_at", "-id")[:1]
    triggers = with_makers().filter(
        access.visible(), org=access.org, **({"team": team} if team else {})
    )
    return triggers.annotate(
        last_state=Subquery(newest.values("state")),
        last_fired_at=Subquery(newest.values("created_at")),
    ).order_by("created_at", "id")


def get_trigger(access: Access, trigger_id: UUID) -> Trigger:
    if (trigger := triggers_of(access).filter(id=trigger_id).first()) is None:
        raise NotFoundError(f"{access.org} has no such trigger.")
    return trigger


def hold(trigger_id: UUID, triggers: QuerySet[Trigger]) -> Trigger | None:
    """The trigger as it stands once nothing else is changing or firing it."""
    Trigger(id=trigger_id).lock()
    return triggers.filter(id=trigger_id).first()


def firings_of(access: Access, trigger: Trigger, state: str | None = None) -> QuerySet[Firing]:
    """Without those whose run is hidden, as one from before a change of realm may be."""
    firings = trigger.firings.filter(not_hidden(access, "run__"), Q(state=state) if state else Q())
    slim = firings.select_related("run").defer("run__inputs", "run__requirement")
    return slim.order_by("-created_at", "-id")
