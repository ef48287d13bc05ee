"""A local run while it lasts: what it shows, what it asks, and what it tells a paired Hub."""

import asyncio
import logging
import signal
import sqlite3
from contextlib import suppress
from uuid import UUID

from cliq.cli.local import prompting
from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.wording import quote
from cliq.daemon import orphans
from cliq.daemon.connection import Connection, HubError
from cliq.daemon.pairing import Pairing
from cliq.daemon.sender import ReportSender
from cliq.daemon.service import HEARTBEAT_SECONDS, PARTING_SECONDS
from cliq.engine import CANCELLED, Ending, Journal, Run, RunRecord, RunSettings
from cliq.engine.journal import remove
from cliq.protocol.daemons import Heartbeat
from cliq.protocol.states import RunState
from cliq.terminal import output
from cliq.terminal.budgets import RAISE_OPTIONS

UNPAIRED = "local"

_INTERRUPTED = 130


class Session:
    def __init__(
        self, journal: Journal, record: RunRecord, paired: Pairing | None, *, as_json: bool
    ) -> None:
        self._journal, self._record, self._paired, self._as_json = journal, record, paired, as_json
        self._run = Run(journal, record, RunSettings({paired.token} if paired else set()))
        self._run.reporter.on_line = self._show
        self._is_interrupted = False

    async def run(self, from_phase: str | None = None, budget: Budget | None = None) -> int:
        if budget:
            if fault := budget.why_too_low(self._run.ledger.spent):
                raise CliqError(fault[1])
            self._run.raise_budget(budget)
        output.outlive_readers()
        logging.getLogger("cliq").addHandler(_Warnings(logging.WARNING))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._interrupt)
        self._run.begin(from_phase)
        await remove(self._journal.forget_old())
        async with asyncio.TaskGroup() as tasks:
            if self._paired:
                ending = await self._drive_reporting(Connection(self._paired), tasks)
            else:
                orphans.tend(self._journal, self._journal.held(UNPAIRED), None)
                ending = await self._drive(tasks)
        self._sum_up(ending)
        if ending.state == RunState.COMPLETED:
            return 0
        return _INTERRUPTED if self._is_interrupted else 1

    async def _drive(self, tasks: asyncio.TaskGroup) -> Ending:
        answering = tasks.create_task(self._answer_questions())
        watching = tasks.create_task(self._watch_for_cancel())
        try:
            ending = await self._run.drive()
        except (OSError, sqlite3.OperationalError) as error:
            ending = self._run.abandon(error)
        answering.cancel()
        watching.cancel()
        return ending

    async def _drive_reporting(self, connection: Connection, tasks: asyncio.TaskGroup) -> Ending:
        sender = ReportSender(self._journal.outbox, connection, tasks)

        def send() -> None:
            sender.send(self._record.id)

        self._run.reporter.on_report = send
        send()
        orphans.tend(self._journal, self._journal.held(self._record.daemon_id), sender)
        beating = tasks.create_task(self._send_heartbeats(connection))
        ending = await self._drive(tasks)
        if not await sender.finish(PARTING_SECONDS):
            output.warn("The Hub does not have it all yet. cliqd or the next run sends the rest.")
        beating.cancel()
        await connection.close()
        return ending

    async def _send_heartbeats(self, connection: Connection) -> None:
        """Without heartbeats the Hub would take the run for lost, and cliqd may not be running."""
        daemon_id = self._record.daemon_id
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            run_ids = list(map(UUID, self._journal.held(daemon_id)))
            with suppress(HubError):
                await connection.send(Heartbeat(daemon_id=daemon_id, run_ids=run_ids))

    async def _watch_for_cancel(self) -> None:
        """From `cliq cancel` in another terminal, or from the Hub by way of cliqd."""
        while not self._journal.is_cancel_wanted(self._record.id):
            await asyncio.sleep(0.5)
        self._run.stop(CANCELLED)

    async def _answer_questions(self) -> None:
        """Only once nothing else runs, so that no log line lands in a prompt."""
        run = self._run
        while await run.parked.wait():
            label, question = run.questions[0]
            try:
                if question.kind == "inputs":
                    run.supply(await prompting.ask_inputs(label, question), question.id)
                elif question.kind == "budget":
                    limits = run.ledger.budget, run.ledger.spent
                    run.raise_budget(await prompting.ask_budget(label, question, *limits))
                else:
                    run.answer(question.id, await prompting.ask_review(label, question))
            except EOFError:
                cause = f"{quote(label)} waits for a person, and standard input has ended."
                if question.kind == "budget":
                    cause = f"{question.message} Go on with `cliq resume` and {RAISE_OPTIONS}."
                run.stop(Ending(RunState.FAILED, cause))
                return

    def _interrupt(self) -> None:
        """A second Ctrl-C does not wait for the `finally` phases."""
        self._run.stop(CANCELLED, at_once=self._is_interrupted)
        self._is_interrupted = True

    def _show(self, label: str, line: str, is_note: bool) -> None:
        if label:
            head = (f"{label}: ", "bold") if is_note else (f"{label} | ", "dim")
            output.say(head, line, err=self._as_json)

    def _sum_up(self, ending: Ending) -> None:
        run_id, log = self._record.id, str(self._run.reporter.path)
        if self._as_json:
            phases = [
                {"phase": name, "status": state.status, "attempt": state.attempt}
                | {"output": state.output, "error": state.error or None}
                for name, phase in self._run.root.phases.items()
                for state in [phase.state]
            ]
            about = {"run_id": run_id, "state": ending.state, "error": ending.error or None}
            output.show_json({**about, "log": log, "phases": phases})
            return
        style = "bold green" if ending.state == RunState.COMPLETED else "bold red"
        output.say()
        output.say(f"Run {run_id} ", (f"{ending.state}.", style))
        for line in ending.error.splitlines():
            output.say("  ", line.expandtabs())
        output.say((f"Log: {log}", "dim"))


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        output.warn(record.getMessage())
