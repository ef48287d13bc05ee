"""Deleting runs once they are older than the operator wants to keep them."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from runs.history.models import FrozenPlan, Run

_BATCH = 20  # few enough that other writers are not kept waiting


def forget_old_runs() -> None:
    if not settings.RUN_RETENTION_DAYS:
        return
    cutoff = timezone.now() - timedelta(days=settings.RUN_RETENTION_DAYS)
    old = Run.objects.filter(root=None, completed_at__lt=cutoff)
    ids = list(old.values_list("id", flat=True))
    for start in range(0, len(ids), _BATCH):
        with transaction.atomic():
            # Locked and looked at again, since one may have been resumed meanwhile.
            batch = old.filter(id__in=ids[start : start + _BATCH]).select_for_update()
            Run.objects.filter(id__in=list(batch.values_list("id", flat=True))).delete()
    FrozenPlan.objects.filter(runs=None, used_at__lt=cutoff).only("id").delete()
