"""Reminding reviewers, and acting when their time is up."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from runs import notices
from runs.history import lifecycle
from runs.history.models import Run
from runs.reviews import seating
from runs.reviews.actions import close
from runs.reviews.models import Review

_LEAST_PAUSE = timedelta(minutes=1)


def chase_reviews() -> None:
    now = timezone.now()
    due = Review.objects.filter(
        Q(expires_at__lte=now) | Q(remind_at__lte=now), status=Review.Status.PENDING
    )
    for run in lifecycle.each_locked(Run.objects.filter(id__in=due.values("run"))):
        for review in due.filter(run=run):
            if review.expires_at and review.expires_at <= now:
                _time_out(run, review)
            elif review.remind_every:
                review.remind_at = now + max(review.remind_every, _LEAST_PAUSE)
                notices.ask_for_review(review, seating.awaited(review), "Reminder to review")
            review.save()


def _time_out(run: Run, review: Review) -> None:
    if review.on_timeout not in ("wait", "escalate"):
        comment = "Nobody decided the review in time."
        close(run, review, Review.Status.EXPIRED, action="REJECT", comment=comment, by="the Hub")
        return
    review.expires_at = None
    if review.on_timeout == "escalate":
        seating.seat_admins(review)
    lifecycle.note(run, "review.overdue", review.phase, on_timeout=review.on_timeout)
    notices.ask_for_review(review, seating.awaited(review), "Review overdue")
