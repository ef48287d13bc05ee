"""Checking a run, and handing runs to thousands of parked daemons."""

import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial

import psycopg

from cliq.core.builtins import builtin_manifests
from cliq.protocol.features import Feature
from tools.bench.fleet import Fleet
from tools.bench.rig import Rig, median_ms, memory_mb, process_tree, processor_seconds, total
from tools.bench.samples import chain

FLEETS = (1_000, 5_000)
_VISITS = 4
_INVENTORY = {
    "agents": [
        {"name": spec.name, "version": spec.version}
        for checked in builtin_manifests().values()
        if (spec := checked.spec)
    ]
}


def measure_check(rig: Rig) -> Iterator[str]:
    rig.daemon_session().data("daemons/register", inventory=_INVENTORY)
    times = []
    for phases in (20, 200):
        team = f"chain-{phases}"
        rig.owner.data("teams/publish", files=chain(team, phases))
        assert rig.owner.data("runs/check", team=team)["dispatchable"]
        times.append(median_ms(partial(rig.owner.data, "runs/check", team=team)))
        queries = rig.inside("check_queries", rig.owner.token, team)
        yield f"{phases} phases: {times[-1]:.0f} ms, {queries} queries"
    yield f"{times[1] / times[0]:.1f}x"


def measure_poll(rig: Rig, fleets: Sequence[int] = FLEETS, runs: int = 100) -> Iterator[str]:
    """Each fleet comes and goes several times, since a machine's speed drifts."""
    rig.owner.data("teams/publish", files=chain("one", 1))
    session = rig.daemon_session()
    session.data("daemons/register", daemon_id="d0", inventory=_INVENTORY, features=list(Feature))

    def reads() -> float:
        return rig.rate("agents/get_details", name="jira")

    reads()  # to warm up
    yield f"alone: {_footprint(rig)}"
    for size in fleets:
        rig.inside("daemons", size)
        alone, parked = [reads()], []
        for visit in range(1, _VISITS + 1):
            with Fleet(rig.hub.port, session.token, size) as fleet:
                _await_calm(rig)
                parked += [reads(), reads()]
                if visit == _VISITS:
                    yield f"{size:,} daemons: {_footprint(rig)}"
                    with fleet.beating():
                        beating = reads()
                    delays = [_delivery_ms(rig, fleet) for _ in range(runs)]
            _await_calm(rig)
            alone.append(reads())
        without, beside = statistics.mean(alone), statistics.mean(parked)
        yield f"  reads a second: {without:.0f} alone, {beside:.0f} beside; {beside / without:.0%}"
        yield f"  beside heartbeats too: {beating:.0f}; {beating / without:.0%}"
        yield f"  enqueue to delivery: {_spread(delays)}"


def measure_delivery(rig: Rig, size: int = FLEETS[0], runs: int = 100) -> Iterator[str]:
    """In turns with another release's Hub, if there is one. Each has a fleet of its own."""
    with ExitStack() as stack:
        rigs = {"this Hub": rig}
        if rig.against:
            other = Rig.assemble(rig.postgres is None, rig.seconds, checkout=rig.against)
            rigs["the other"] = stack.enter_context(other)
        tokens = {name: _pair(each, size) for name, each in rigs.items()}
        fleets = {
            name: stack.enter_context(Fleet(each.hub.port, tokens[name], size))
            for name, each in rigs.items()
        }
        for each in rigs.values():
            _await_calm(each)
        turns = [[_delivery_ms(rigs[name], fleets[name]) for name in rigs] for _ in range(runs)]
    for name, delays in zip(rigs, zip(*turns, strict=True), strict=True):
        yield f"{name}: {_spread(delays)}"


def _pair(rig: Rig, size: int) -> str:
    """Through the API, which every release has. Gives the daemons' token."""
    rig.owner.data("teams/publish", files=chain("one", 1))
    built_in = rig.owner.data("agents/get", latest_only=True, include_manifest=False)
    inventory = {"agents": [{key: each[key] for key in ("name", "version")} for each in built_in]}
    session = rig.daemon_session()
    for number in range(size):
        session.data(
            "daemons/register", daemon_id=f"d{number}", inventory=inventory, features=list(Feature)
        )
    return session.token


def _spread(delays: Sequence[float]) -> str:
    p95 = statistics.quantiles(delays, n=20)[-1]
    return f"median {statistics.median(delays):.0f} ms, p95 {p95:.0f} ms"


def _delivery_ms(rig: Rig, fleet: Fleet) -> float:
    began = time.perf_counter()
    run_id = rig.owner.data("runs/enqueue", team="one")["run_id"]
    return (fleet.arrival_of(run_id) - began) * 1000


def _await_calm(rig: Rig, most_seconds: int = 20) -> None:
    """Until the Hub has taken in, or let go of, a whole fleet's polls."""
    for _ in range(most_seconds):
        before = processor_seconds(rig.pid)
        time.sleep(1)
        if processor_seconds(rig.pid) - before < 0.6:
            return


def _footprint(rig: Rig) -> str:
    before = processor_seconds(rig.pid)
    time.sleep(rig.seconds)
    cores = (processor_seconds(rig.pid) - before) / rig.seconds
    threads = total(process_tree(rig.pid), "status", "Threads")
    said = f"{cores:.2f} cores, {memory_mb(rig.pid):.0f} MB, {threads} threads"
    if rig.postgres is None:
        return said
    with psycopg.connect(rig.postgres.url) as database:
        others = "FROM pg_stat_activity WHERE datname = 'postgres' AND pid <> pg_backend_pid()"
        [(connections,)] = database.execute(f"SELECT count(*) {others}")
    return f"{said}, {connections} database connections"
