"""`insights/get`."""

from pydantic import Field
from rest_framework import serializers

from cliq.core.insights import Grouping
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Day, TextOrBlank
from hub.api.serializers import Reply, TextOrNull
from hub.orgs.bodies import RealmId
from hub.orgs.queries import optional_realm
from runs.insights.periods import USUAL_DAYS, Days
from runs.insights.queries import MOST_PHASES, Insights


class InsightsFilter(OrgBody):
    since: Day | None = Field(None, description=f"By default, the first of {USUAL_DAYS} days.")
    until: Day | None = Field(None, description="The last day, in UTC. By default, today.")
    realm_id: RealmId | None = None
    group_by: Grouping = Grouping.DAY
    key: TextOrBlank = Field(
        "",
        max_length=MAX_NAME_LENGTH,
        description="Only this team, agent, model, person or trigger, as `group_by` says.",
    )


class InsightFigures(Reply):
    runs = serializers.IntegerField(help_text="Outermost runs, in any state.")
    completed = serializers.IntegerField(help_text="For an agent, outcomes are of its attempts.")
    failed = serializers.IntegerField(help_text="With those that crashed.")
    cancelled = serializers.IntegerField()
    in_progress = serializers.IntegerField()
    retried = serializers.IntegerField(help_text="Those that ran a phase again.")
    success_rate = serializers.FloatField(
        allow_null=True, help_text="`completed` as a share of `completed` and `failed`."
    )
    timed = serializers.IntegerField(help_text="How many have started and ended. Times are theirs.")
    median_ms = serializers.IntegerField(allow_null=True)
    p95_ms = serializers.IntegerField(allow_null=True)
    queued_ms = serializers.IntegerField(help_text="In all.")
    waiting_ms = serializers.IntegerField(help_text="For people, in all.")
    tokens_in = serializers.IntegerField()
    tokens_out = serializers.IntegerField()
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null if any part is unknown.")
    known_cost_usd = serializers.FloatField(help_text="Of the part that has a price.")
    unpriced_runs = serializers.IntegerField(
        source="unpriced", help_text="Those with a part that has none."
    )


class InsightGroup(InsightFigures):
    key = TextOrNull(help_text="A day, a realm's id, or a name.")
    label = serializers.CharField()  # type: ignore[assignment]
    detail = TextOrNull(help_text="An agent's version, or a trigger's team.")


class InsightPhase(Reply):
    team = serializers.CharField(source="key", allow_blank=True)
    phase = serializers.CharField(source="detail")
    runs = serializers.IntegerField(help_text="In which it started.")
    failed = serializers.IntegerField(help_text="Runs in which an attempt at it failed.")
    retried = serializers.IntegerField(help_text="Runs in which it ran again.")


class InsightsReply(Reply):
    since = serializers.DateField(source="days.since")
    until = serializers.DateField(source="days.until")
    group_by = serializers.ChoiceField(list(Grouping))
    is_complete = serializers.BooleanField(
        help_text="False while the Hub is still counting, as after an upgrade."
    )
    totals = InsightFigures()
    groups = InsightGroup(many=True)
    phases = InsightPhase(many=True, help_text=f"The {MOST_PHASES} that fail or retry most.")


@endpoint(InsightsReply())
def get(call: Call, body: InsightsFilter) -> Insights:
    """Get the number, outcomes, times, tokens and cost of runs, in groups"""
    access = call.authorize(Permission.READ)
    realm = optional_realm(access, id=body.realm_id)
    days = Days.between(body.since, body.until)
    return Insights.read(access, days, body.group_by, realm=realm, key=body.key)
