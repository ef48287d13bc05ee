"""How Insights slows down when the same days hold ten times as many runs."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from tools.bench.rig import Rig, median_ms, processor_ms
from tools.bench.samples import HISTORY_DAYS


def measure(rig: Rig) -> Iterator[str]:
    for slug in ("staging", "prod"):
        rig.owner.data("realms/create", slug=slug, name=slug)
    browser = rig.hub.sign_in("owner")
    since = str(datetime.now(UTC).date() - timedelta(days=HISTORY_DAYS))

    def page(query: str) -> object:
        return browser.get(f"/orgs/acme/insights/{query}").raise_for_status()

    requests: dict[str, Callable[[], object]] = {
        "the tab, 30 days": partial(page, ""),
        "the tab, all days": partial(page, f"?since={since}"),
    }
    for by in ("day", "team", "person", "agent"):
        ask = partial(rig.owner.data, "insights/get", since=since, group_by=by)
        requests[f"insights/get by {by}, all days"] = ask

    def times(runs: int) -> list[tuple[float, float]]:
        rig.inside("history", runs)
        counted = rig.owner.data("insights/get", since=since)["totals"]["runs"]
        if counted != runs:
            raise SystemExit(f"Insights counts {counted} of {runs} runs.")
        return [(median_ms(ask, 20), processor_ms(rig.pid, ask)) for ask in requests.values()]

    for name, small, large in zip(requests, times(10_000), times(100_000), strict=True):
        took, used = (
            f"{before:.0f} ms, then {after:.0f} ms; {after / before:.2f}x"
            for before, after in zip(small, large, strict=True)
        )
        yield f"{name}: {took}. The Hub's CPU: {used}"
