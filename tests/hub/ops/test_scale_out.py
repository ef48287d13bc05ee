"""Two Hubs that share only PostgreSQL, Redis, an S3 server and their keys, with Celery apart."""

import json
import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.support.deployments import (
    celery,
    download,
    paired_daemon,
    samples,
    started_run,
    upload,
)
from tests.support.programs import require
from tests.support.receiver import CANARY, Receiver
from tests.support.servers import eventually, scratch_database
from tools.local_hub import LocalHub, Session
from tools.services import S3, Redis

pytestmark = [
    pytest.mark.database,
    pytest.mark.skipif(
        not os.environ.get("TEST_DATABASE_URL"), reason="It needs PostgreSQL: make test-postgres."
    ),
]
SHARED = {
    "HUB_SECRET_KEY": "canary-signs-" * 5,
    "HUB_ENCRYPTION_KEYS": "canary-encrypts-" * 3,
    "HUB_METRICS_TOKEN": "canary-scrapes",
    "HUB_LOG_FORMAT": "json",
    "HUB_LOG_LEVEL": "INFO",
    "HUB_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1/32",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """People use the east Hub. The daemon uses the west one, which has two workers."""
    require("redis-server", shutil.which("redis-server"))
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        database, redis, s3 = map(stack.enter_context, (scratch_database(), Redis(), S3()))
        env = {"DATABASE_URL": database, **redis.env, **s3.env, **SHARED}
        east, jobs = LocalHub(folder / "east", env=env), LocalHub(folder / "jobs", env=env)
        west = LocalHub(folder / "west", workers=2, env=env)
        list(pool.map(stack.enter_context, (east, west)))  # both find the database empty
        stack.enter_context(celery(jobs, "worker", "--pool=threads", "--concurrency=4"))
        stack.enter_context(celery(jobs, "beat"))
        owner = east.bootstrap("acme", "owner")
        daemon = paired_daemon(west, owner, "box")
        yield SimpleNamespace(east=east, west=west, jobs=jobs, s3=s3, owner=owner, daemon=daemon)
        logs = east.log + west.log + jobs.log
        assert not [word for word in ("canary", owner.token, "Traceback") if word in logs]


def lines_of(hub):
    return [json.loads(line) for line in hub.log.splitlines() if line.startswith("{")]


def scrape(hub):
    reply = httpx.get(f"{hub.url}/metrics", headers={"Authorization": "Bearer canary-scrapes"})
    return samples(reply.text)


def test_a_run_enqueued_on_one_hub_is_delivered_and_streamed_by_the_other(site):
    def polls():
        return [line for line in lines_of(site.west) if line.get("request_id") == "held"]

    def last_heard():
        return site.owner.data("daemons/get", daemon_id="box")["items"][0]["last_heartbeat"]

    body, headers = {"daemon_id": "box", "wait_ms": 50_000}, {"X-Request-ID": "held"}
    before = last_heard()
    with ThreadPoolExecutor() as pool:
        held = pool.submit(site.daemon.http.post, "sync/poll", json=body, headers=headers)
        eventually(lambda: last_heard() > before)
        assert not held.done()
        run_id = site.owner.data("runs/enqueue", team="ship")["run_id"]
        [command] = held.result().json()["commands"]
    assert command["body"]["run_id"] == run_id
    assert len(polls()) == 1

    reporter, viewer = (
        Session(site.east.url, site.daemon.token),
        Session(site.west.url, site.owner.token),
    )
    with viewer.http.stream("GET", "runs/stream", params={"run_id": run_id}) as reply:
        data = (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))
        reporter.data("runs/create", run_id=run_id, daemon_id="box", tx_id="1")
        reporter.data("runs/append_logs", run_id=run_id, tx_id="2", chunk="from the east")
        assert any(entry.get("message") == "from the east" for entry in data)
        reporter.data("runs/complete", run_id=run_id, tx_id="3", state="completed")
        assert list(data)[-1] == {"state": "completed"}


def test_an_artifact_crosses_hubs_and_a_store_that_is_down_answers_503(site):
    run_id = started_run(site.owner, site.daemon, "box")
    artifact_id = upload(site.daemon, run_id, "a.bin", b"\0\xffbytes").json()["data"]["artifact_id"]

    site.s3.stop()
    refused = [upload(site.daemon, run_id, "b.bin", b"more"), download(site.owner, artifact_id)]
    site.s3.start()

    assert [reply.status_code for reply in refused] == [503, 503]
    assert download(site.owner, artifact_id).content == b"\0\xffbytes"
    assert upload(site.daemon, run_id, "b.bin", b"more").status_code == 201
    assert not list(site.west.data_dir.parent.glob("*/artifacts"))


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="It reads Linux's /proc.")
def test_a_50_mb_artifact_costs_under_20_mb_of_memory(site):
    def peak_mb():
        return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024

    def round_trip(content):
        stored = upload(daemon, run_id, "big.bin", content).json()["data"]
        return download(site.owner, stored["artifact_id"]).content

    pid = int(subprocess.check_output(["pgrep", "-n", "-P", str(site.east.process.pid)]))
    daemon = Session(site.east.url, site.daemon.token)
    run_id = started_run(site.owner, daemon, "box")
    round_trip(b"loads boto3")
    before, content = peak_mb(), random.Random(0).randbytes(50 * 2**19).hex().encode()

    is_intact = round_trip(content) == content

    assert is_intact
    assert peak_mb() - before < 20


def test_the_worker_runs_jobs_from_the_hubs_and_from_beat(site):
    def has_run(task):
        return any(line.get("task") == task and line["task_id"] for line in lines_of(site.jobs))

    with Receiver() as receiver:
        made = site.owner.data("webhooks/create", name="Pager", url=receiver.url)
        Session(site.west.url, site.owner.token).data(
            "webhooks/test", webhook_id=made["webhook"]["id"]
        )
        [received] = eventually(lambda: receiver.received)

    assert received.verified(made["secret"])["type"] == "webhook.test"
    assert CANARY in received.path
    eventually(lambda: has_run("runs.tasks.sweep"))


def test_any_worker_gives_the_requests_of_all_of_its_hubs_workers(site):
    series = ("hub_request_duration_seconds_count", "/v1/health", "200")
    with httpx.Client(headers={"Connection": "close"}) as client:
        for _ in range(40):
            client.get(f"{site.west.url}/v1/health")

    assert {scrape(site.west)[series] for _ in range(6)} == {40}
    assert series not in scrape(site.east)
