"""Reading reviews."""

from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from hub.access.actors import Access, Actor
from hub.common.errors import NotFoundError
from hub.orgs.models import Org
from runs.callers import readable_runs
from runs.reviews.models import Review, Seat


def reviews_of(org: Org) -> QuerySet[Review]:
    """Newest first."""
    reviews = Review.objects.filter(run__org=org).select_related("run")
    return reviews.prefetch_related("votes", "seats__member__user").order_by("-created_at", "-id")


def waiting_for(access: Access) -> QuerySet[Review]:
    """The pending reviews that this person could move on."""
    return reviews_of(access.org).filter(id__in=pending_for(access).values("id"))


def pending_for(access: Access) -> QuerySet[Review]:
    """The same, bare and unordered. Every page counts them.

    With joins in place of the subqueries, SQLite would go through all of the org's runs.
    """
    seats = Seat.objects.filter(Seat.open_to(access.actor.user, access.role), is_met=False)
    return Review.objects.filter(
        Exists(access.org.runs.filter(id=OuterRef("run"))),
        Exists(seats.filter(review=OuterRef("id"))),
        status=Review.Status.PENDING,
    )


def roots_waiting_for(access: Access) -> QuerySet[Review, UUID]:
    """The ids of the outermost runs that those hold up."""
    return pending_for(access).values_list(Coalesce("run__root", "run"), flat=True).distinct()


def get_review(actor: Actor, review_id: UUID) -> Review:
    review = Review.objects.filter(id=review_id).select_related("run").first()
    if review is None or not readable_runs(actor).filter(id=review.run_id).exists():
        raise NotFoundError("There is no such review.")
    return review
