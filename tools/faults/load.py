"""Mixed load that retries every request, and keeps a ledger of what was acknowledged."""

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

_STAND_INS = 4
_BACKLOG = 4  # unfinished runs in a realm, past which no more are queued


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
    with (
        owner.daemon("cliqd", real_realm, capacity=4),
        repeating(*(partial(_work, stand_in) for stand_in in stand_ins)),
    ):
        with repeating(
            partial(_register, ledger),
            partial(_publish, ledger),
            partial(_enqueue, owner, site.realm_id, ledger.stand_in_runs),
            partial(_enqueue, owner, real_realm, ledger.real_runs),
        ):
            yield
        wait_until(lambda: not unfinished(owner))
    ledger.compare()


def wait_until(
    condition: Callable[[], object], *, pause: float = 0.5, patience: float = PATIENCE
) -> bool:
    """Whether it came true. It is left to the checks to say what is stuck."""
    deadline = time.monotonic() + patience
    while not (is_met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(pause)
    return is_met


@contextmanager
def repeating(*steps: Callable[[int], None], pause: float = 0.3) -> Iterator[None]:
    stopping = threading.Event()

    def repeat(step: Callable[[int], None]) -> None:
        for number in count():
            step(number)
            if stopping.wait(pause):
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
    if unfinished(owner, realm_id=realm_id) < _BACKLOG:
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


def unfinished(owner: Caller, **among: str) -> int:
    states = ("queued", "running", "awaiting_input")
    return sum(owner.data("runs/get", state=state, limit=1, **among)["total"] for state in states)
