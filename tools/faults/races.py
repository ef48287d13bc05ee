"""Steering, reporting on and deleting the same runs, all at the same moment."""

import random
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from tools.faults import samples
from tools.faults.site import Caller, RefusedError, Site
from tools.faults.stand_in import Held, StandIn

Move = Callable[[], object]
_THREADS = 12


def race(site: Site, *, rounds: int) -> None:
    """A loser may be refused, or told to try again. Every deletion must go through."""
    with site.serving() as owner:
        for number in range(rounds):
            _round(owner, f"race-{number}")
    site.tally.count("rounds", rounds)
    site.tally.count("deadlocks", site.hub.log.count("deadlock detected"))


def _round(owner: Caller, slug: str) -> None:
    org = {"org_id": owner.data("orgs/create", slug=slug)["id"]}
    realm = {"realm_id": owner.data("realms/create", slug="r", name="R", **org)["realm"]["id"]}
    owner.data("teams/publish", files=samples.team("job"), **org)
    fleet = owner.for_daemons(realm["realm_id"])
    daemons = [StandIn(fleet, capacity=3) for _ in range(2)]
    enqueue = partial(owner.data, "runs/enqueue", team="job", **org, **realm)
    runs = {enqueue(daemon_id=daemon.id)["run_id"]: daemon for daemon in daemons * 2}
    held = {run.id: run for daemon in daemons for run in daemon.poll()}

    def poll(daemon: StandIn) -> None:
        held.update({run.id: run for run in daemon.poll()})

    def on_a_run() -> None:
        random.choice(_moves(owner, held[random.choice(list(runs))]))()

    moves: list[Move] = [enqueue, *[on_a_run] * 12]
    for daemon in daemons:
        own = {"daemon_id": daemon.id}
        moves += [
            partial(poll, daemon),
            partial(fleet.data, "daemons/heartbeat", run_ids=[], **own),
            partial(fleet.data, "daemons/deregister", **own),
        ]
    deletions = [
        partial(owner.data, "daemons/remove", daemon_id=daemons[0].id, **org),
        partial(owner.data, "realms/delete", **realm),
    ]
    last = partial(owner.data, "orgs/delete", confirm=slug, **org)
    _amid(moves, [*deletions[: random.randint(0, 2)], last])


def _moves(owner: Caller, run: Held) -> list[Move]:
    def review() -> None:
        opened = run.report("reviews/create", phase="work", payload={})
        run.report(
            "runs/report_activity", events=[{"event_type": "phase.waiting", "created_at": 0}]
        )
        owner.data("reviews/verdict", review_id=opened["review_id"], action="PASS")

    def nest() -> None:
        inner = Held(run.daemon, str(uuid.uuid4()), run.lease_id)
        inner.report("runs/create", parent_run_id=run.id, parent_phase="work")
        inner.report("runs/complete", state="completed")

    return [
        review,
        nest,
        run.upload,
        partial(run.report, "runs/create"),
        partial(run.report, "runs/append_logs", chunk="A line."),
        partial(run.report, "runs/update_status", phases=[{"phase": "work", "status": "running"}]),
        partial(run.report, "runs/complete", state="failed"),
        partial(owner.data, "runs/cancel", run_id=run.id),
        partial(owner.data, "runs/resume", run_id=run.id),
        partial(owner.data, "runs/supply_inputs", run_id=run.id, inputs={"a": "b"}),
        partial(owner.data, "runs/get_by_id", run_id=run.id),
    ]


def _amid(moves: list[Move], deletions: list[partial[object]]) -> None:
    over = threading.Event()

    def play() -> None:
        while not over.is_set():
            with suppress(RefusedError):
                random.choice(moves)()

    with ThreadPoolExecutor(_THREADS) as pool:
        players = [pool.submit(play) for _ in range(_THREADS)]
        try:
            for delete in deletions:
                time.sleep(random.uniform(0.3, 1))
                delete()
        finally:
            over.set()
    for player in players:
        player.result()
