"""What the runs nested in a run have used. A map has a thousand, so the database adds them up."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Count, FloatField, Min, Q, QuerySet, Sum
from django.db.models.functions import Cast

from cliq.core.pricing import COST_PLACES
from cliq.protocol.reports import USAGE_COUNTS
from runs.history.models import ModelUsage, Run, Usage

Origin = tuple[UUID, str]  # a run, and the phase of it that started others


@dataclass
class NestedUsage:
    # Each is an unsaved sum, under the outer run's phase that led to what it adds up.
    rows: list[Usage] = field(default_factory=list)
    shares: list[ModelUsage] = field(default_factory=list)


def nested_usage(run: Run) -> NestedUsage:
    """A run counts by its row for the whole if it has one, and otherwise by its attempts' rows."""
    found, root_id = NestedUsage(), run.root_id or run.id
    if not run.children.exists():
        return found
    rows = Usage.objects.filter(run__root=root_id)
    wholes = rows.filter(phase="")
    counted = rows.filter(Q(phase="") | ~Q(run__in=wholes.values("run")))
    sums: dict[Origin, Usage] = {}
    for origin, totals in _summed(counted, ("run__parent", "run__parent_phase"), Usage.TOTALS):
        sums[origin] = Usage(**totals)
        sums[origin].shares = []
    if not sums:
        return found
    phases = _phases_leading_to(sums, run)
    for origin, phase in phases.items():
        sums[origin].phase = phase
        found.rows.append(sums[origin])

    # A row for the whole need not name the models. Its attempts' shares then count only as models.
    is_whole, named = Q(usage__phase=""), wholes.filter(by_model__isnull=False)
    shares = ModelUsage.objects.filter(
        is_whole | ~Q(usage__run__in=named.values("run")), usage__run__root=root_id
    ).annotate(is_counted=is_whole | ~Q(usage__run__in=wholes.values("run")))
    by = ("usage__run__parent", "usage__run__parent_phase", "model", "is_counted")
    for (parent, phase, model, is_counted), totals in _summed(shares, by, USAGE_COUNTS):
        if (parent, phase) in phases:
            found.shares.append(share := ModelUsage(model=model, **totals))
            sums[parent, phase].shares += [share] if is_counted else []
    return found


def _summed(
    rows: QuerySet[Any], by: Collection[str], counts: Collection[str]
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each group, and the fields of a row that stands for all of its rows."""
    # As floats, which are exact for any true count, and which no absurd report can overflow.
    sums = {f"all_{name}": Sum(Cast(name, FloatField())) for name in counts}
    groups = rows.values(*by).annotate(
        cost=Sum("known_cost_usd"), unpriced=Count("id", filter=Q(is_priced=False)), **sums
    )
    for group in groups.annotate(first=Min("id")).order_by("first"):
        added = {name: group[f"all_{name}"] for name in counts}
        totals = {name: int(count) for name, count in added.items() if count is not None}
        cost = round(group["cost"], COST_PLACES)
        fields = {**totals, "known_cost_usd": cost, "is_priced": not group["unpriced"]}
        yield tuple(group[name] for name in by), fields


def _phases_leading_to(origins: Collection[Origin], run: Run) -> dict[Origin, str]:
    """Those origins that are the run's or below it, each with the run's own phase above it."""
    children = defaultdict(list)
    if any(parent != run.id for parent, _ in origins):
        family = Run.objects.filter(root=run.root_id or run.id)
        parents = family.filter(id__in=family.values("parent"))
        for child, parent, phase in parents.values_list("id", "parent", "parent_phase"):
            children[parent].append((child, phase))
    below = children[run.id]
    for nested, phase in below:  # it grows as it goes
        below.extend((child, phase) for child, _ in children[nested])
    above = dict(below)
    return {
        (parent, phase): above.get(parent, phase)
        for parent, phase in origins
        if parent == run.id or parent in above
    }
