"""Giving an agent the access tokens of its MCP servers that use OAuth."""

from collections.abc import Mapping
from typing import Any

from cliq.core.errors import CliqError
from cliq.core.settings.servers import Servers
from cliq.core.wording import quote, with_hint
from cliq.engine.invocation.outcomes import PhaseError
from cliq.engine.invocation.requests import Invocation


async def tokens_for(invocation: Invocation, servers: Servers) -> dict[str, str]:
    """By the server's name."""
    tokens = {}
    for name, server in servers.items():
        if invocation.get_token and server.get("oauth") and "url" in server:
            try:
                tokens[name] = await invocation.get_token(invocation.agent, server["url"])
            except CliqError as error:
                said = f"The MCP server {quote(name)} got no token. {error.message}"
                raise PhaseError("oauth_unavailable", with_hint(said, error.hint)) from None
    return tokens


def add_tokens(payload: dict[str, Any], tokens: Mapping[str, str]) -> None:
    """As credentials too, by which the built-ins know to keep them out of files and arguments."""
    for name, token in tokens.items():
        authorize(payload["mcp_servers"][name], token)
        payload["credentials"][f"mcp.tokens.{name}"] = token


def authorize(server: dict[str, Any], token: str) -> None:
    others = {k: v for k, v in server.get("headers", {}).items() if k.lower() != "authorization"}
    server["headers"] = others | {"Authorization": f"Bearer {token}"}
