"""The blueprint's MCP servers, whose tools it calls `<server>_<tool>`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cliq.builtins.mcp_client.link import Link
from cliq.builtins.model_api.loop import mcp_seconds
from cliq.builtins.model_api.servers import started
from cliq.builtins.model_api.tools import Tool
from cliq.core.formats.clio.connections import connection_of
from cliq.core.formats.clio.tools import Server, variables_in
from cliq.core.wording import quote
from cliq.sdk import AgentError
from cliq.sdk.runners import RunnerContext


@contextmanager
def server_tools(
    declared: Sequence[Server], ctx: RunnerContext
) -> Iterator[dict[str, tuple[Tool, bool]]]:
    """Each with whether it may write. As MCP has it, one may unless it says that it only reads."""
    offers = {}
    with started({each.name: _link(each, ctx) for each in declared}, mcp_seconds(ctx)) as servers:
        for server in servers:
            prefix = f"{server.name}_"
            for tool in server.tools:
                only_reads = tool.annotations and tool.annotations.read_only_hint
                for name in (prefix + tool.name.removeprefix(prefix), prefix + tool.name):
                    offers[name] = server.offer(tool, name), not only_reads
        yield offers


def _link(server: Server, ctx: RunnerContext) -> Link:
    values = {**ctx.settings, "CLIO_BLUEPRINT_DIR": ctx.definition["path"]}
    read = dict.fromkeys(found[1] for found in variables_in(server.declaration))
    try:
        connection = connection_of(server, values)
    except ValueError as error:
        message = f"The MCP server {quote(server.name)} could not be started. {error}."
        raise AgentError("mcp_failed", message) from None
    return Link(connection, [name for name in read if name in ctx.credentials], ctx.workspace)
