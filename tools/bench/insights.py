"""How Insights slows down when the same days hold ten times as many runs."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

from tools.bench.rig import Rig, medians_ms
from tools.bench.samples import HISTORY_DAYS


def measure(rig: Rig) -> Iterator[str]:
    """A second Hub has the fewer runs, so that the two can take turns."""
    with Rig.assemble(rig.postgres is None, rig.seconds, None) as other:
        with ThreadPoolExecutor() as pool:
            few, many = pool.map(_requests, (other, rig), (10_000, 100_000))
        for name in few:
            small, large = medians_ms(few[name], many[name], times=20)
            yield f"{name}: {small:.0f} ms, and {large:.0f} ms with 100,000; {large / small:.2f}x"


def _requests(rig: Rig, runs: int) -> dict[str, Callable[[], object]]:
    """By name, to a Hub that has been given this many runs."""
    for slug in ("staging", "prod"):
        rig.owner.data("realms/create", slug=slug, name=slug)
    browser = rig.hub.sign_in("owner")
    since = str(datetime.now(UTC).date() - timedelta(days=HISTORY_DAYS))
    rig.inside("history", runs)
    counted = rig.owner.data("insights/get", since=since)["totals"]["runs"]
    if counted != runs:
        raise SystemExit(f"Insights counts {counted} of {runs} runs.")

    def page(query: str) -> object:
        return browser.get(f"/orgs/acme/insights/{query}").raise_for_status()

    requests: dict[str, Callable[[], object]] = {
        "the tab, 30 days": partial(page, ""),
        "the tab, all days": partial(page, f"?since={since}"),
    }
    for by in ("day", "team", "person", "agent"):
        ask = partial(rig.owner.data, "insights/get", since=since, group_by=by)
        requests[f"insights/get by {by}, all days"] = ask
    return requests
