"""The environment variables that an agent's config names, as that agent's settings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import reach
from cliq.core.secrecy import looks_secret
from cliq.core.spec import Setting
from cliq.core.wording import quote

_USUAL_KEYS = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google": "GOOGLE_GENERATIVE_AI_API_KEY",
    "xai": "XAI_API_KEY",
    "groq": "GROQ_API_KEY",
    "cohere": "COHERE_API_KEY",
}
_CREDENTIALS = {"token": "token", "clientId": "client id", "clientSecret": "client secret"}


def settings_of(agent: Node, config: Any) -> tuple[Setting, ...]:
    """A name with several uses is required, or secret, if any of them makes it so."""
    found: dict[str, Setting] = {}
    for use in _uses(agent, config):
        first = found.setdefault(use.key, use)
        found[use.key] = replace(
            first,
            required=first.required or use.required,
            secret=first.secret or use.secret,
            type=first.type if first.type == use.type else "string",
        )
    return tuple(found.values())


def _uses(root: Node, config: Any) -> Iterator[Setting]:
    for agent in reach.agents_in(root):
        providers = dict(reach.provider_of(model, config) for model in reach.models_in(agent))
        for name, provider in providers.items():
            yield from _of_provider(f"the provider {quote(name)}", provider) if provider else ()
        vital = reach.vital_connections(agent, config)
        bound = reach.bound(agent, "connections", config)
        for name, connection in {binding["ref"].value: each for binding, each in bound}.items():
            for setting in _of_connection(f"the connection {quote(name)}", connection):
                yield replace(setting, required=name in vital)
        for binding, workspace in reach.bound(agent, "workspaces", config):
            what = f"The folder of the workspace {quote(binding['ref'].value)}"
            yield from _address(workspace.get("root"), what, "string")
    for name, key in config.get("messages", {}).get("signing", {}).get("keys", {}).items():
        yield from _secret(key, f"The key {quote(name)} that signs messages")


def _of_provider(owner: str, provider: Any) -> Iterator[Setting]:
    usual = {"env": name} if (name := _USUAL_KEYS.get(provider["driver"])) else None
    yield from _address(provider.get("baseURL"), f"The address of {owner}")
    yield from _secret(provider.get("apiKey", usual), f"The API key of {owner}")
    yield from _of_headers(owner, provider)


def _of_connection(owner: str, connection: Any) -> Iterator[Setting]:
    yield from _address(connection["url"], f"The address of {owner}")
    credentials = connection.get("auth", {"token": connection.get("bearerToken")})
    for key, noun in _CREDENTIALS.items():
        yield from _secret(credentials.get(key), f"The {noun} of {owner}")
    yield from _of_headers(owner, connection)


def _of_headers(owner: str, definition: Any) -> Iterator[Setting]:
    for name, source in definition.get("headers", {}).items():
        yield from _secret(source, f"The header {quote(name)} for {owner}")


def _secret(source: Any, description: str) -> Iterator[Setting]:
    if isinstance(source, dict):
        yield Setting(source["env"], required=True, description=description, secret=True)


def _address(source: Any, description: str, kind: str = "url") -> Iterator[Setting]:
    for setting in _secret(source, description):
        yield replace(setting, secret=looks_secret(setting.key), type=kind)
