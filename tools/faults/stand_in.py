"""A stand-in for a daemon. What it reports follows from a run's id, so it can be checked."""

import hashlib
import uuid
from dataclasses import dataclass
from typing import Any

from tools.faults.site import Caller

BATCHES, LINES = 3, 20


def lines_of(run_id: str, batch: int) -> list[str]:
    return [f"{run_id} batch {batch} line {number}" for number in range(LINES)]


def file_of(run_id: str) -> bytes:
    return hashlib.shake_128(run_id.encode()).digest(100_000)


class StandIn:
    def __init__(self, caller: Caller, capacity: int = 1, **more: Any) -> None:
        self.caller, self.id = caller, str(uuid.uuid4())
        self._unanswered: list[dict[str, Any]] = []
        caller.data("daemons/register", daemon_id=self.id, capacity=capacity, **more)

    def poll(self, wait_ms: int = 0) -> list["Held"]:
        """Answer the last commands, and give the runs that the next ones start."""
        answers = [{"command_id": command["id"]} for command in self._unanswered]
        reply = self.caller.data("sync/poll", daemon_id=self.id, responses=answers, wait_ms=wait_ms)
        self._unanswered = reply["commands"]
        orders = [each["body"] for each in self._unanswered if "plan" in each["body"]]
        return [Held(self, order["run_id"], order["lease_id"]) for order in orders]


@dataclass(frozen=True)
class Held:
    daemon: StandIn
    id: str
    lease_id: str

    def body(self, **fields: Any) -> dict[str, Any]:
        about = {"run_id": self.id, "daemon_id": self.daemon.id, "lease_id": self.lease_id}
        return {**about, "tx_id": str(uuid.uuid4()), **fields}

    def report(self, route: str, /, **fields: Any) -> Any:
        return self.daemon.caller.data(route, **self.body(**fields))

    def upload(self) -> Any:
        query = {"run_id": self.id, "lease_id": self.lease_id, "phase": "work", "name": "out.bin"}
        reply = self.daemon.caller.insist(
            "artifacts/upload", params=query, content=file_of(self.id)
        )
        return reply.json()["data"]

    def perform(self) -> None:
        self.report("runs/create")
        self.report("runs/update_status", phases=[{"phase": "work", "status": "running"}])
        for batch in range(BATCHES):
            self.report("runs/append_logs", chunk="\n".join(lines_of(self.id, batch)), phase="work")
            event = {"event_type": "step", "created_at": 0, "payload_json": {"batch": batch}}
            self.report("runs/report_activity", events=[event])
        self.upload()
        self.report("daemons/heartbeat", run_ids=[self.id])
        self.report("runs/update_status", phases=[{"phase": "work", "status": "done"}])
        self.report("runs/complete", state="completed")
