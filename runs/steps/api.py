"""The route that lists a run's steps."""

from rest_framework import serializers

from cliq.protocol.steps import StepStatus
from hub.access.permissions import Permission
from hub.api.bodies import PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Text
from hub.api.serializers import EpochMillis, TextOrNull, page_of
from hub.common.paging import Page
from runs.history.bodies import RunRef
from runs.history.queries import attempts_of, get_run
from runs.history.serializers import Cost
from runs.steps.models import Step
from runs.steps.queries import close_stranded


class StepFilter(PagedBody, RunRef):
    phase: Text = ""


class StepReply(Cost):
    id = serializers.CharField(source="key", help_text="Unique in its attempt.")
    parent = TextOrNull(source="parent_key")  # type: ignore[assignment]
    phase = serializers.CharField(allow_blank=True)
    attempt = serializers.IntegerField()
    kind = TextOrNull()
    name = serializers.CharField()
    status = serializers.ChoiceField(list(StepStatus))
    error = TextOrNull()
    started_at = EpochMillis()
    completed_at = EpochMillis(allow_null=True)
    tokens_in = serializers.IntegerField(help_text="Its own, without its children's.")
    tokens_out = serializers.IntegerField()
    llm_calls = serializers.IntegerField()


@endpoint(page_of(StepReply))
def get_steps(call: Call, body: StepFilter) -> Page[Step]:
    """List the steps under a run's phases in the order of their start, so parents come first"""
    run = get_run(call.authorize(Permission.READ), body.run_id)
    steps = run.steps.filter(phase=body.phase) if body.phase else run.steps.all()
    page = body.page_of(steps.defer("tail").order_by("id"))
    close_stranded(page.items, attempts_of(run))
    return page
