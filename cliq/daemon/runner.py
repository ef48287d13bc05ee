"""The runs that the daemon has in hand."""

import asyncio
import logging
import sqlite3
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from cliq.daemon import orphans
from cliq.daemon.connection import Connection, HubError
from cliq.daemon.cortex import HubStore
from cliq.daemon.sender import ReportSender
from cliq.daemon.tokens import fetch_token
from cliq.engine import Ending, Journal, Run, RunRecord, RunSettings
from cliq.engine.outbox import QueuedReport
from cliq.protocol.reports import RunStart
from cliq.protocol.states import RunState

RESTARTED = Ending(RunState.CRASHED, "The daemon ended unexpectedly in the middle of the run.")
STOPPED = Ending(RunState.CRASHED, "The daemon was stopped in the middle of the run.")
SUPERSEDED = Ending(RunState.CRASHED, "The Hub took the run back.")

log = logging.getLogger(__name__)


@dataclass
class _Held:
    run: Run
    task: asyncio.Task[None]
    is_confirmed: bool  # the Hub has agreed that it starts


class Runner:
    def __init__(
        self,
        journal: Journal,
        sender: ReportSender,
        tasks: asyncio.TaskGroup,
        connection: Connection,
    ) -> None:
        self._journal, self._sender = journal, sender
        self._tasks, self._connection = tasks, connection
        self._held: dict[str, _Held] = {}
        self._abandoned: dict[str, Ending] = {}  # which the journal still has as open
        sender.on_reply = self._hear

    def get(self, run_id: str) -> Run | None:
        return self._held[run_id].run if run_id in self._held else None

    def load(self, record: RunRecord) -> Run:
        def send() -> None:
            self._sender.send(record.id)

        async def get_token(agent: str, url: str) -> str:
            held = {"run_id": record.id, "lease_id": record.lease_id}
            return await fetch_token(self._connection, agent, url, **held)

        settings = RunSettings({self._connection.pairing.token}, fetch_token=get_token)
        settings.cortex = HubStore(self._connection, record.lease_id)
        run = Run(self._journal, record, settings)
        run.reporter.on_report = send
        return run

    def start(self, run: Run) -> None:
        """Its phases wait until the Hub has confirmed it, and its workspace is free."""
        run.may_start = False
        self._hold(run, is_confirmed=False)
        log.info("Run %s: %s", run.record.id, run.plan.root.ref)

    def recover(self, run_ids: Collection[str]) -> None:
        """Take up what the last daemon left. A run that was waiting for people goes on waiting."""
        for record in filter(None, map(self._journal.record, run_ids)):
            if record.origin != "hub":
                continue
            self._sender.send(record.id)
            if record.state == RunState.AWAITING_INPUT:
                self._hold(self.load(record), is_confirmed=True)
            elif record.is_open:
                self._abandoned[record.id] = RESTARTED
                log.warning("Run %s: crashed, and can be resumed.", record.id)
        self.tend_orphans(())

    def tend_orphans(self, run_ids: Collection[str]) -> None:
        """Close in the journal what nothing drives any more."""
        with suppress(OSError, sqlite3.OperationalError):  # it is tried again until there is room
            for run_id, ending in list(self._abandoned.items()):
                if record := self._journal.record(run_id):
                    self.load(record).conclude(ending)
                del self._abandoned[run_id]
            orphans.tend(self._journal, set(run_ids) - self._held.keys(), self._sender)

    def run_ids(self, daemon_id: str) -> list[str]:
        """For a heartbeat. Those that the journal could not close are not held any more."""
        return [each for each in self._journal.held(daemon_id) if each not in self._abandoned]

    async def release(self, run_id: str) -> None:
        """End it, if it is in hand under an earlier lease."""
        if held := self._held.get(run_id):
            held.run.stop(SUPERSEDED)
            await asyncio.wait([held.task])

    async def stop_all(self, ending: Ending) -> None:
        """A run that waits for people goes on waiting."""
        tasks = [held.task for held in self._held.values()]
        for held in self._held.values():
            if held.run.record.state == RunState.AWAITING_INPUT and not held.run.root.stopping:
                held.task.cancel()
            else:
                held.run.stop(ending)
        if tasks:
            await asyncio.wait(tasks)

    def _hold(self, run: Run, *, is_confirmed: bool) -> None:
        self._abandoned.pop(run.record.id, None)
        task = self._tasks.create_task(self._drive(run))
        self._held[run.record.id] = _Held(run, task, is_confirmed)

    async def _drive(self, run: Run) -> None:
        run_id = run.record.id
        try:
            ending = await run.drive()
            log.info("Run %s: %s", run_id, ending.state)
        except Exception as error:  # one run's trouble is no reason to end the others
            self._abandoned[run_id] = ending = run.abandon(error)
            log.error("Run %s: %s", run_id, ending.error)
        finally:
            del self._held[run_id]
            self._admit()

    def _hear(self, report: QueuedReport, refusal: HubError | None) -> None:
        held = self._held.get(report.root_id)
        if held is None or report.body.get("lease_id") != held.run.record.lease_id:
            return
        is_opening = report.route == RunStart.route and report.body["run_id"] == report.root_id
        if refusal is None:
            if is_opening:
                held.is_confirmed = True
                self._admit()
        elif refusal.status == HTTPStatus.GONE:
            held.run.stop(SUPERSEDED)
        elif is_opening:
            held.run.stop(Ending(RunState.FAILED, f"The Hub refused to start it. {refusal}"))
        else:
            with suppress(sqlite3.Error):  # the run hears of that itself
                held.run.refused(report, str(refusal))

    def _admit(self) -> None:
        """A workspace holds one run, even while it ends, or any that each have a worktree."""
        inside = [held.run.record for held in self._held.values() if held.run.may_start]
        for held in self._held.values():
            record = held.run.record
            others = (each for each in inside if each.workspace == record.workspace)
            has_room = all(each.worktree and record.worktree for each in others)
            if held.is_confirmed and not held.run.may_start and has_room:
                inside.append(record)
                held.run.may_start = True
                held.run.wake()
