"""What a phase and an item of a map cost, when the engine runs them as the daemon does."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from cliq.core.builtins import builtin_manifests
from cliq.core.teams import Bundle, Lookup, Source, check_run
from cliq.engine import Journal, Run, RunRecord, RunSettings
from cliq.protocol.plan import write_plan
from cliq.protocol.states import RunState
from tools.bench.workloads import (
    CHAIN_LENGTH,
    ITEM,
    MAPS,
    WORKLOADS,
    Workload,
    chains,
    python_chain,
)
from tools.local_hub import ROOT

ROUNDS = 5

# This module has had these three names since the first release, so any checkout can run it.
_ONE_RUN = """
import asyncio, os, sys
from tools.bench.engine import Bundle, Source, seconds_for
source = Source.draft(Bundle.from_files({"team.yml": sys.stdin.read()}))
print(asyncio.run(seconds_for(source, os.environ["CLIQ_HOME"])))
"""


async def seconds_for(source: Source, folder: str) -> float:
    """With the journal, the log and the outbox written, and each command a process of its own."""
    specs = [checked.spec for checked in builtin_manifests().values() if checked.spec]
    item = Source.draft(Bundle.from_files({"team.yml": ITEM}), "acme")
    plan = check_run(source, Lookup.of(specs, [item]), {}).plan
    assert plan is not None
    record = RunRecord(daemon_id="bench", origin="hub", plan=write_plan(plan), workspace=folder)
    with closing(Journal.open()) as journal:
        began = time.perf_counter()
        run = Run(journal, record, RunSettings())
        run.begin()
        ending = await run.drive()
        if ending.state != RunState.COMPLETED:
            raise SystemExit(ending.error)
        return time.perf_counter() - began


def measure(
    workloads: Iterable[Workload], rounds: int = ROUNDS, against: Path | None = None
) -> Iterator[str]:
    for workload in workloads:
        ours, theirs = [], []
        for _ in range(rounds):
            ours.append(_seconds_in(ROOT, sys.executable, workload))
            if against and workload not in MAPS.values():  # the first release has no maps
                theirs.append(_seconds_in(against, str(against / ".venv/bin/python"), workload))
        each = workload.each_ms(ours)
        line = f"{workload.title}: {each:.1f} ms each"
        if theirs:
            other = workload.each_ms(theirs)
            line += f", against {other:.1f} ms, a ratio of {each / other:.2f}"
        yield line


def _seconds_in(checkout: Path, python: str, workload: Workload) -> float:
    """In a new process, so whatever the engine sets up once is counted too."""
    with tempfile.TemporaryDirectory(prefix="cliq-bench-") as folder:
        for name, text in workload.home.items():
            (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        # Without bytecode, an agent's start would be mostly the compiling of the SDK.
        env = os.environ | {"CLIQ_HOME": folder, "PYTHONDONTWRITEBYTECODE": ""}
        said = subprocess.check_output(
            [python, "-c", _ONE_RUN], input=workload.manifest, cwd=checkout, env=env, text=True
        )
    return float(said)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"of python, {', '.join(WORKLOADS)}; by default the chains"
    )
    parser.add_argument("--phases", type=int, default=CHAIN_LENGTH, help="of each chain")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--against", type=Path, help="an installed checkout to take turns with")
    options = parser.parse_args()
    known = chains(options.phases) | MAPS | {"python": python_chain(options.phases)}
    if unknown := set(options.names) - known.keys():
        parser.error(f"there is no workload {unknown.pop()}")
    against = options.against and options.against.absolute()
    for line in measure(
        [known[name] for name in options.names or chains()], options.rounds, against
    ):
        print(line, flush=True)


if __name__ == "__main__":
    main()
