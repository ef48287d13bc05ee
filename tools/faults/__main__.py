"""Put a throwaway Hub on loopback through faults, and print what was counted."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tools.faults import (
    crashes,
    daemons,
    fuzzing,
    hub_disk,
    hubs,
    limits,
    outages,
    races,
    stalls,
    writers,
)
from tools.faults.site import Site
from tools.services import Postgres

DATABASES = ("sqlite", "postgresql")
TRIALS = (
    "kills",
    "two-hubs",
    "outages",
    "writers",
    "races",
    "limits",
    "stalls",
    "hub-disk",
    "oversize",
    "copied-home",
    "daemon-disk",
    "fuzz",
)


def main() -> int:
    options = _options()
    trials: dict[str, Callable[[Site], None]] = {
        "kills": lambda site: crashes.kill(site, times=options.kills, minutes=options.minutes),
        "two-hubs": lambda site: hubs.stop_one(site, seconds=options.seconds),
        "outages": lambda site: outages.stop_services(site, seconds=options.outage),
        "writers": lambda site: writers.write_at_once(site, rounds=options.rounds),
        "races": lambda site: races.race(site, rounds=options.rounds),
        "limits": limits.exceed,
        "stalls": stalls.stall,
        "hub-disk": hub_disk.fill,
        "oversize": daemons.oversize,
        "copied-home": lambda site: daemons.copy_home(site, runs=options.rounds),
        "daemon-disk": daemons.fill_disk,
        "fuzz": lambda site: fuzzing.fuzz(site, options.routes, options.examples, options.seed),
    }
    faults = 0
    for trial in options.only or TRIALS:
        for database in [options.database] if options.database else DATABASES:
            if database == "sqlite" and trial in ("two-hubs", "outages"):
                continue
            print(f"\n{trial}, on {database}", flush=True)
            started = time.monotonic()
            with _site(database) as site:
                trials[trial](site)
            print(site.tally, f"  in {time.monotonic() - started:.0f} s", sep="\n", flush=True)
            faults += len(site.tally.faults)
    print(f"\nFaults: {faults}")
    return bool(faults)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.faults", description=__doc__)
    parser.add_argument("--only", action="append", choices=TRIALS, help="may be repeated")
    parser.add_argument("--database", choices=DATABASES, help="by default, both")
    parser.add_argument("--kills", type=int, default=100, help="of the Hub and daemons together")
    parser.add_argument("--minutes", type=float, default=60, help="after which the kills end")
    parser.add_argument("--seconds", type=float, default=20, help="of each stage of two-hubs")
    parser.add_argument("--outage", type=float, default=100, help="seconds without PostgreSQL")
    parser.add_argument("--rounds", type=int, default=20, help="of writers, races and copied-home")
    parser.add_argument("--examples", type=int, default=50, help="fuzzed, for each operation")
    parser.add_argument("--routes", default="", help="a regular expression for those to fuzz")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


@contextmanager
def _site(database: str) -> Iterator[Site]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cliq-faults-")))
        postgres = stack.enter_context(Postgres(fsync=True)) if database == "postgresql" else None
        yield Site(folder, postgres.url if postgres else "", postgres)


if __name__ == "__main__":
    sys.exit(main())
