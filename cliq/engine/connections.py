"""A connection test: an agent's `on_test`, in a scratch folder and under a time limit."""

import asyncio
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from cliq.core.errors import CliqError
from cliq.core.spec import AgentSpec
from cliq.core.wording import quote
from cliq.engine.hosts import PhaselessHost
from cliq.engine.invocation import (
    Failure,
    Invocation,
    Output,
    Result,
    invoke,
)
from cliq.engine.settings import RunSettings
from cliq.protocol.commands import TEST_SECONDS
from cliq.protocol.daemons import ListedTool


@dataclass(frozen=True, slots=True)
class ConnectionResult:
    passed: bool
    message: str  # redacted
    tools: tuple[ListedTool, ...] = ()  # of an MCP server


async def try_connection(
    agent: str,
    version: str | None,
    settings: RunSettings,
    log: Callable[[str], None] = lambda text: None,
) -> ConnectionResult:
    """Whatever the agent or the machine's settings do wrong comes back as a failed test."""
    try:
        async with asyncio.timeout(TEST_SECONDS):
            result = await _invoke(agent, version, settings, _Host(log))
    except TimeoutError:
        message = f"The test did not end within {TEST_SECONDS} seconds, and was stopped."
        return ConnectionResult(
            False, f"{message} Check the service's address, and that it can be reached."
        )
    except (CliqError, OSError) as error:
        return ConnectionResult(False, settings.redactor.text(str(error)))
    match result:
        case Output(text):
            return ConnectionResult(True, text.strip() or "It works.")
        case Failure(code, message):
            return ConnectionResult(False, message.strip() or f"It failed with {quote(code)}.")
    return ConnectionResult(False, "The agent asked for input, which a test cannot give.")


async def _invoke(agent: str, version: str | None, settings: RunSettings, host: "_Host") -> Result:
    settings.refresh(None, agent)
    with tempfile.TemporaryDirectory(prefix="cliq-test-", ignore_cleanup_errors=True) as scratch:
        invocation = Invocation(
            agent=agent,
            version=version,
            run_id=str(uuid4()),
            phase="test",
            workspace=Path(scratch),
            is_test=True,
            hub_settings=settings.hub.get(agent.lower(), {}),
            local_settings=settings.local[agent.lower()],
            get_token=settings.get_token,
            secrets=frozenset(settings.secrets),
            other_secrets=frozenset(settings.other_secrets),
        )
        return (await invoke(invocation, host)).result


class _Host(PhaselessHost):
    """A test has no run, so nothing that the agent says on the way is kept."""

    subject = "A test"

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log

    def found(self, agent: AgentSpec) -> None:
        # A program that knows nothing of tests would do its real work instead.
        if not agent.has_test:
            raise CliqError(f"This machine's copy of {quote(agent.name)} has no connection test.")

    def log(self, text: str, step: str = "") -> None:
        self._log(text)

    def event(self, event_type: str, payload: Any) -> None:
        pass
