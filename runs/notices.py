"""Telling people and webhooks that a run has finished, or wants a review or a higher budget."""

from collections.abc import Iterable

from cliq.core.printed import plain
from cliq.protocol.states import RunState
from hub.accounts.models import User
from hub.common.addresses import hub_url
from hub.notices.actions import mail
from hub.webhooks.actions import announce
from hub.webhooks.models import EventType
from runs.history.models import Run
from runs.history.privacy import readers_of
from runs.reviews.models import Review


def run_finished(run: Run) -> None:
    facts = {"state": run.state, "error": run.error or None}
    announce(run.org, EventType.RUN_FINISHED, {**_about(run), **facts, **_origin_of(run)})
    is_routine = run.trigger_name and run.state == RunState.COMPLETED
    if not is_routine and run.state != RunState.CANCELLED:  # whoever cancelled it knows already
        _tell_starter(run, f"{run.name}: {run.state}", run.error)


def budget_reached(run: Run, phase: str, reason: str) -> None:
    facts = {"phase": phase or None, "reason": reason, "budget": run.limits}
    announce(run.org, EventType.RUN_BUDGET_REACHED, {**_about(run), **facts, **_origin_of(run)})
    _tell_starter(run, f"{run.name} waits for a higher budget", reason)


def review_requested(review: Review, reviewers: Iterable[User]) -> None:
    facts = {"review_id": str(review.id), "phase": review.phase or None}
    announce(review.run.org, EventType.REVIEW_REQUESTED, {**_about(review.run), **facts})
    ask_for_review(review, reviewers, "Review requested")


def ask_for_review(review: Review, reviewers: Iterable[User], subject: str) -> None:
    """A reviewer from whom the run is hidden is told of the review alone."""
    run, everyone = review.run, set(reviewers)
    reader_ids = set(readers_of(run).values_list("user", flat=True))
    readers = {user for user in everyone if user.id in reader_ids}
    mail(run.org, readers, f"{subject}: {run.name}", _mail_body(run, review.message))
    alone = filter(None, [plain(review.message[:4000]), hub_url() + review.path])
    mail(run.org, everyone - readers, subject, "\n\n".join(alone))


def _about(run: Run) -> dict[str, str]:
    url = hub_url() + run.path
    return {"run_id": str(run.id), "run_name": run.name, "team": run.team_label, "url": url}


def _origin_of(run: Run) -> dict[str, str | None]:
    realm = run.realm.slug if run.realm else None
    return {"realm": realm, "started_by": run.started_by, "trigger": run.trigger_name or None}


def _tell_starter(run: Run, subject: str, text: str) -> None:
    """Unless they ran it in their own terminal, or may no longer see it."""
    if run.origin == Run.Origin.HUB and run.starter_id:
        starter = User.objects.filter(id=run.starter_id, memberships__in=readers_of(run))
        mail(run.org, starter, subject, _mail_body(run, text))


def _mail_body(run: Run, text: str) -> str:
    heading = f"{run.name}, a run of {run.team_label} started by {run.started_by}"
    return "\n\n".join(filter(None, [heading, plain(text[:4000]), hub_url() + run.path]))
