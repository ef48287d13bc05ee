"""The filters by which the Insights tab leads to runs, for the Runs tab and `runs/get` alike."""

from datetime import UTC, date, datetime, time

from django.db.models import Exists, F, OuterRef, Q

from cliq.protocol.states import PhaseStatus, RunState
from runs.history.models import Attempt


def created_in(since: date | None, until: date | None) -> Q:
    """Days in UTC, with both ends."""
    first = Q(created_at__gte=datetime.combine(since, time.min, UTC)) if since else Q()
    return first & Q(created_at__lte=datetime.combine(until, time.max, UTC)) if until else first


def troubled_in(failed_phase: str, retried_phase: str) -> Q:
    """An attempt that a cancel cut short did not fail."""
    attempts, wanted = Attempt.objects.filter(run=OuterRef("id")), Q()
    if failed_phase:
        failed = attempts.filter(phase=failed_phase, status=PhaseStatus.FAILED)
        cut_short = Q(run__state=RunState.CANCELLED, completed_at__gte=F("run__completed_at"))
        wanted &= Q(Exists(failed.exclude(cut_short)))
    if retried_phase:
        again = attempts.filter(phase=retried_phase, number__gt=1)
        wanted &= Q(Exists(again.exclude(status__in=(PhaseStatus.PENDING, PhaseStatus.SKIPPED))))
    return wanted
