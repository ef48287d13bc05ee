"""`reviews/…`."""

from typing import Any

from pydantic import Field
from rest_framework import serializers

from cliq.protocol.reports import NewReview
from hub.access.actors import Actor
from hub.access.permissions import Permission
from hub.api.bodies import Body, PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Boolean, Text, TextOrBlank, Uuid
from hub.api.serializers import EpochMillis, Reply, TextOrNull, page_of
from hub.common.addresses import hub_url
from hub.common.paging import Page
from runs.callers import DAEMONS, DAEMONS_TOO, own_daemon, readable_run, token_of
from runs.history.bodies import RunId
from runs.history.privacy import is_hidden
from runs.reports.intake import Incoming
from runs.reviews import actions, queries
from runs.reviews.models import Review

MAX_COMMENT_LENGTH = 20_000


class ReviewFilter(PagedBody):
    status: Review.Status | None = None
    run_id: RunId | None = None
    waiting_for_me: Boolean = False


class ReviewRef(Body):
    review_id: Uuid


class Remarks(Body):
    comment: TextOrBlank = Field(default="", max_length=MAX_COMMENT_LENGTH)


class Decision(ReviewRef):
    action: Text = Field(description="`PASS`, `REJECT` or `ROUTE:<phase>`.")
    fields: Remarks = Field(default_factory=Remarks)


class OpenedReview(Reply):
    review_id = serializers.UUIDField()
    review_url = serializers.CharField()


class VoteReply(Reply):
    by = serializers.CharField()
    action = serializers.CharField()
    comment = TextOrNull()
    created_at = EpochMillis()


class ReviewStatus(Reply):
    status = serializers.ChoiceField(Review.Status.values)


class ReviewReply(ReviewStatus):
    id = serializers.UUIDField()
    run_id = serializers.UUIDField()
    run_name = serializers.CharField(help_text="`A private run`, if the run is hidden from you.")
    phase = TextOrNull()
    payload = serializers.JSONField()
    actions = serializers.ListField(child=serializers.CharField())
    allow_self = serializers.BooleanField(help_text="Whether whoever started the run may pass it.")
    verdict = serializers.DictField(allow_null=True, help_text="`{action, comment, responded_by}`.")
    votes = VoteReply(many=True)
    created_at = EpochMillis()
    expires_at = EpochMillis(allow_null=True)


class ReviewedFile(Reply):
    artifact_id = serializers.UUIDField(source="id")
    name = serializers.CharField(allow_blank=True)
    attempt = serializers.IntegerField(help_text="The first that published these bytes.")


class ReviewDetails(ReviewReply):
    changes = serializers.DictField(
        allow_null=True, help_text="The diff since the run began, as `reviews/create` takes it."
    )
    checks = serializers.ListField(
        child=serializers.DictField(), help_text="Each is `{phase, name, exit_code, output}`."
    )
    files = ReviewedFile(many=True, help_text="What its phase published for this round.")


@endpoint(OpenedReview(), statuses=[201], policy=DAEMONS)
def create(call: Call, body: NewReview) -> dict[str, Any]:
    """Ask people for a verdict, which comes back as a command"""
    own_daemon(call, body.daemon_id)
    review_id = Incoming(token_of(call), body).take("review", actions.open_review)
    page = readable_run(call.actor, body.run_id).path
    return {
        "review_id": review_id,
        "review_url": f"{hub_url(call.request)}{page}#review-{review_id}",
    }


@endpoint(page_of(ReviewReply))
def get(call: Call, body: ReviewFilter) -> Page[Review]:
    """List reviews, newest first"""
    access = call.authorize(Permission.READ)
    reviews = queries.waiting_for(access) if body.waiting_for_me else queries.reviews_of(access)
    if body.status:
        reviews = reviews.filter(status=body.status)
    if body.run_id:
        reviews = reviews.filter(run=body.run_id)
    page = body.page_of(reviews)
    _name_runs(call.actor, *page.items)
    return page


@endpoint(ReviewDetails(), policy=DAEMONS_TOO)
def get_by_id(call: Call, body: ReviewRef) -> Review:
    """Get a review"""
    review = queries.get_review(call.actor, body.review_id)
    vars(review).update(files=queries.files_of([review])[review.id], **review.shown.model_dump())
    _name_runs(call.actor, review)
    return review


@endpoint(ReviewStatus())
def verdict(call: Call, body: Decision) -> Review:
    """Give your verdict on a review that is addressed to you"""
    review = queries.get_review(call.actor, body.review_id)
    access = call.actor.authorize(Permission.READ, org_id=review.run.org_id)
    return actions.vote(access, review, body.action, body.fields.comment)


def _name_runs(actor: Actor, *reviews: Review) -> None:
    accesses = {access.org.id: access for access in actor.accesses}  # a daemon has none
    for review in reviews:
        access = accesses.get(review.run.org_id)
        is_private = access and is_hidden(access, review.run)
        vars(review)["run_name"] = "A private run" if is_private else review.run.name
