"""The schema of a runtime config."""

import re
from dataclasses import replace
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import values
from cliq.core.formats.clearideas.sandbox import sandbox
from cliq.core.formats.clearideas.values import filled, is_url, name_fault, positive
from cliq.core.formats.rules import MapOf, named, not_empty, refuse_together, tagged
from cliq.core.shapes import Anything, Boolean, Custom, ListOf, Record, Shape, Text, TextOr
from cliq.core.wording import quote, suggest

FILE_NAMES = tuple(f"agent-runtime.config.{suffix}" for suffix in ("yaml", "yml", "json"))
_NATIVE_DRIVERS = ("openai", "anthropic", "google", "xai", "groq", "cohere")
BUILT_IN_PROVIDERS = {**{name: name for name in _NATIVE_DRIVERS}, "gemini": "google", "grok": "xai"}
_FEATURES = ("streaming", "tools", "structuredOutput", "reasoning", "imageInput")


def check_provider(node: Node, configured: Any) -> None:
    name, own = node.value, configured if isinstance(configured, dict) else {}
    if name and isinstance(name, str) and name not in own and name not in BUILT_IN_PROVIDERS:
        message = f"The provider {quote(name)} is neither built in nor in the config."
        node.report("unknown_provider", message, lambda: suggest(name, [*own, *BUILT_IN_PROVIDERS]))


@Custom
def _secret(node: Node) -> None:
    if isinstance(node.value, dict | list):
        _reference.check(node)
    else:
        message = f"{node.label} must refer to a secret, and not hold it."
        node.report("literal_secret", message, "Write `{env: NAME}`, and set NAME on the host.")


@Custom
def _address(node: Node) -> None:
    if not isinstance(node.value, str):
        _reference.check(node)
    elif not is_url(node.value):
        message = f"{node.label} is not a URL, so a run fails when it first uses it."
        node.warn("invalid_url", message, "Start it with `https://`.")


@Custom
def _scope(node: Node) -> None:
    not_empty.check(node)
    if isinstance(node.value, str) and node.value.isspace():
        node.warn(values.REFUSED, f"{node.label} is blank.", "Name a scope, or remove it.")


@Custom
def _digest(node: Node) -> None:
    if (text := node.text()) is not None and not re.fullmatch(r"sha256:[0-9a-f]{64}", text):
        hint = "Write `sha256:` and 64 hexadecimal digits in lower case."
        node.report("invalid_value", f"The digest of {node.label} is malformed.", hint)


def _has_base_url(provider: Node) -> None:
    if provider["driver"].value == "openai-compatible":
        provider["baseURL"].require("An `openai-compatible` provider needs its address.")


def _check_read_tools(connection: Node) -> None:
    tools = {tool.value for tool in connection["tools"].children() if isinstance(tool.value, str)}
    reading = connection["readTools"]
    listed = [(tool.value, tool) for tool in reading.children()]
    listed += [(pin.key, pin) for pin in connection["toolIntegrity"]["digests"].children()]
    for name, tool in listed:
        if isinstance(name, str) and name not in tools:
            message = f"{quote(name)} is not among the connection's `tools`."
            tool.report("unknown_reference", message, "Add it there, or remove it here.")
    if connection["mode"].value in (None, "read") and not reading.value:
        message = "A connection in `read` mode, the default, must list its `readTools`."
        reading.report("missing_field", message, "List the tools that only read.")


def _check_credentials(connection: Node) -> None:
    refuse_together(connection, ["auth", "bearerToken"])
    for header in connection["headers"].children() if connection["auth"].present else ():
        if str(header.key).lower() == "authorization":
            message = "`auth` and an Authorization header cannot be used together."
            header.report("conflicting_fields", message, "Keep one.", at_key=True)


def _check_profiles(config: Node) -> None:
    for profile in config["models"].children():
        check_provider(profile["provider"], config["providers"].value)


def _check_commands(config: Node) -> None:
    known = {workspace.key for workspace in config["workspaces"].children()}
    for command in config["sandbox"]["commands"].children():
        for name in command["workspaces"].children():
            if isinstance(name.value, str) and name.value not in known:
                message = f"The config has no workspace {quote(name.value)}."
                name.report("unknown_workspace", message, "Add it to `workspaces`.")


def _has_active_key(signing: Node) -> None:
    active, keys = signing["activeKeyId"], signing["keys"].value
    if isinstance(active.value, str) and isinstance(keys, dict) and active.value not in keys:
        message = "`activeKeyId` names none of the `keys`."
        active.report("unknown_reference", message, "Use the id of one of them.")


