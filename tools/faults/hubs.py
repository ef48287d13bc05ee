"""Two Hubs on one PostgreSQL, Redis and bucket, behind a balancer, while one of them stops."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from tools.faults import accounts, samples
from tools.faults.balancer import balancing
from tools.faults.load import mixed_load, repeating, unfinished, wait_until
from tools.faults.outages import celery
from tools.faults.site import Caller, Site
from tools.faults.works import working
from tools.local_hub import LocalHub
from tools.services import S3, Redis

_CONCURRENCY = 2


def stop_one(site: Site, *, seconds: float) -> None:
    """One is stopped and comes back, as in an upgrade. Then the other is killed for good."""
    keys = {name: secrets.token_hex(32) for name in ("HUB_SECRET_KEY", "HUB_ENCRYPTION_KEYS")}
    with Redis() as redis, S3() as s3, balancing() as balancer:
        env = {**redis.env, **s3.env, **keys, "HUB_URL": balancer.url}
        west = LocalHub(site.folder / "west", env={**env, "DATABASE_URL": site.database_url})
        with west, site.serving(workers=1, **env) as owner, celery(site):
            east = site.hub
            balancer.ports = [east.port, west.port]
            with working(site) as works, mixed_load(owner), _limited_team(site):
                for step in (east.stop, east.start, west.kill):
                    time.sleep(seconds)
                    step()
                time.sleep(seconds)
            accounts.compare(works)
    site.read_log(west)
    site.tally.expect("runs that crashed", site.tally.counts["resumes of crashed runs"], 0)
    for name, hub in (("east", east), ("west", west)):
        site.tally.count(f"requests to the {name} Hub", balancer.requests[hub.port])
        site.tally.count(f"hand-outs by the {name} Hub", balancer.hand_outs[hub.port])
        site.tally.expect(f"the {name} Hub gave out runs", balancer.hand_outs[hub.port] > 0, True)


@contextmanager
def _limited_team(site: Site) -> Iterator[None]:
    """Its daemons have room for eight runs, and more are queued than its `concurrency` allows."""
    session, file = site.hub.bootstrap("limited", "cy"), site.folder / "in-progress"
    owner, runs = Caller(site, session.token), []
    team = samples.team("deploy", command=f"echo 1 >> {file}; sleep 4; echo -1 >> {file}")
    owner.data(
        "teams/publish", files={"team.yml": f"concurrency: {_CONCURRENCY}\n{team['team.yml']}"}
    )

    def enqueue(number: int) -> None:
        if unfinished(owner) < 3 * _CONCURRENCY:
            runs.append(owner.data("runs/enqueue", team="deploy", tx_id=str(number))["run_id"])

    with (
        owner.daemon("left", session.realm_id, capacity=4),
        owner.daemon("right", session.realm_id, capacity=4),
    ):
        with repeating(enqueue):
            yield
        wait_until(lambda: not unfinished(owner))
    moves = [int(move) for move in file.read_text().split()]
    site.tally.expect("the most runs of a team at once", max(accumulate(moves)), _CONCURRENCY)
    site.tally.expect("executions of the limited team", moves.count(1), len(runs))
    completed = [run["run_id"] for run in owner.paginate("runs/get", state="completed")]
    site.tally.expect_same("runs of the limited team", completed, runs)
