"""The test of an MCP server: connecting with its real values, and listing its tools."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cliq.core.errors import CliqError
from cliq.core.redaction import Redactor
from cliq.core.requirements import unmet_by_servers, unmet_oauth, unmet_settings
from cliq.core.settings.resolution import Resolution
from cliq.core.settings.servers import Connection, secrets_of
from cliq.core.spec import ANY_SERVER, AgentSpec
from cliq.core.wording import one_line, quote
from cliq.engine.connections import ConnectionResult
from cliq.engine.invocation.launching import resolve_settings
from cliq.engine.invocation.oauth import authorize
from cliq.engine.invocation.payload import servers_of
from cliq.engine.invocation.processes import Module, inherited_environment, started
from cliq.engine.invocation.transcript import Transcript
from cliq.engine.settings import RunSettings
from cliq.machine.requirements import PROGRAMS
from cliq.protocol.commands import TEST_SECONDS
from cliq.protocol.daemons import MAX_TOOL_DESCRIPTION, MAX_TOOLS, ListedTool

SERVER_SECONDS = TEST_SECONDS - 15  # which leaves time to stop it, and to say that it was slow

_PROBE = Module("cliq.builtins.mcp_client.probe")
_LAST_WORDS = 600  # characters of a server's standard error


async def try_server(agent: str, server: str, settings: RunSettings) -> ConnectionResult:
    """The agent need not be on this machine. Whatever goes wrong comes back as a failed test."""
    try:
        now = _resolved(agent, settings).for_testing(server)
        if not now.servers:
            return ConnectionResult(
                False, f"No MCP server {quote(server)} is enabled for {quote(agent)}."
            )
        if unmet := [*unmet_settings(now), *unmet_oauth(now), *unmet_by_servers(now, PROGRAMS)]:
            return ConnectionResult(False, " ".join(each.message for each in unmet))
        with tempfile.TemporaryDirectory(prefix="cliq-test-", ignore_cleanup_errors=True) as folder:
            return await _probe(now, server, Path(folder), settings)
    except (CliqError, OSError) as error:
        return ConnectionResult(False, settings.redactor.text(str(error)))


def _resolved(agent: str, settings: RunSettings) -> Resolution:
    settings.refresh(None, agent)
    spec, key = AgentSpec(agent, "", "", "llm", mcp=ANY_SERVER), agent.lower()
    return resolve_settings(spec, settings.hub.get(key, {}), settings.local[key])


async def _probe(
    now: Resolution, server: str, folder: Path, settings: RunSettings
) -> ConnectionResult:
    connection = servers_of(now, folder)[server]
    if now.servers[server].get("oauth") and "url" in connection:
        authorize(connection, await settings.get_token(now.spec.name, now.servers[server]["url"]))
    asked = {
        "connection": connection,
        "secrets": secrets_of(now.servers[server]),
        "seconds": SERVER_SECONDS,
        "most": MAX_TOOLS + 1,
    }
    # A server may repeat its arguments or its address, which only admins may read.
    redactor = Redactor(settings.secrets, {*settings.other_secrets, *_literals(connection)})
    printed, complaints = bytearray(), Transcript(redactor, lambda text: None, keep=_LAST_WORDS)
    async with started(
        _PROBE,
        cwd=folder,
        env=inherited_environment(),
        stdin=json.dumps(asked).encode(),
        stdout=printed.extend,
        stderr=complaints.write,
    ) as process:
        code = await process.wait()
    complaints.flush()
    if code:
        raise CliqError(f"The test of {quote(server)} ended with code {code}.")
    found = json.loads(printed)
    if "tools" in found:
        return _listed(found["tools"], settings.redactor, redactor)
    said = f" It said: {one_line(complaints.text)}" if complaints.text.strip() else ""
    return ConnectionResult(
        False, f"Could not connect to {quote(server)}. {redactor.text(found['error'])}{said}"
    )


def _listed(
    found: list[dict[str, Any]], of_names: Redactor, of_texts: Redactor
) -> ConnectionResult:
    tools = tuple(
        ListedTool(
            name=of_names.text(each["name"]),
            description=of_texts.text(each["description"])[:MAX_TOOL_DESCRIPTION],
        )
        for each in found[:MAX_TOOLS]
    )
    count = f"more than {MAX_TOOLS:,}" if len(found) > MAX_TOOLS else len(found)
    return ConnectionResult(True, f"It offers {count} tool{'' if count == 1 else 's'}.", tools)


def _literals(connection: Connection) -> Iterator[str]:
    """Each whole, and in the parts that a server may have read out of it."""
    texts = [
        *connection.get("args", ()),
        *connection.get("env", {}).values(),
        *connection.get("headers", {}).values(),
        *re.split("[/?&]", connection.get("url", ""))[3:],  # all that follows the host
    ]
    for text in texts:
        yield from (text, *re.split('[=;,&"]', text))
