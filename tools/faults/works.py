"""An org whose real daemons run triggered maps under budgets, and make connection tests."""

import hmac
import json
import random
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from tools.faults import witness
from tools.faults.diary import ITEMS, Diary
from tools.faults.load import repeating, unfinished, wait_until
from tools.faults.site import Caller, RefusedError, Site

_SCHEDULES = 2
_BACKLOG = 4  # unfinished runs, past which no more events are sent
_MANIFEST = {
    "name": "witness",
    "version": "1.0.0",
    "description": "Notes what it does.",
    "agent_type": "exec",
    "entry": "witness.py",
    "test": True,
    "settings": {"required": [{"key": "diary"}]},
}
_TEAMS = (
    "name: tick\nphases: [{name: first, agent: witness}]",
    "name: item\ninputs: [{name: mark}, {name: item}]\nphases: [{name: work, agent: witness}]",
    f"""\
name: chain
inputs: [{{name: mark}}]
budget: {{max_total_tokens: {2 * witness.TOKENS}}}
phases:
  - {{name: first, agent: witness}}
  - name: each
    type: map
    depends_on: [first]
    over: {json.dumps(ITEMS)}
    team: "@works/item"
    args: {{mark: "{{{{inputs.mark}}}}", item: "{{{{item}}}}"}}
    max_parallel: 2
  - {{name: last, agent: witness, depends_on: [each]}}
""",
)


class Works:
    def __init__(self, site: Site) -> None:
        session = site.hub.bootstrap("works", "bo")
        self.site, self.owner = site, Caller(site, session.token)
        self.diary = Diary(site.folder / "diary")
        self.deliveries: dict[str, str] = {}  # the run that each was answered with, by its mark
        self.notes: list[int] = []
        self.tests: list[dict[str, Any]] = []
        self._publish()
        self.webhook = self._trigger("hook", "chain", "webhook", inputs={"mark": "{{event.mark}}"})
        self.schedules: list[dict[str, Any]] = []
        agents = str(site.folder / "agents")
        self.daemons = {
            name: self.owner.daemon(name, session.realm_id, capacity=2, CLIQ_AGENTS_PATH=agents)
            for name in ("north", "south")
        }

    def schedule(self) -> None:
        """Only once a daemon has paired, since a firing is refused before that."""
        self.schedules = [
            self._trigger(f"every-{n}", "tick", "schedule", cron="* * * * *", overlap="queue")
            for n in range(_SCHEDULES)
        ]

    def deliver(self, number: int) -> None:
        """A new event goes twice at once, beside an old one."""
        if unfinished(self.owner, trigger="hook") >= _BACKLOG:
            return
        marks = [f"event-{number}"] * 2
        marks.append(random.choice([*self.deliveries] or marks))
        with ThreadPoolExecutor() as pool:
            for mark, run_id in zip(marks, pool.map(self._post, marks), strict=True):
                first = self.deliveries.setdefault(mark, run_id)
                self.site.tally.expect("the run of a repeated delivery", run_id, first)
                self.site.tally.count("webhook deliveries, with repeats")

    def remember(self, number: int) -> None:
        self.owner.data("cortex/write", entity="note", data={"n": number}, tx_id=f"note-{number}")
        self.notes.append(number)

    def test(self, number: int) -> None:
        test_id = self.owner.data("agents/test", name="witness")["test_id"]

        def look() -> Any:
            return self.owner.data("agents/get_test", test_id=test_id)

        wait_until(lambda: look()["state"] != "pending")
        self.tests.append(look())

    def tend(self, number: int) -> None:
        """Do as a person would: resume what crashed, and raise the budgets that were reached."""
        for run in self._outermost("crashed"):
            self._note_what_is_done(run)
            self._resume(run, "resumes of crashed runs")
        for run in self._outermost("awaiting_input"):
            self.diary.note("raising", run["inputs"].get("mark", run["run_id"]))
            self._resume(run, "raises of budgets", budget={"max_total_tokens": 10**6})

    def _publish(self) -> None:
        folder = self.site.folder / "agents" / "witness"
        folder.mkdir(parents=True)
        shutil.copy(witness.__file__, folder)
        (folder / "manifest.json").write_text(json.dumps(_MANIFEST))
        self.owner.data("agents/register", manifest=_MANIFEST)
        values = {"diary": str(self.diary.path)}
        self.owner.data("agents/update_settings", name="witness", settings={"values": values})
        for text in _TEAMS:
            self.owner.data("teams/publish", files={"team.yml": f"version: 1.0.0\n{text}"})

    def _trigger(self, name: str, team: str, kind: str, **fields: Any) -> Any:
        return self.owner.data("triggers/create", name=name, team=team, kind=kind, **fields)

    def _post(self, mark: str) -> str:
        body = json.dumps({"mark": mark}).encode()
        signature = hmac.digest(self.webhook["secret"].encode(), body, "sha256").hex()
        headers = {"X-Hub-Signature-256": f"sha256={signature}", "X-GitHub-Delivery": mark}
        route = f"triggers/receive/{self.webhook['id']}"
        receipt = self.owner.insist(route, content=body, headers=headers).json()["data"]
        self.site.tally.expect("a delivery's state", receipt["state"], "started")
        return str(receipt["run_id"])

    def _outermost(self, state: str) -> list[dict[str, Any]]:
        runs = self.owner.paginate("runs/get", state=state)
        return [run for run in runs if not run["parent_run_id"]]

    def _note_what_is_done(self, run: dict[str, Any]) -> None:
        phases = self.owner.data("runs/get_status", run_id=run["run_id"])
        items = self.owner.paginate("runs/get", parent_run_id=run["run_id"], state="completed")
        done = [phase["phase"] for phase in phases if phase["status"] == "done"]
        for step in done + [ITEMS[item["item_index"]] for item in items]:
            self.diary.note("done", run["inputs"].get("mark", run["run_id"]), step)

    def _resume(self, run: dict[str, Any], what: str, **fields: Any) -> None:
        try:
            self.owner.data("runs/resume", run_id=run["run_id"], **fields)
            self.site.tally.count(what)
        except RefusedError as error:  # as when only the reply to the first try was lost
            self.site.tally.count(f"{what} that got {error.status}")


@contextmanager
def working(site: Site) -> Iterator[Works]:
    """At the end, the schedules are turned off and the runs are left to finish."""
    works = Works(site)
    with ExitStack() as stack:
        for daemon in works.daemons.values():
            stack.enter_context(daemon)
        works.schedule()
        stack.enter_context(repeating(works.tend, pause=1))
        with repeating(works.deliver, works.remember, pause=0.5), repeating(works.test, pause=2):
            yield works
        wait_until(lambda: not _is_due(works))
        for schedule in works.schedules:
            works.owner.data("triggers/update", id=schedule["id"], is_enabled=False)
        wait_until(lambda: _is_idle(works))


def _is_due(works: Works) -> bool:
    schedules = works.owner.paginate("triggers/get", kind="schedule")
    return any(schedule["next_run_at"] < time.time() * 1000 for schedule in schedules)


def _is_idle(works: Works) -> bool:
    runs = works.owner.paginate("runs/get")
    return all(run["state"] in ("completed", "failed") for run in runs if not run["parent_run_id"])
