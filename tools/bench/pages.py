"""How the pages slow down when there is far more to show."""

from collections.abc import Callable, Iterator
from uuid import uuid4

from tools.bench.reports import started_run
from tools.bench.rig import Rig, median_ms, medians_ms
from tools.bench.samples import TOPICS, manifest


def measure(rig: Rig) -> Iterator[str]:
    rig.owner.data("agents/register", manifest=manifest("seed"))
    daemon, run_id = started_run(rig, phases=5)
    done = [{"phase": f"p{number}", "status": "done"} for number in range(5)]
    daemon.data("runs/update_status", run_id=run_id, tx_id="1", phases=done)
    daemon.data("runs/append_logs", run_id=run_id, tx_id="1", chunk="a line of the log\n" * 200)
    daemon.data("runs/complete", run_id=run_id, tx_id="1", state="completed")
    browser = rig.hub.sign_in("owner")
    paths = {
        "the Agents tab": "agents/",
        "search": f"agents/?q={TOPICS[7]}",
        "the Runs tab": "runs/",
        "a run page": f"runs/{run_id}/",
    }

    def times(agents: int, runs: int) -> list[float]:
        rig.inside("agents", agents)
        rig.inside("runs", runs)
        urls = (f"/orgs/acme/{path}" for path in paths.values())
        return [median_ms(lambda: browser.get(url).raise_for_status(), 60) for url in urls]  # noqa: B023

    for page, small, large in zip(paths, times(1_000, 10_000), times(10_000, 100_000), strict=True):
        yield f"{page}: {small:.0f} ms, then {large:.0f} ms; {large / small:.2f}x"


def measure_large_runs(rig: Rig) -> Iterator[str]:
    daemon, _ = started_run(rig, phases=5)
    browser = rig.hub.sign_in("owner")

    def report(route: str, run_id: str, **fields: object) -> None:
        daemon.data(f"runs/{route}", run_id=run_id, daemon_id="box", tx_id=str(uuid4()), **fields)

    def page_of(fill: Callable[[str, int], None], size: int) -> Callable[[], object]:
        report("create", run_id := str(uuid4()))
        report("update_status", run_id, phases=[{"phase": "p0", "status": "done"}])
        fill(run_id, size)
        report("complete", run_id, state="completed")
        return lambda: browser.get(f"/orgs/acme/runs/{run_id}/").raise_for_status()

    def log(run_id: str, lines: int) -> None:
        for start in range(0, lines, 5_000):
            report("append_logs", run_id, chunk="a line of the log\n" * min(lines - start, 5_000))

    def map_(run_id: str, size: int) -> None:
        started = {"event_type": "map.started", "phase": "p0", "created_at": 1_800_000_000_000}
        report("report_activity", run_id, events=[{**started, "payload_json": {"items": size}}])
        item = str(uuid4())
        report("create", item, parent_run_id=run_id, parent_phase="p0", item_index=0)
        share = {"model": "gpt-5", "tokens_in": 900, "tokens_out": 70, "llm_calls": 1}
        totals = {"total_tokens_in": 900, "total_tokens_out": 70, "models": [share]}
        report("report_telemetry", item, kind="usage", snapshot_type="phase", phase="p0", **totals)
        report("complete", item, state="completed")
        rig.inside("items", run_id, size)

    # The shortest log does not fill the page's 300 lines, so it has less to draw.
    cases = (("log lines", log, (200, 300, 100_000)), ("items", map_, (10, 1_000)))
    for what, fill, sizes in cases:
        *smalls, large = medians_ms(*(page_of(fill, size) for size in sizes))
        for few, small in zip(sizes, smalls, strict=False):
            against = f"{sizes[-1]:,}: {large:.0f} ms; {large / small:.2f}x"
            yield f"{few} {what}: {small:.0f} ms; {against}"
