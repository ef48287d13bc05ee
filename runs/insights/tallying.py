"""Bringing the tallies up to date with the runs that have changed.

A report only sets `needs_tally` on its own run, so reports never wait for one another here. The
tallies are written afterwards, in batches: by a periodic job, and by whoever is about to read them.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import orjson
from django.db import connection, transaction
from django.db.models import QuerySet

from hub.common.bulk import insert_rows
from hub.orgs.models import Org, Realm
from runs.history.models import Run
from runs.insights.facts import Facts, facts_of
from runs.insights.models import Contribution, Tally
from runs.insights.periods import SPANS
from runs.insights.spread import Spread

BATCH = 250
_TURN_SECONDS = 4
_PAUSE_SECONDS = 0.1  # the longest that a writer sleeps before it tries SQLite's lock again

Place = tuple[str, int, int, str, str, str]  # as `Tally.PLACE`


@dataclass
class Change:
    counts: Counter[str] = field(default_factory=Counter)
    added: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)


def catch_up(org_id: UUID, seconds: float) -> bool:
    """Whether that was time enough. Only an upgrade or a large deletion leaves so much to do."""
    deadline = time.monotonic() + seconds
    if not (_changed().filter(org=org_id).exists() or _deleted().filter(org=org_id).exists()):
        return True
    while tally_batch(org_id):
        if time.monotonic() > deadline:
            return False
        time.sleep(_PAUSE_SECONDS)
    return True


def catch_up_everywhere() -> None:
    behind = {
        org_id
        for rows in (_changed(), _deleted())
        for org_id in rows.values_list("org", flat=True).distinct()
    }
    for org_id in behind:
        catch_up(org_id, _TURN_SECONDS / len(behind))


def retally_realm(instance: Realm, **signal: Any) -> None:
    """Before it is deleted, since its runs are then in none."""
    instance.runs.filter(root=None).update(needs_tally=True)


@transaction.atomic
def tally_batch(org_id: UUID, size: int = BATCH) -> bool:
    """Whether there may be more. A run that is reporting at this moment is left for next time."""
    Org(id=org_id).lock()
    changed = _changed().filter(org=org_id).order_by("-created_at")
    locked = changed.select_for_update(no_key=True, skip_locked=True)
    run_ids = list(locked.values_list("id", flat=True)[:size])
    facts = facts_of(run_ids)
    new = {run_id: orjson.dumps(each).decode() for run_id, each in facts.items()}
    columns = ("id", "run", "facts_json")
    deleted = list(_deleted().filter(org=org_id).values_list(*columns)[:size])
    earlier = Contribution.objects.filter(run__in=run_ids).values_list(*columns)

    changes = defaultdict[Place, Change](Change)
    outdated = []
    for row_id, run_id, text in (*deleted, *earlier):
        if new.get(run_id) == text:
            del new[run_id]
        else:
            outdated.append(row_id)
            _note(changes, orjson.loads(text), sign=-1)
    for run_id in new:
        _note(changes, facts[run_id], sign=1)

    for span in SPANS:
        _apply(org_id, span, _widened(changes, span))
    Contribution.objects.filter(id__in=outdated).delete()
    as_stored = Run._meta.pk.get_db_prep_value
    rows = ((as_stored(run_id, connection), text) for run_id, text in new.items())
    insert_rows(Contribution, ("run", "facts_json"), rows, org=org_id)
    Run.objects.filter(id__in=run_ids).update(needs_tally=False)
    return size in (len(run_ids), len(deleted))


def _changed() -> QuerySet[Run]:
    return Run.objects.filter(needs_tally=True, root=None)


def _deleted() -> QuerySet[Contribution]:
    return Contribution.objects.filter(run=None)


def _note(changes: defaultdict[Place, Change], facts: Facts, sign: int) -> None:
    for part in facts["parts"]:
        counts = {name: sign * count for name, count in part["counts"].items()}
        for kind, key, detail in part["of"]:
            change = changes[kind, 1, facts["day"], key, detail, facts["realm"]]
            change.counts.update(counts)
            (change.added if sign > 0 else change.removed).extend(part["times"])


def _widened(by_day: dict[Place, Change], span: int) -> dict[Place, Change]:
    if span == 1:
        return by_day
    changes = defaultdict[Place, Change](Change)
    for (kind, _, day, key, detail, realm), daily in by_day.items():
        change = changes[kind, span, day - day % span, key, detail, realm]
        change.counts.update(daily.counts)
        change.added += daily.added
        change.removed += daily.removed
    return changes


def _apply(org_id: UUID, span: int, changes: dict[Place, Change]) -> None:
    """Rows are replaced, since one delete and one insert are far quicker than an update each."""
    if not changes:
        return
    kinds, _, days, keys, _, _ = map(set, zip(*changes, strict=True))
    near = Tally.objects.filter(
        org=org_id, kind__in=kinds, span=span, first_day__in=days, key__in=keys
    )
    columns = (*Tally.PLACE, *Tally.COUNTS, "histogram", "exact_times")
    width = len(Tally.PLACE)
    stored = {
        row[:width]: row[width:]
        for row in near.values_list(*columns, "id")
        if row[:width] in changes
    }
    Tally.objects.filter(id__in=[row[-1] for row in stored.values()]).delete()
    insert_rows(Tally, columns, _changed_rows(stored, changes), org=org_id)


def _changed_rows(stored: dict[Place, Any], changes: dict[Place, Change]) -> Iterator[Any]:
    for place, change in changes.items():
        counts, spread = [change.counts.get(name, 0) for name in Tally.COUNTS], Spread()
        if place in stored:
            *before, histogram, exact, _ = stored[place]
            counts = [old + more for old, more in zip(before, counts, strict=True)]
            spread.merge(histogram, exact)
        if change.added or change.removed:
            spread.change(change.added, change.removed)
        if any(counts):
            yield (*place, *counts, *spread.stored())