_reference = Record.strict({"env*": values.environment_name})
_provider = Record.strict(
    {
        "driver*": Text((*_NATIVE_DRIVERS, "openai-compatible")),
        "baseURL": _address,
        "apiKey": _secret,
        "headers": MapOf(_secret),
        **dict.fromkeys(["includeUsage", "supportsStructuredOutputs"], Boolean()),
    },
    _has_base_url,
)
_capabilities = Record.strict(
    {
        **dict.fromkeys(_FEATURES, Boolean()),
        **dict.fromkeys(["maxInputTokens", "maxOutputTokens"], positive),
    }
)
_profile = Record.strict(
    {
        **dict.fromkeys(["provider*", "model*"], not_empty),
        "options": Record(),
        "capabilities": _capabilities,
    }
)
_auth = tagged(
    "type",
    {
        "none": Record.strict({"type": Anything()}),
        "bearer": Record.strict({"type": Anything(), "token*": _secret}),
        "oauth": Record.strict({"type": Anything(), "profile": named(name_fault)}),
        "client_credentials": Record.strict(
            {
                "type": Anything(),
                **dict.fromkeys(["clientId*", "clientSecret*"], _secret),
                "scopes": ListOf(_scope),
            }
        ),
    },
)
_connection = Record.strict(
    {
        "driver*": Text(("mcp",)),
        "transport": Text(("streamable-http",)),
        "url*": _address,
        "tools*": ListOf(not_empty, filled=True),
        "readTools": ListOf(not_empty),
        "mode": values.mode,
        "required": Boolean(),
        **dict.fromkeys(["connectTimeoutMs", "toolTimeoutMs"], positive),
        "headers": MapOf(_secret),
        "bearerToken": _secret,
        "auth": _auth,
        "toolIntegrity": Record.strict(
            {"digests*": MapOf(_digest), "onFailure": Text(("fail", "exclude"))}
        ),
    },
    _check_read_tools,
    _check_credentials,
)
_ANY_WORKSPACE: dict[str, Shape] = {
    "driver": Anything(),
    "mode": values.mode,
    "attach": Text(("auto", "never")),
}
_local_workspace = Record.strict(
    {
        **_ANY_WORKSPACE,
        "root*": TextOr(Text(), _reference),
        **dict.fromkeys(["include", "exclude"], ListOf(filled)),
        **dict.fromkeys(["maxFiles", "maxFileBytes", "maxTotalBytes"], positive),
    }
)
_workspace = tagged("driver", {"local": _local_workspace, "host": Record.strict(_ANY_WORKSPACE)})
_signing = Record.strict(
    {
        "activeKeyId*": not_empty,
        "keys*": MapOf(_secret, lambda key: None if key else "Give the key an id."),
        "require": Boolean(),
    },
    _has_active_key,
)
_messages = Record.strict(
    {
        "signing": _signing,
        "media": Record.strict({"maxInlineBytes": positive}),
        "limits": Record.strict(
            dict.fromkeys(["maxSuppliedMessages", "maxSuppliedBytes"], positive)
        ),
    }
)
runtime_config = Record.strict(
    {
        "version*": values.schema_version,
        "providers": MapOf(_provider, name_fault),
        "models": MapOf(_profile, name_fault),
        "connections": MapOf(_connection, name_fault),
        "workspaces": MapOf(_workspace, name_fault),
        "sandbox": sandbox,
        "messages": _messages,
    },
    _check_profiles,
    _check_commands,
)


def _only(record: Record, *keys: str) -> Record:
    return replace(record, slots={key: record.slots[key] for key in keys})


_modes = ListOf(values.mode)
_kept_connection = _only(
    _connection, "url", "auth", "bearerToken", "headers", "mode", "tools", "readTools", "required"
)
_kept_workspace = Record.strict(
    {"driver*": Text(("local", "host")), "root": TextOr(Text(), _reference), "mode": values.mode}
)
_kept_sandbox = Record.strict(
    {
        "driver*": not_empty,
        "commands*": MapOf(Record.strict({"workspaces": ListOf(not_empty), "modes": _modes})),
        "shell*": Record.strict({"enabled": Boolean(), "modes": _modes}),
    }
)
# All that the Hub keeps of a config: one is cut down to this, and an exported one is held to it.
# Members can read it, so it must have no place for free text.
kept_config = Record.strict(
    {
        "providers*": MapOf(_only(_provider, "driver", "baseURL", "apiKey", "headers"), name_fault),
        "models*": MapOf(_only(_profile, "provider", "model", "capabilities"), name_fault),
        "connections*": MapOf(_kept_connection, name_fault),
        "workspaces*": MapOf(_kept_workspace, name_fault),
        "sandbox": _kept_sandbox,
        "messages": Record.strict(
            {"signing": Record.strict({"keys*": MapOf(_secret), "require": Boolean()})}
        ),
    },
    _check_profiles,
    _check_commands,
)
