"""The replies of the routes that read runs."""

from rest_framework import serializers

from cliq.protocol.states import PhaseStatus, RunState
from hub.api.serializers import EpochMillis, Problem, Reply, TextOrNull
from runs.history.models import Run


class BudgetReply(Reply):
    max_total_tokens = serializers.IntegerField(allow_null=True)
    max_cost_usd = serializers.FloatField(allow_null=True)


class RunReply(Reply):
    run_id = serializers.UUIDField(source="id")
    run_name = serializers.CharField(source="name")
    state = serializers.ChoiceField(list(RunState))
    team_id = serializers.UUIDField(allow_null=True)
    team_label = serializers.CharField(allow_blank=True)
    team_version = TextOrNull()
    daemon_id = serializers.CharField(source="daemon.key", allow_null=True)
    org_id = serializers.UUIDField()
    realm_id = serializers.UUIDField(allow_null=True)
    parent_run_id = serializers.UUIDField(source="parent_id", allow_null=True)
    parent_phase = TextOrNull()
    item_index = serializers.IntegerField(allow_null=True, help_text="If that phase is a map.")
    is_winding_down = serializers.BooleanField(
        help_text="It is cancelled, and its `finally` phases have not ended yet."
    )
    inputs = serializers.JSONField()
    requirement = TextOrNull()
    workspace = TextOrNull()
    worktree = serializers.BooleanField()
    ref = TextOrNull(help_text="That its worktree started from, if it named one.")
    branch = TextOrNull(help_text="Of its worktree.")
    priority = serializers.IntegerField()
    budget = BudgetReply(help_text="A null is no limit. A nested run counts against its root's.")
    error = TextOrNull()
    current_phase = TextOrNull()
    origin = serializers.ChoiceField(Run.Origin.values)
    started_by = serializers.CharField()
    trigger_id = serializers.UUIDField(allow_null=True)
    trigger_name = TextOrNull(help_text="Of the trigger that started it, even a deleted one.")
    created_at = EpochMillis()
    started_at = EpochMillis(allow_null=True)
    completed_at = EpochMillis(allow_null=True)
    duration_ms = serializers.IntegerField(
        allow_null=True, help_text="Its time at work, without waits for people or for a resume."
    )


class RunDetails(RunReply):
    log_is_cut = serializers.BooleanField()
    waiting_for = Problem(many=True, help_text="Why it is still queued, or why it cannot go on.")


class AttemptReply(Reply):
    phase = serializers.CharField()
    status = serializers.ChoiceField(list(PhaseStatus))
    sequence = serializers.IntegerField()
    attempt = serializers.IntegerField(source="number")
    agent = TextOrNull()
    agent_version = TextOrNull(help_text="Of the copy that ran, if its daemon has said.")
    started_at = EpochMillis(allow_null=True)
    completed_at = EpochMillis(allow_null=True)
    exit_code = serializers.IntegerField(allow_null=True)
    error = TextOrNull()


class LogLineReply(Reply):
    id = serializers.IntegerField(source="number")
    run_id = serializers.UUIDField()
    created_at = EpochMillis()
    level = serializers.CharField(allow_blank=True)
    message = serializers.CharField(allow_blank=True)
    phase = TextOrNull()
    attempt = serializers.IntegerField(allow_null=True)
    step = serializers.CharField(allow_null=True, help_text="Whose transcript it is part of.")


class EventReply(Reply):
    id = serializers.IntegerField(source="number")
    event_type = serializers.CharField(allow_blank=True)
    phase = TextOrNull()
    agent = TextOrNull()
    payload = serializers.JSONField()
    timestamp = EpochMillis(source="created_at")


class Cost(Reply):
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null if any part is unknown.")
    known_cost_usd = serializers.FloatField(help_text="Of the part that has a price.")


class Counts(Reply):
    total_tokens_in = serializers.IntegerField(allow_null=True)
    total_tokens_out = serializers.IntegerField(allow_null=True)
    total_duration_ms = serializers.IntegerField(allow_null=True)
    total_llm_calls = serializers.IntegerField(allow_null=True)


class Totals(Cost):
    """The costs include nested runs. The counts do not, as in the first release."""

    unpriced_models = serializers.ListField(child=serializers.CharField())
    own_cost_usd = serializers.FloatField(source="own.cost_usd", allow_null=True)
    total_tokens_in = serializers.IntegerField(source="own.total_tokens_in", allow_null=True)
    total_tokens_out = serializers.IntegerField(source="own.total_tokens_out", allow_null=True)
    total_duration_ms = serializers.IntegerField(source="own.total_duration_ms", allow_null=True)
    total_llm_calls = serializers.IntegerField(source="own.total_llm_calls", allow_null=True)
    with_nested = Counts(source="*")


class ModelTotals(Cost):
    model = serializers.CharField()
    tokens_in = serializers.IntegerField(help_text="With those read from or written to a cache.")
    tokens_out = serializers.IntegerField()
    tokens_cache_read = serializers.IntegerField()
    tokens_cache_write = serializers.IntegerField()
    llm_calls = serializers.IntegerField()


class PhaseTotals(Totals):
    phase = serializers.CharField()
    attempt = serializers.IntegerField()
    models = ModelTotals(many=True)


class UsageReply(Reply):
    cost_usd = serializers.FloatField(source="run.cost_usd", allow_null=True)
    run = Totals(help_text="With every attempt.")
    phases = PhaseTotals(many=True)
    models = ModelTotals(many=True)
