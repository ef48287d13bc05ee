"""`make bench`: measures a real Hub, with two workers and auth on. Needs wrk and PostgreSQL."""

import argparse
import resource
from collections.abc import Callable, Iterator
from pathlib import Path

from tools.bench import catalog, client, dispatch, engine, insights, pages, reports, runs
from tools.bench.rig import Rig
from tools.bench.workloads import WORKLOADS

PARTS: dict[str, Callable[[Rig], Iterator[str]]] = {
    "catalog": catalog.measure,
    "pages": pages.measure,
    "large-runs": pages.measure_large_runs,
    "insights": insights.measure,
    "check": dispatch.measure_check,
    "poll": dispatch.measure_poll,
    "delivery": dispatch.measure_delivery,
    "logs": reports.measure_logs,
    "redaction": reports.measure_redaction,
    "artifact": reports.measure_artifact,
    "client": client.measure,
    "engine": lambda rig: engine.measure(WORKLOADS.values()),
    "runs": runs.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    parser.add_argument("--seconds", type=int, default=5, help="of each burst of load")
    parser.add_argument("--contextforge", type=Path, help="the environment that it is installed in")
    parser.add_argument("--against", type=Path, help="for `delivery`, another release's checkout")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    if options.sqlite and options.contextforge:
        parser.error("the comparison with ContextForge is on PostgreSQL")
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for part in options.parts or PARTS:
        print(f"\n{part}", flush=True)
        with Rig.assemble(
            options.sqlite, options.seconds, options.contextforge, options.against
        ) as rig:
            for line in PARTS[part](rig):
                print(f"  {line}", flush=True)


main()
