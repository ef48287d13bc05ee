"""How the pages slow down when there is ten times as much."""

from collections.abc import Iterator

from tools.bench.reports import started_run
from tools.bench.rig import Rig, median_ms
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
