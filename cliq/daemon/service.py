"""The daemon's life: it registers, polls for commands and sends heartbeats until it is stopped."""

import asyncio
import logging
import signal
import socket
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path
from uuid import UUID, uuid4

from cliq.core.errors import CliqError
from cliq.core.release import VERSION
from cliq.core.wording import printable
from cliq.daemon import pairing, registering
from cliq.daemon.builds import Builder
from cliq.daemon.commands import Commands
from cliq.daemon.connection import Connection, HubError, TokenEndedError, until_set
from cliq.daemon.inventory import take_inventory, take_inventory_or_fault
from cliq.daemon.runner import STOPPED, Runner
from cliq.daemon.sender import ReportSender
from cliq.daemon.tester import Tester
from cliq.engine import Ending, Journal
from cliq.engine.journal import remove
from cliq.protocol.commands import CommandResponse, Delivery
from cliq.protocol.daemons import ID_IN_USE, Deregistration, Heartbeat, Poll, Registration
from cliq.protocol.features import Feature
from cliq.protocol.inventory import Inventory
from cliq.protocol.states import RunState

HEARTBEAT_SECONDS = 20
IDLE_SECONDS = 15 * 60  # by which an idle daemon puts its heartbeat off
INVENTORY_SECONDS = 5
PARTING_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DaemonConfig:
    name: str
    capacity: int
    workspaces: Mapping[str, Path]
    labels: list[str]


async def serve(journal: Journal, choice: pairing.RealmChoice, config: DaemonConfig) -> None:
    connection = Connection(pairing.pair(choice))
    try:
        async with asyncio.TaskGroup() as tasks:
            fault = await _Service(journal, connection, choice, config, tasks).run()
    finally:
        await connection.close()
    if fault:
        raise fault


