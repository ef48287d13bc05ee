"""The reply of `insights/get` as tables."""

from datetime import timedelta
from typing import Any

from cliq.cli.remote import Remote
from cliq.core.pricing import cost_text
from cliq.terminal import output

_HEADERS = ("RUNS", "SUCCESS", "MEDIAN", "P95", "TOKENS", "COST")


def show(
    question: dict[str, Any], realm: str | None, org_slug: str | None, *, as_json: bool
) -> None:
    remote = Remote.connect(org_slug)
    realm_id = remote.realm_id(realm or None)
    found = remote.call("insights/get", **question, realm_id=realm_id)
    if not found["is_complete"]:
        output.warn("The Hub is still counting runs, so these figures are not final.")
    days = f"{found['since']} to {found['until']} (UTC)"
    if as_json:
        output.show_json(found)
    elif found["totals"]["runs"]:
        output.say((days, "bold"))
        _show_tables(found)
    else:
        output.say(f"No runs from {days}.")


def _show_tables(found: dict[str, Any]) -> None:
    totals = found["totals"]
    rows = [(f"{g['label']} {g['detail'] or ''}", *_cells(g)) for g in found["groups"]]
    output.say()
    output.show_table([*rows, ("In all", *_cells(totals))], (found["group_by"].upper(), *_HEADERS))
    if totals["queued_ms"] or totals["waiting_ms"]:
        queued, waiting = (
            _time(totals[ms] / totals["timed"]) for ms in ("queued_ms", "waiting_ms")
        )
        output.say()
        output.say(f"On average, a run was queued for {queued} and waited {waiting} for people.")
    if phases := found["phases"]:
        counts = ("failed", "retried", "runs")
        output.say()
        output.show_table(
            ((each["team"], each["phase"], *(f"{each[n]:,}" for n in counts)) for each in phases),
            ("TEAM", "PHASE", "FAILED IN", "RAN AGAIN IN", "RAN IN"),
        )


def _cells(figures: dict[str, Any]) -> tuple[str, ...]:
    rate = figures["success_rate"]
    return (
        f"{figures['runs']:,}",
        "" if rate is None else f"{rate:.1%}",
        _time(figures["median_ms"]),
        _time(figures["p95_ms"]),
        f"{figures['tokens_in'] + figures['tokens_out']:,}",
        cost_text(figures["cost_usd"], figures["known_cost_usd"]),
    )


def _time(milliseconds: float | None) -> str:
    return "" if milliseconds is None else str(timedelta(seconds=round(milliseconds / 1000)))
