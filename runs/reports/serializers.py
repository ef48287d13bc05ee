"""The bodies of daemons' reports."""

from typing import Any

from rest_framework import serializers

from hub.api.serializers import Body, EpochMillis, Reply
from hub.common.lists import BoundedList
from runs.daemons.serializers import DaemonId
from runs.history.models import MAX_NAME_LENGTH, PhaseStatus, Run, State
from runs.reports.fields import ReportedJson, ReportedText

MAX_BATCH = 5_000  # statuses or events in one report


def name(**options: Any) -> ReportedText:
    return ReportedText(MAX_NAME_LENGTH, **options)


def _attempt() -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=1,
        max_value=1_000_000,
        required=False,
        help_text="By default, the phase's latest.",
    )


def _count() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**53, required=False)


class AboutRun(Body):
    run_id = serializers.UUIDField()
    lease_id = serializers.UUIDField(
        required=False, help_text="From the execute or resume command."
    )
    attempt = _attempt()


class Transaction(AboutRun):
    tx_id = serializers.CharField(max_length=200, help_text="A repeat stores nothing new.")


class RunStart(Transaction):
    daemon_id = DaemonId()
    run_name = name(required=False)
    team_label = name(required=False)
    inputs = ReportedJson(required=False)
    manifest_yaml = ReportedText(required=False)
    parent_run_id = serializers.UUIDField(required=False)
    parent_phase = name(required=False)


class ReportedStatus(Body):
    phase = name()
    status = serializers.ChoiceField(PhaseStatus.values)
    attempt = _attempt()
    agent = name(required=False)
    exit_code = serializers.IntegerField(min_value=-(2**31), max_value=2**31 - 1, required=False)
    error = ReportedText(required=False)
    started_at = EpochMillis(required=False)
    completed_at = EpochMillis(required=False)


class Statuses(Transaction):
    phases = BoundedList(child=ReportedStatus(), max_length=MAX_BATCH)


class Record(AboutRun):
    phase = name()
    kind = name()
    name = name()
    content = ReportedText()


class ReportedEvent(Body):
    event_type = name()
    created_at = EpochMillis()
    phase = name(required=False)
    agent = name(required=False)
    payload_json = ReportedJson(required=False)


class Activity(Transaction):
    events = BoundedList(child=ReportedEvent(), max_length=MAX_BATCH)


class LogChunk(Transaction):
    chunk = ReportedText(help_text="Whole lines.")
    phase = name(required=False)
    level = ReportedText(16, required=False)
    created_at = EpochMillis(required=False)


class Telemetry(Transaction):
    kind = serializers.ChoiceField(["usage"])
    snapshot_type = serializers.ChoiceField(["phase", "run"])
    phase = name(required=False)
    total_tokens_in = _count()
    total_tokens_out = _count()
    total_duration_ms = _count()
    total_llm_calls = _count()


class Completion(Transaction):
    state = serializers.ChoiceField(
        [state for state in State.values if state not in Run.UNFINISHED]
    )
    error = ReportedText(required=False)


class StartedRun(Reply):
    run_id = serializers.UUIDField()


class StoredRecord(Reply):
    id = serializers.UUIDField()