class _Service:
    def __init__(
        self,
        journal: Journal,
        connection: Connection,
        choice: pairing.RealmChoice,
        config: DaemonConfig,
        tasks: asyncio.TaskGroup,
    ) -> None:
        self._journal, self._connection = journal, connection
        self._choice, self._config = choice, config
        self._instance_id = uuid4()
        self._sender = ReportSender(journal.outbox, connection, tasks)
        self._runner = Runner(journal, self._sender, tasks, connection)
        self._inventory: Inventory | None = None  # as the Hub has it
        self._warnings: set[str] = set()
        self._look_now = asyncio.Event()
        self._builder = Builder(self._look_now.set)
        self._beat_due = 0.0
        # While the Hub is known to agree that it holds no run, its polls stand for heartbeats.
        self._is_idle = False
        # A run that starts while a heartbeat without it is on its way would be taken for lost.
        self._listing_runs = asyncio.Lock()
        self._taking_stock = asyncio.Lock()
        self._dismissal: asyncio.Future[HubError] = asyncio.get_running_loop().create_future()

    @property
    def _id(self) -> str:
        return self._connection.pairing.daemon_id

    async def run(self) -> CliqError | None:
        """Until a signal, or a fault that only a person can mend."""
        working = asyncio.create_task(self._work())
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, working.cancel)
        loop.add_signal_handler(signal.SIGHUP, self._hurry)
        await asyncio.wait([working])
        fault = None if working.cancelled() else working.result()
        await self._leave(fault)
        return fault

    def _hurry(self) -> None:
        self._beat_due, self._is_idle = 0, False
        self._builder.hurry()
        self._look_now.set()
        self._connection.hurry()

    async def _work(self) -> CliqError:
        try:
            await self._register()
        except CliqError as error:
            return error
        self._connection.on_token_ended = self._dismiss
        # Only now: under a token that has not registered yet, the Hub would refuse every report.
        self._runner.recover(self._journal.held(self._id))
        # First, or a heartbeat that lists a run which has just crashed would bring it back.
        await self._sender.drain(PARTING_SECONDS)
        async with asyncio.TaskGroup() as group:
            tester = Tester(self._connection, group, self._take_stock)
            work = (
                self._listen(tester),
                self._keep_in_touch(),
                self._builder.work(),
                self._forget_old_runs(),
            )
            duties = [group.create_task(each) for each in work]
            refusal = await self._dismissal
            tester.stop()
            for duty in duties:
                duty.cancel()
        return CliqError(f"The Hub no longer takes this daemon. {refusal}", self._remedy(refusal))

    def _dismiss(self, refusal: HubError) -> None:
        if not self._dismissal.done():
            self._dismissal.set_result(refusal)

    def _remedy(self, refusal: HubError) -> str | None:
        if isinstance(refusal, TokenEndedError):
            kept = "Waiting runs and unsent reports are kept."
            return f"{registering.token_hint(self._connection.pairing)} {kept}"
        if refusal.code == ID_IN_USE:
            return "Start it again, and it takes a new id."
        if refusal.status == HTTPStatus.NOT_FOUND:
            return "It may have been removed. Start it again to pair anew."
        return None

    async def _register(self) -> None:
        inventory = await asyncio.to_thread(
            take_inventory, self._config.workspaces, self._builder, self._warn
        )
        about = Registration(
            instance_id=self._instance_id,
            name=self._config.name,
            hostname=socket.gethostname(),
            capacity=self._config.capacity,
            inventory=inventory,
            version=VERSION,
            features=list(Feature),
            labels=self._config.labels,
        )
        await registering.register(self._connection, self._choice, about)
        self._inventory = inventory

    async def _listen(self, tester: Tester) -> None:
        commands = Commands(self._journal, self._runner, tester, self._id, self._config.workspaces)
        responses: list[CommandResponse] = []
        while True:
            poll = Poll(daemon_id=self._id, instance_id=self._instance_id, responses=responses)
            try:
                deliveries = await self._connection.retry(partial(self._poll, poll))
            except HubError as refusal:
                self._dismiss(refusal)
                return
            async with self._listing_runs:
                responses = [await commands.obey(each) for each in deliveries]
                self._is_idle &= not deliveries

    async def _poll(self, poll: Poll) -> list[Delivery]:
        try:
            return await self._connection.poll(poll)
        except HubError:
            self._is_idle = False  # the Hub may come back from a backup, with runs that have ended
            raise

    async def _keep_in_touch(self) -> None:
        while True:
            self._look_now.clear()
            self._runner.tend_orphans(self._journal.held(self._id))
            await self._take_stock()
            await until_set(self._look_now, INVENTORY_SECONDS)

    async def _take_stock(self) -> None:
        """Send a heartbeat if the inventory has changed, or one is due."""
        async with self._taking_stock:
            workspaces = self._config.workspaces
            inventory = await asyncio.to_thread(
                take_inventory_or_fault, workspaces, self._builder, self._warn
            )
            try:
                if inventory != self._inventory or self._is_beat_due():
                    await self._beat(inventory)
            except HubError as error:
                if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                    self._dismiss(error)
                elif not error.may_pass:
                    self._warn(f"The Hub refused a heartbeat. {error}")
            except TimeoutError:
                self._warn("The Hub did not answer a heartbeat in time.")

    def _is_beat_due(self) -> bool:
        """Even when idle, since a Hub's database can lose a run's ending with no poll failing."""
        self._is_idle &= not self._runner.run_ids(self._id)  # a local run needs no command
        return time.monotonic() >= self._beat_due + (IDLE_SECONDS if self._is_idle else 0)

    async def _forget_old_runs(self) -> None:
        """Apart from the heartbeats, which must not wait for a thousand worktrees."""
        while True:
            with suppress(sqlite3.OperationalError):  # on a full disk
                await remove(self._journal.forget_old())
            await asyncio.sleep(INVENTORY_SECONDS)

    async def _beat(self, inventory: Inventory) -> None:
        async with self._listing_runs, asyncio.timeout(HEARTBEAT_SECONDS / 2):
            beat = Heartbeat(
                daemon_id=self._id,
                instance_id=self._instance_id,
                run_ids=list(map(UUID, self._runner.run_ids(self._id))),
                inventory=None if inventory == self._inventory else inventory,
            )
            await self._connection.send(beat)
            self._inventory = inventory
            if not self._look_now.is_set():
                self._beat_due = time.monotonic() + HEARTBEAT_SECONDS
                self._is_idle = not beat.run_ids

    def _warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.add(text)
            log.warning("%s", printable(text))

    async def _leave(self, fault: CliqError | None) -> None:
        await self._runner.stop_all(Ending(RunState.CRASHED, fault.message) if fault else STOPPED)
        if not await self._sender.finish(0 if fault else PARTING_SECONDS):
            log.warning("Some reports are not delivered. They are kept for the next start.")
        if fault is None and self._inventory is not None:
            with suppress(HubError, TimeoutError):
                leaving = Deregistration(daemon_id=self._id, instance_id=self._instance_id)
                await asyncio.wait_for(self._connection.send(leaving), PARTING_SECONDS)
            log.info("Stopped.")
