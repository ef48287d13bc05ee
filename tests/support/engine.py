"""Running real teams with the engine, in this process, and reading what it queued for a Hub."""

import asyncio
import json
import os
import sqlite3
from contextlib import closing

import pytest

from cliq.core.teams import check_run
from cliq.engine import Journal, Run, RunRecord, RunSettings
from cliq.machine.agents_path import AgentsPath
from cliq.protocol.plan import write_plan
from tests.support.agents import Bench
from tests.support.teams import lookup, source, team_text

REVIEW = "type: gate, agent: hug, review: {reviewers: [ada], timeout: 5}"
SLEEPER = "sleep 600 & echo $! > pid; wait"


def sh(name, command, after="", more=""):
    return f"name: {name}, depends_on: [{after}], commands: [{{run: {json.dumps(command)}}}]{more}"


def team(*phases, name="chain", head=""):
    return team_text(name, "1.0.0", *phases, head=head)


def assert_gone(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


class Rig:
    def __init__(self, folder):
        self.agents = Bench(folder)
        self.home, self.workspace = folder / "home", self.agents.workspace
        self.workspace.mkdir()
        (folder / "agents").mkdir()
        self.journal = Journal.open()

    def start(self, text, *nested, inputs=None, settings=None, secret_keys=None, **fields):
        """Call it, and whatever else changes a run, inside an event loop."""
        path = AgentsPath.configured(print)
        own = [path.resolve(folder.name).spec for folder in path.directories[0].iterdir()]
        teams = [source(each) if isinstance(each, str) else each for each in nested]
        checked = check_run(source(text), lookup(*teams, agents=own), inputs or {})
        assert checked.plan, checked.problems
        record = RunRecord(
            **{"daemon_id": "rig", "origin": "hub", "workspace": str(self.workspace), **fields},
            plan=write_plan(checked.plan),
            inputs=checked.values,
        )
        self.run = Run(self.journal, record, RunSettings())
        self.run.settings.receive(settings or {}, secret_keys or {})
        self.run.begin()
        return self.run

    def reload(self):
        """As a process that has just started would."""
        self.journal.close()
        self.journal = Journal.open()
        self.run = Run(self.journal, self.journal.record(self.run.record.id), RunSettings())
        return self.run

    def play(self, text, *nested, answers=(), **options):
        """Run a team to its end. An answer is an `Answer`, or a dict of inputs."""

        async def whole():
            return await self.finish(self.start(text, *nested, **options), answers)

        return asyncio.run(whole())

    def resume(self, from_phase=None, answers=()):
        async def rest():
            self.reload().begin(from_phase)
            return await self.finish(self.run, answers)

        return asyncio.run(rest())

    async def finish(self, run, answers=()):
        driving = asyncio.create_task(run.drive())
        async with asyncio.timeout(60):
            for answer in answers:
                await run.parked.wait()
                question = run.questions[0][1]
                is_inputs = isinstance(answer, dict)
                assert run.supply(answer) if is_inputs else run.answer(question.id, answer)
            return await driving

    async def until_parked(self, run):
        """Drive it until it waits, and then stop as a daemon does."""
        driving = asyncio.create_task(run.drive())
        await asyncio.wait_for(run.parked.wait(), 60)
        driving.cancel()
        await asyncio.wait([driving])

    async def until_written(self, name):
        async with asyncio.timeout(60):
            while not self.read(name):
                await asyncio.sleep(0.01)

    def read(self, name):
        file = self.workspace / name
        return file.read_text() if file.exists() else ""

    @property
    def statuses(self):
        return {name: phase.state.status for name, phase in self.run.root.phases.items()}

    def output(self, phase):
        return self.run.root.phases[phase].state.output

    def reports(self, route=None):
        with closing(sqlite3.connect(self.home / "runs" / "journal.db")) as db:
            rows = db.execute("SELECT route, body FROM reports ORDER BY id").fetchall()
        return [json.loads(body) for each, body in rows if route in (None, each)]

    def events(self, prefix):
        events = (
            event for body in self.reports("runs/report_activity") for event in body["events"]
        )
        return [
            (event["event_type"], event["phase"], json.loads(event["payload_json"]))
            for event in events
            if event["event_type"].startswith(prefix)
        ]


def files_holding(text, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]
