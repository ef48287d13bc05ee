"""Mixed load that retries every request, and keeps a ledger of what was acknowledged."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count

from tools.faults import samples
from tools.faults.ledger import REAL_LINES, Ledger
from tools.faults.site import PATIENCE, Caller, RefusedError
from tools.faults.stand_in import StandIn
from tools.local_daemon import LocalDaemon
from tools.local_hub import ROOT

_STAND_INS = 4
_BACKLOG = 8  # unfinished runs in a realm, past which no more are queued


@contextmanager
def mixed_load(owner: Caller) -> Iterator[None]:
    """At the end, the runs are left to finish and the Hub is compared with the ledger."""
    site = owner.site
    ledger = Ledger(owner, marks=site.folder / "marks")
    real_realm = owner.data("realms/create", slug="real", name="Real")["realm"]["id"]
    command = f"echo {{{{inputs.mark}}}} >> {ledger.marks}; sleep 1; seq {REAL_LINES}"
    owner.data("teams/publish", files=samples.team("job", command=command))
    fleet = owner.for_daemons(site.realm_id)
    stand_ins = [StandIn(fleet) for _ in range(_STAND_INS)]
    env = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(ROOT),
        "CLIQ_HOME": str(site.folder / "cliqd"),
        "CLIQ_DAEMON_TOKEN": owner.for_daemons(real_realm).token,
    }
    with (
        LocalDaemon(env, "--hub", site.hub.url, "--capacity", "4"),
        _repeating(*(partial(_work, stand_in) for stand_in in stand_ins)),
    ):
        with _repeating(
            partial(_register, ledger),
            partial(_publish, ledger),
            partial(_enqueue, owner, site.realm_id, ledger.stand_in_runs),
            partial(_enqueue, owner, real_realm, ledger.real_runs),
        ):
            yield
        deadline = time.monotonic() + PATIENCE
        while _unfinished(owner) and time.monotonic() < deadline:
            time.sleep(0.5)
    ledger.compare()


@contextmanager
def _repeating(*steps: Callable[[int], None]) -> Iterator[None]:
    stopping = threading.Event()

    def repeat(step: Callable[[int], None]) -> None:
        for number in count():
            step(number)
            if stopping.wait(0.1):
                return

    with ThreadPoolExecutor(len(steps)) as pool:
        futures = [pool.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            stopping.set()
    for future in futures:
        future.result()


def _register(ledger: Ledger, number: int) -> None:
    name, values = f"agent-{number}", {"region": f"region-{number}"}
    ledger.owner.data("agents/register", manifest=samples.manifest(name))
    ledger.owner.data("agents/update_settings", name=name, settings={"values": values})
    ledger.agents[name] = values["region"]


def _publish(ledger: Ledger, number: int) -> None:
    name = f"team-{number}"
    try:
        ledger.owner.data("teams/publish", files=samples.team(name))
    except RefusedError as error:
        if error.status != 409:  # which a retry gets when only the first reply was lost
            raise
    ledger.teams.append(name)


def _enqueue(owner: Caller, realm_id: str, runs: dict[str, str], number: int) -> None:
    if _unfinished(owner, realm_id=realm_id) < _BACKLOG:
        mark = f"{realm_id}-{number}"
        order = {"team": "job", "realm_id": realm_id, "inputs": {"mark": mark}, "tx_id": mark}
        runs[owner.data("runs/enqueue", **order)["run_id"]] = mark


def _work(stand_in: StandIn, number: int) -> None:
    for run in stand_in.poll(wait_ms=1000):
        try:
            run.perform()
        except RefusedError as error:
            if error.status != 410:
                raise
            stand_in.caller.site.tally.count("leases that lapsed before the run started")


def _unfinished(owner: Caller, **among: str) -> int:
    states = ("queued", "running")
    return sum(owner.data("runs/get", state=state, limit=1, **among)["total"] for state in states)
