"""What a run asks of people: inputs, and reviews."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet

from hub.access.actors import Access
from hub.common.errors import NotFoundError
from runs.artifacts.models import Artifact
from runs.history.models import Run
from runs.history.waits import last_wait
from runs.pages.forms import VerdictForm
from runs.reviews.models import Review
from runs.reviews.queries import files_of, open_to, reviews_of

_MOST_INPUTS = 200
_MOST_OF_ITEMS = 5
_MOST_DIFFS = 2


@dataclass(frozen=True)
class Question:
    names: list[str]
    message: str
    is_answered: bool  # but the daemon has yet to go on


@dataclass(frozen=True)
class ReviewCard:
    review: Review
    awaited: list[str]  # for each requirement that is not met, who could meet it
    artifacts: list[Artifact]
    form: VerdictForm | None
    may_pass: bool
    has_evidence_inline: bool  # or else it has a page of its own


def question_of(run: Run) -> Question | None:
    """The inputs that it last waited for, if it was inputs."""
    event = last_wait(run)
    match event and event.payload:
        case {"reason": "inputs", "inputs": [_, *_] as asked, **rest} if event:
            names = list(dict.fromkeys(name for name in asked if isinstance(name, str)))
            answers = run.events.filter(number__gt=event.number, event_type="run.inputs_supplied")
            return Question(names[:_MOST_INPUTS], str(rest.get("message") or ""), answers.exists())
    return None


def reviews_within(access: Access, run: Run) -> QuerySet[Review]:
    """An outermost run's page has those of its nested runs too, since they hold it up."""
    asking = Review.objects.filter(run__root=run).values_list("run", flat=True).distinct()
    return reviews_of(access).filter(run__in=[run.id, *asking])


def review_within(access: Access, run_id: UUID, review_id: UUID) -> Review:
    """The run itself may be hidden from the reader."""
    within = reviews_of(access).filter(Q(run=run_id) | Q(run__root=run_id))
    if review := within.filter(id=review_id).first():
        return review
    raise NotFoundError("The run has no such review.")


def lone_card(access: Access, review: Review, refused: VerdictForm | None) -> ReviewCard:
    is_mine = open_to(access).filter(id=review.id).exists()
    return ReviewCard(
        review,
        _awaited(review),
        files_of([review])[review.id],
        refused or (VerdictForm(review=review) if is_mine else None),
        may_pass=not review.bars(access.actor.user),
        has_evidence_inline=True,
    )


def review_cards(access: Access, run: Run, refused: VerdictForm | None) -> list[ReviewCard]:
    within = reviews_within(access, run)
    # A map's items may have had a thousand, and each has its own on its page.
    latest_of_items = within.filter(run__item_index__isnull=False).values("id")[:_MOST_OF_ITEMS]
    shown = Q(run=run) | Q(run__item_index=None) | Q(status=Review.Status.PENDING)
    reviews = list(within.filter(shown | Q(id__in=latest_of_items)))
    if not reviews:
        return []
    runs = {review.run_id for review in reviews}
    mine = set(open_to(access).filter(run__in=runs).values_list("id", flat=True))
    files = files_of(reviews)
    forms = {review.id: VerdictForm(review=review) for review in reviews if review.id in mine}
    if refused:
        forms[refused.review.id] = refused
    # A diff is large, and a map's items may ask for a thousand reviews at once.
    inline = [each.id for each in reviews if each.status == Review.Status.PENDING][:_MOST_DIFFS]
    return [
        ReviewCard(
            review,
            _awaited(review),
            files[review.id],
            forms.get(review.id),
            may_pass=not review.bars(access.actor.user),
            has_evidence_inline=review.id in inline,
        )
        for review in reviews
    ]


def _awaited(review: Review) -> list[str]:
    unmet: dict[int, list[str]] = {}
    for seat in sorted(review.seats.all(), key=lambda seat: seat.id):
        if not seat.is_met:
            who = seat.member.user.username if seat.member else str(seat)
            unmet.setdefault(seat.requirement, []).append(who)
    return [" or ".join(dict.fromkeys(names)) for names in unmet.values()]
