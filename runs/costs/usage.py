"""Adding up what a run has used, with the runs that are nested in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from uuid import UUID

from django.db.models import Max, Prefetch

from runs.costs.nested import nested_usage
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
        return ModelUsage.summed(share for row in self.rows for share in row.shares)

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
    return Totals(run.id, [*counted(_rows_of(run)), *nested_usage(run).rows])


def usage_of(run: Run) -> RunUsage:
    own, nested = _rows_of(run), nested_usage(run)
    attempts = {(row.phase, row.attempt): [row] for row in own if row.phase}
    last = dict(run.attempts.values_list("phase").annotate(Max("number"))) if nested.rows else {}
    for row in nested.rows:
        attempts.setdefault((row.phase, last.get(row.phase, 1)), []).append(row)
    # A report for the whole run need not name the models.
    shares = [share for row in counted(row for row in own if row.shares) for share in row.shares]
    return RunUsage(
        run=Totals(run.id, [*counted(own), *nested.rows]),
        phases=[Totals(run.id, rows, *key) for key, rows in attempts.items()],
        models=ModelUsage.summed([*shares, *nested.shares]),
    )


def counted(rows: Iterable[Usage]) -> list[Usage]:
    """Of one run's rows, the one for the whole run if it was reported, or else its attempts'."""
    rows = list(rows)
    return [row for row in rows if not row.phase] or rows


def _rows_of(run: Run) -> list[Usage]:
    by_model = Prefetch("by_model", to_attr="shares")
    return list(run.usage.order_by("id").prefetch_related(by_model))  # type: ignore[no-redef]
