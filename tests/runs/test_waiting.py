"""The waiting routes and uploads, on a real server with two workers."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.dispatch import TWO_STEPS
from tests.support.servers import eventually
from tools.local_hub import Session


@pytest.fixture(scope="module")
def hub(new_hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("waiting")
    with new_hub(folder / "hub", workers=2, HUB_MAX_ARTIFACT_MB="20") as hub:
        hub.start()
        hub.owner = hub.bootstrap("acme", "owner")
        hub.owner.data("teams/publish", files={"team.yml": TWO_STEPS})
        yield hub
        assert "Traceback" not in hub.log


class Machine:
    """A daemon in a realm of its own."""

    def __init__(self, hub, name):
        self.owner, self.id = hub.owner, name
        self.realm_id = self.owner.data("realms/create", slug=name, name=name)["realm"]["id"]
        self.token = self.owner.data("auth/generate_token", type="realm", realm_ids=[self.realm_id])
        self.api = Session(hub.url, self.token["token"])
        self.api.data("daemons/register", daemon_id=name)

    def last_heard(self):
        return self.owner.data("daemons/get", realm_id=self.realm_id)["items"][0]["last_heartbeat"]

    def hold_poll(self, pool):
        before = self.last_heard()
        body = {"daemon_id": self.id, "wait_ms": 50_000}
        held = pool.submit(self.api.http.post, "sync/poll", json=body)
        eventually(lambda: self.last_heard() > before)
        return held

    def enqueue(self):
        return self.owner.data("runs/enqueue", team="ship", realm_id=self.realm_id)["run_id"]

    def start(self):
        run_id = self.enqueue()
        self.api.data("sync/poll", daemon_id=self.id)
        self.api.data("runs/create", run_id=run_id, daemon_id=self.id, tx_id="1")
        return run_id


def test_a_poll_is_held_until_there_is_a_command(hub):
    machine = Machine(hub, "held")
    assert machine.api.data("sync/poll", daemon_id=machine.id, wait_ms=100) == {"commands": []}
    with ThreadPoolExecutor() as pool:
        held = machine.hold_poll(pool)
        assert not held.done()
        run_id = machine.enqueue()
        [command] = held.result().json()["commands"]
    assert (command["body"]["run_id"], command["delivery_count"]) == (run_id, 1)


def test_of_idle_polls_that_come_together_each_gets_its_own_answer(hub):
    machine, other = Machine(hub, "together"), Machine(hub, "another")
    run_id = machine.enqueue()
    polls = [
        (machine.api, {"daemon_id": machine.id}),
        (machine.api, {"daemon_id": other.id}),
        (machine.api, {"daemon_id": machine.id, "wait_ms": "soon"}),
        (hub.owner, {"daemon_id": machine.id}),
        (Session(hub.url, "cliq_dt_unknown"), {"daemon_id": machine.id}),
        (other.api, {"daemon_id": other.id, "wait_ms": 3000}),
    ]

    with ThreadPoolExecutor(len(polls)) as pool:
        replies = list(pool.map(lambda p: p[0].http.post("sync/poll", json=p[1]), polls))

    assert [each.status_code for each in replies] == [200, 404, 422, 403, 401, 200]
    assert replies[0].json()["commands"][0]["body"]["run_id"] == run_id
    assert replies[-1].json() == {"commands": []}


def test_a_token_that_is_revoked_during_a_poll_gets_no_command(hub):
    machine = Machine(hub, "revoked")
    run_id = machine.start()
    [execute] = machine.api.data("sync/poll", daemon_id=machine.id)["commands"]
    answer = {"command_id": execute["id"], "status_code": 200}
    machine.api.data("sync/poll", daemon_id=machine.id, responses=[answer], wait_ms=0)
    with ThreadPoolExecutor() as pool:
        held = machine.hold_poll(pool)
        hub.owner.data("auth/revoke_token", token_id=machine.token["id"])
        hub.owner.data("runs/cancel", run_id=run_id)
        assert held.result().status_code == 401


def test_a_stream_replays_then_follows_then_ends(hub):
    machine = Machine(hub, "streamed")
    run_id = machine.start()
    machine.api.data("runs/append_logs", run_id=run_id, tx_id="1", chunk="old\n" * 1200)

    with hub.owner.http.stream("GET", "runs/stream", params={"run_id": run_id}) as reply:
        data = (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))
        seen = [next(data) for _ in range(1203)]
        machine.api.data("runs/append_logs", run_id=run_id, tx_id="2", chunk="live")
        assert next(data)["message"] == "live"
        machine.api.data("runs/complete", run_id=run_id, tx_id="3", state="completed")
        assert list(data)[-1] == {"state": "completed"}
    assert [entry["id"] for entry in seen] == list(range(1, 1204))
    assert httpx.get(f"{hub.url}/v1/runs/stream", params={"run_id": run_id}).status_code == 401


def test_an_upload_is_stored_whole_or_not_at_all(hub):
    machine = Machine(hub, "uploads")
    run_id = machine.start()

    def upload(name, megabytes):
        chunks = (b"x" * 2**20 for _ in range(megabytes))
        query = {"run_id": run_id, "phase": "build", "name": name}
        return machine.api.http.post("artifacts/upload", params=query, content=chunks)

    for framing in (
        "Content-Length: 1000\r\n\r\nhalf",
        "Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n",
    ):
        with socket.create_connection(("127.0.0.1", hub.port)) as line:
            line.sendall(
                f"POST /v1/artifacts/upload?run_id={run_id}&phase=build&name=half HTTP/1.1\r\n"
                f"Host: localhost\r\nAuthorization: Bearer {machine.api.token}\r\n"
                f"{framing}".encode()
            )
            hub.owner.data("runs/get")
    refusal = upload("too large", 21)
    assert (refusal.status_code, refusal.headers["Connection"]) == (413, "close")
    assert upload("whole", 17).json()["data"]["size"] == 17 * 2**20
    assert [file["name"] for file in hub.owner.data("artifacts/get", run_id=run_id)] == ["whole"]


def test_a_hub_that_stops_answers_the_polls_that_it_holds(hub):
    machine = Machine(hub, "stopping")
    with ThreadPoolExecutor() as pool:
        held = machine.hold_poll(pool)
        machine.api.data("sync/poll", daemon_id=machine.id, wait_ms=100)
        hub.stop()
        assert held.result().json() == {"commands": []}
    hub.start()
