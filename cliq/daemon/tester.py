"""Connection tests, which go on beside the polls and the runs, and leave nothing on disk."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from cliq.core.errors import CliqError
from cliq.core.wording import printable
from cliq.daemon.connection import Connection, HubError
from cliq.daemon.tokens import fetch_token
from cliq.engine import RunSettings
from cliq.engine.connections import ConnectionResult, try_connection
from cliq.engine.server_tests import try_server
from cliq.protocol.commands import TEST_SECONDS, StartTest
from cliq.protocol.daemons import ConnectionReport

log = logging.getLogger(__name__)


class Tester:
    def __init__(
        self,
        connection: Connection,
        tasks: asyncio.TaskGroup,
        send_inventory: Callable[[], Awaitable[None]],
    ) -> None:
        self._connection, self._tasks, self._send_inventory = connection, tasks, send_inventory
        self._going: set[asyncio.Task[None]] = set()

    def start(self, command: StartTest) -> None:
        task = self._tasks.create_task(self._test(command))
        self._going.add(task)
        task.add_done_callback(self._going.discard)

    def stop(self) -> None:
        for task in self._going:
            task.cancel()

    async def _test(self, command: StartTest) -> None:
        pairing = self._connection.pairing
        settings = RunSettings({pairing.token})
        settings.fetch_token = partial(fetch_token, self._connection, test_id=str(command.test_id))
        settings.receive(command.agent_settings, command.secret_keys)
        try:
            if command.server:
                tried = await try_server(command.agent, command.server, settings)
            else:
                tried = await try_connection(command.agent, command.version, settings)
        except Exception as error:  # a test must not end the daemon's runs
            tried = ConnectionResult(False, f"The daemon failed ({type(error).__name__}).")
        log.info("Test of %s: %s", printable(command.agent), "passed" if tried.passed else "failed")
        # First, since the Hub takes the outcome to be about the machine's values as it knows them.
        await self._send_inventory()
        report = ConnectionReport(
            daemon_id=pairing.daemon_id,
            test_id=command.test_id,
            passed=tried.passed,
            message=tried.message,
            tools=list(tried.tools),
            is_outdated=_have_changed(settings, command.agent),
        )
        try:
            async with asyncio.timeout(TEST_SECONDS):
                await self._connection.retry(partial(self._connection.send, report))
        except (HubError, TimeoutError):
            log.warning("The Hub did not take the outcome of a test.")


def _have_changed(settings: RunSettings, agent: str) -> bool:
    """Whether the machine's own values differ from those that the test began with."""
    before = settings.local.get(agent.lower())
    try:
        settings.refresh(None, agent)
    except (CliqError, OSError):
        return True
    return settings.local[agent.lower()] != before
