"""The tools of a phase's MCP servers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import anyio
import mcp
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import types

from cliq.builtins.mcp_client.link import Link
from cliq.builtins.model_api.tools import Tool, free_name
from cliq.core.errors import CliqError
from cliq.core.secrecy import MCP_SECRET_PREFIX
from cliq.core.settings.servers import Connection
from cliq.core.wording import quote
from cliq.sdk import AgentError, LlmContext


@contextmanager
def server_tools(ctx: LlmContext, *, seconds: float, read_only: bool) -> Iterator[list[Tool]]:
    """Those of the servers that are enabled for the agent."""
    links = {
        name: Link(connection, _secrets_in(connection, ctx), ctx.workspace)
        for name, connection in ctx.mcp_servers.items()
    }
    tools: list[Tool] = []
    with started(links, seconds) as servers:
        for server in servers:
            kept = [each for each in server.tools if not (read_only and _says_it_writes(each))]
            ctx.log.info(f"The MCP server {quote(server.name)} offers {len(kept)} tool(s).")
            for each in kept:
                tools.append(server.offer(each, free_name(f"{server.name}__{each.name}", tools)))
        yield tools


@contextmanager
def started(links: Mapping[str, Link], seconds: float) -> Iterator[list["Server"]]:
    """Each server has that many seconds to start, and for each call."""
    with start_blocking_portal() as portal, ExitStack() as stack:
        servers = [Server(name, link, portal, seconds) for name, link in links.items()]
        for server in servers:
            server.start()
            stack.callback(server.stop)
        yield servers


class Server:
    """The library is asynchronous, so it runs in the portal's thread."""

    def __init__(self, name: str, link: Link, portal: BlockingPortal, seconds: float) -> None:
        self.name, self._link, self._portal, self._seconds = name, link, portal, seconds
        self._open = ExitStack()

    def start(self) -> None:
        session = self._portal.wrap_async_context_manager(self._link.opened(self._seconds))
        try:
            self._client, self.tools = self._open.enter_context(session)
        except Exception as error:
            raise self._failure("could not be started", error) from None

    def offer(self, tool: types.Tool, name: str) -> Tool:
        schema = {"properties": {}, **tool.input_schema}
        return Tool(name, tool.description or "", schema, partial(self.call, tool.name))

    def stop(self) -> None:
        with suppress(Exception):  # the work is done, or has failed for a better reason
            self._open.close()

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        try:
            result = self._portal.call(self._call, tool, arguments)
        except Exception as error:
            # An error that the server itself gave is the model's to deal with.
            if type(error) is mcp.MCPError and self._link.status in (None, 400):
                raise CliqError(error.message) from None
            raise self._failure(f"failed in {quote(tool)}", error) from None
        text = "\n".join(map(_text_of, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise CliqError(text or "It failed.")
        return text

    async def _call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        with anyio.fail_after(self._seconds):
            return await self._client.call_tool(tool, arguments)

    def _failure(self, what: str, error: BaseException) -> AgentError:
        slow = f"It did not answer within {self._seconds:g} s. Check it, or raise `mcp_timeout`."
        why = self._link.why(error, if_slow=slow)
        return AgentError("mcp_failed", f"The MCP server {quote(self.name)} {what}. {why}")


def _secrets_in(connection: Connection, ctx: LlmContext) -> list[str]:
    whole = json.dumps(connection)
    return [
        key.removeprefix(MCP_SECRET_PREFIX)
        for key, text in ctx.credentials.items()
        if key.startswith(MCP_SECRET_PREFIX) and json.dumps(text)[1:-1] in whole
    ]


def _says_it_writes(tool: types.Tool) -> bool:
    hints = tool.annotations
    if hints is None or hints.read_only_hint:
        return False
    return hints.read_only_hint is False or bool(hints.destructive_hint)


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[{block.type} content is left out]"
