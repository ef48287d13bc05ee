"""Adding up what a run has used, with the runs that are nested in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from uuid import UUID

from django.db.models import Max, Q

from runs.history.models import ModelUsage, Run, Usage


@dataclass(frozen=True)
class Totals:
    """Of some rows, none of which counts another. A count that none of them knows is None."""

    run_id: UUID
    rows: list[Usage]
    phase: str = ""
    attempt: int = 0

    @property
    def own(self) -> "Totals":
        """Without the nested runs."""
        return replace(self, rows=[row for row in self.rows if row.run_id == self.run_id])

    @property
    def total_tokens_in(self) -> int | None:
        return self._sum("total_tokens_in")

    @property
    def total_tokens_out(self) -> int | None:
        return self._sum("total_tokens_out")

    @property
    def total_llm_calls(self) -> int | None:
        return self._sum("total_llm_calls")

    @property
    def total_duration_ms(self) -> int | None:
        return self._sum("total_duration_ms")

    @property
    def total_tokens(self) -> int:
        return (self.total_tokens_in or 0) + (self.total_tokens_out or 0)

    @property
    def known_cost_usd(self) -> Decimal:
        return sum((row.known_cost_usd for row in self.rows), Decimal(0))

    @property
    def is_priced(self) -> bool:
        return all(row.is_priced for row in self.rows)

    @property
    def cost_usd(self) -> Decimal | None:
        return self.known_cost_usd if self.is_priced else None

    @property
    def models(self) -> list[ModelUsage]:
        return ModelUsage.summed(share for row in self.rows for share in row.by_model.all())

    @property
    def unpriced_models(self) -> list[str]:
        return [share.model for share in self.models if not share.is_priced]

    def _sum(self, total: str) -> int | None:
        if self.phase and not self.rows:  # it only started other runs
            return 0
        known = [count for row in self.rows if (count := getattr(row, total)) is not None]
        return sum(known) if known else None


@dataclass(frozen=True)
class RunUsage:
    run: Totals  # with every attempt, and every nested run once
    phases: list[Totals]  # for each attempt. The runs that a phase started count with its last
    models: list[ModelUsage]

    def with_retries(self, phase: str, attempt: int) -> Totals | None:
        """All of a phase's attempts, if this is the last of several."""
        attempts = [each for each in self.phases if each.phase == phase]
        if len(attempts) < 2 or attempt != max(each.attempt for each in attempts):
            return None
        return Totals(self.run.run_id, [row for each in attempts for row in each.rows])


def totals_of(run: Run) -> Totals:
    """All that a run has used so far."""
    return usage_of(run).run


def usage_of(run: Run) -> RunUsage:
    origins = _phases_of_nested_runs(run)
    of = Q(run=run)
    if origins:  # a subquery, since a map can have more items than a query has parameters
        of |= Q(run__in=Run.objects.filter(root=run.root_id or run.id))
    by_run: dict[UUID, list[Usage]] = defaultdict(list)
    for row in Usage.objects.filter(of).order_by("id").prefetch_related("by_model"):
        if row.run_id == run.id or row.run_id in origins:
            by_run[row.run_id].append(row)

    attempts = {(row.phase, row.attempt): [row] for row in by_run[run.id] if row.phase}
    numbered = run.attempts.values_list("phase").annotate(Max("number"))
    last = dict(numbered) if origins else {}
    for nested, phase in origins.items():
        if rows := counted(by_run[nested]):
            attempts.setdefault((phase, last.get(phase, 1)), []).extend(rows)
    return RunUsage(
        run=Totals(run.id, [*chain.from_iterable(map(counted, by_run.values()))]),
        phases=[Totals(run.id, rows, *key) for key, rows in attempts.items()],
        models=ModelUsage.summed(chain.from_iterable(map(_shares, by_run.values()))),
    )


def counted(rows: Iterable[Usage]) -> list[Usage]:
    """Of one run's rows, the one for the whole run if it was reported, or else its attempts'."""
    rows = list(rows)
    return [row for row in rows if not row.phase] or rows


def _shares(rows: list[Usage]) -> Iterator[ModelUsage]:
    """A report for the whole run need not name the models."""
    named = (row for row in rows if row.by_model.all())
    return (share for row in counted(named) for share in row.by_model.all())


def _phases_of_nested_runs(run: Run) -> dict[UUID, str]:
    """Each run at any depth below this one, with this one's phase that led to it."""
    family = Run.objects.filter(root=run.root_id or run.id)
    children = defaultdict(list)
    for child, parent, phase in family.values_list("id", "parent", "parent_phase"):
        children[parent].append((child, phase))
    found = children[run.id]
    for nested, phase in found:  # it grows as it goes
        found.extend((child, phase) for child, _ in children[nested])
    return dict(found)
