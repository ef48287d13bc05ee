"""Storing a report of usage with its cost, which later changes of price leave as it is."""

from decimal import Decimal

from cliq.core.pricing import Prices, list_cost_of, own_price
from cliq.protocol import reports
from cliq.protocol.reports import USAGE_COUNTS
from hub.spending.actions import add_spend
from runs.costs.queries import own_prices
from runs.costs.usage import Totals, counted
from runs.history.models import ModelUsage, Run, Usage


def store_usage(run: Run, phase: str, attempt: int, report: reports.Telemetry) -> None:
    """It replaces what was reported of that attempt. The run is locked."""
    prices = own_prices(run.org_id) if report.models else {}
    shares = [priced(share, prices) for share in report.models]
    fields = report.model_dump(include=set(Usage.TOTALS)) | {
        "known_cost_usd": sum(share.known_cost_usd for share in shares),
        "is_priced": all(share.is_priced for share in shares) and _is_all_shared(report),
    }
    before = _known_cost_of(run)
    usage, is_new = run.usage.update_or_create(phase=phase, attempt=attempt, defaults=fields)
    if not is_new:
        usage.by_model.all().delete()
    named = (share for share in shares if share.model)
    ModelUsage.objects.bulk_create(ModelUsage.summed(named, usage=usage))
    added = _known_cost_of(run) - before
    if run.realm_id and (added or not usage.is_priced):
        add_spend(run.realm_id, added, is_priced=usage.is_priced)


def _known_cost_of(run: Run) -> Decimal:
    return Totals(run.id, counted(run.usage.all())).known_cost_usd


def priced(share: reports.ModelUsage, prices: Prices) -> reports.ModelUsage:
    """The daemon priced each call, but a run that began on its machine has no org's prices."""
    if share.is_self_priced:
        return share
    counts = share.model_dump(include=set(USAGE_COUNTS))
    cost = None
    if price := own_price(share.model, prices):
        cost = price.cost_of(counts)
    elif not (share.is_priced or share.known_cost_usd):
        cost = list_cost_of(share.model, counts)
    known = {} if cost is None else {"known_cost_usd": cost, "is_priced": True}
    return share.model_copy(update=known)


def _is_all_shared(report: reports.Telemetry) -> bool:
    """Whether its models account for its totals. The first release's daemon names none."""
    return all(
        sum(getattr(share, count) for share in report.models)
        >= (getattr(report, f"total_{count}") or 0)
        for count in ("tokens_in", "tokens_out", "llm_calls")
    )
