"""Where an expert's tools come from: CLIO itself, `mcp_servers`, and the older descriptors."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clio.experts import Expert
from cliq.core.formats.clio.folders import Folder
from cliq.core.formats.clio.markdown import Page, mapping_of, names_in, text_of
from cliq.core.secrecy import is_literal_credential, looks_secret
from cliq.core.spec import Setting
from cliq.core.wording import listing, nearest, quote

# Those of clio-agent 0.9.5b8.
BUILT_IN_TOOLS = (
    *("shell_bash", "ssh_execute", "ask_user", "view_image", "view_pdf"),
    *("fs_read_file", "fs_propose_edit", "fs_apply_edit_write"),
    *("fs_list_directory", "fs_search_text"),
    *("clio_search", "clio_search_read", "connected_data_download"),
    *("create_a2ui_surface", "update_a2ui_components", "update_a2ui_data_model"),
    *("delete_a2ui_surface", "inspect_a2ui_surface", "capture_a2ui_surface"),
    *("memory_search_sessions", "memory_read_session_summary", "memory_read_context_frame"),
    *("publish_dashboard_report", "prepare_document", "prepare_document_runtime"),
    *("prepare_execution_runtime", "query_tasks", "observe_tasks", "wait_tasks", "cancel_tasks"),
    *("get_task_result", "get_agent_task_output", "observe_agent_tasks", "wait_agent_tasks"),
    *("message_agent", "send_agent_message", "pause_agent", "resume_agent", "restart_agent"),
)
_SUPPLIED_BY_CLIO = ("CLIO_BLUEPRINT_DIR", "CLIO_PROVENANCE_CONFIG")
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*+)(?::-([^}]{0,1000}+))?\}")
_TRANSPORTS = ("stdio", "http", "streamable-http", "sse")


@dataclass(frozen=True)
class Server:
    name: str
    declaration: Any

    @property
    def target(self) -> str:
        """Its address, or its command line."""
        fields = self.declaration
        if not isinstance(fields, dict):
            return str(fields or "")
        arguments = fields.get("args") if isinstance(fields.get("args"), list) else []
        words = [fields.get("url") or fields.get("command") or "", *(arguments or ())]
        return " ".join(map(str, words))


@dataclass(frozen=True)
class Descriptor:
    page: Page
    id: str
    transport: str
    tools: tuple[str, ...]


def read_servers(node: Node) -> list[Server]:
    """CLIO's validator never looks inside a declaration, so a fault there is only a warning."""
    for server in node.children():
        if not re.fullmatch(r"[a-z0-9-]+", str(server.key)):
            message = f"CLIO cannot start a server named {server.label}."
            server.warn(
                "invalid_name", message, "Use lower-case letters, digits and `-`.", at_key=True
            )
        if not Server("", server.value).target.strip():
            server.warn("missing_field", "The server needs `command` or `url`.", "Add one of them.")
        for entry in (*server["env"].children(), *server["headers"].children()):
            text = entry.value if isinstance(entry.value, str) else ""
            if is_literal_credential(str(entry.key), text) and not VARIABLE.search(text):
                message = f"Everyone in the org can read this value of {entry.label}."
                entry.warn("literal_credential", message, "Write `${NAME}` in its place.")
    return [Server(str(server.key), server.value) for server in node.children()]


def settings_of(servers: Sequence[Server]) -> tuple[Setting, ...]:
    """One for each `${VAR}`. Without a default it is required, and held as a secret."""
    users: dict[str, dict[str, None]] = {}
    defaults: dict[str, str | None] = {}
    for server in servers:
        for found in variables_in(server.declaration):
            users.setdefault(found[1], {})[server.name] = None
            defaults[found[1]] = None if found[2] is None else defaults.get(found[1], found[2])
    return tuple(
        Setting(
            key=name,
            required=default is None,
            description=f"For the MCP server {listing(users[name], 'and').replace('`', '')}",
            default=default,
            secret=default is None or looks_secret(name),
        )
        for name, default in defaults.items()
        if name not in _SUPPLIED_BY_CLIO
    )


def variables_in(value: Any) -> Iterator[re.Match[str]]:
    if isinstance(value, str):
        yield from VARIABLE.finditer(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from variables_in(item)


def read_descriptor(page: Page, folder: Folder) -> Descriptor:
    meta, transport = page.meta, None
    if page.document.readable:
        transport = meta["transport"].require(f"Use {listing(_TRANSPORTS)}.").choice(_TRANSPORTS)
    if transport == "stdio":
        _check_launch(meta, folder)
    elif transport:
        meta["url"].require("Add the server's address.").filled_text()
    if transport:
        message = "CLIO keeps a descriptor's server off until someone enables it."
        meta.warn("descriptor_disabled", message, "Declare it under `mcp_servers` in AGENT.md.")
    name = text_of(meta, "id", "name") or PurePosixPath(page.path).stem
    return Descriptor(page, name, transport or "", tuple(dict(names_in(meta["tools"]))))


def _check_launch(meta: Node, folder: Folder) -> None:
    install = mapping_of(meta.first_of("install", "deployment"))
    runtime = mapping_of(meta.first_of("runtime", "run"))
    method = install.first_of("method", "type", "manager")
    launch = text_of(meta, "command") or text_of(runtime, "command")
    if method.value in ("local", "pack-local", "python"):
        script = (install if text_of(install, "path", "script") else runtime).first_of(
            "path", "script"
        )
        if (path := script.as_typed()) and not folder.holds(path):
            script.report(
                "unknown_reference", f"There is no file {quote(path)}.", "Add the script."
            )
        launch = launch or path or ""
    elif method.value in ("uvx", "npx", "binary", "command"):
        launch = launch or text_of(install, "package", "name", "binary")
    elif method.present and not launch:
        method.warn("invalid_choice", "CLIO cannot start a server installed this way.")
    if not launch:
        message = "A `stdio` descriptor needs a command."
        meta["command"].report("missing_field", message, "Add `command`, or an `install` block.")


def check_tools(
    expert: Expert, known: Collection[str], servers: Collection[str], described: Mapping[str, str]
) -> None:
    """`described` gives the descriptor of each tool that has one."""
    for name, place in expert.tools.items():
        if name in known or name.partition("_")[0] in servers:
            continue
        if name in described:
            message = (
                f"{quote(name)} is off until its descriptor {quote(described[name])} is enabled."
            )
        else:
            message = f"The tool {quote(name)} is neither built in nor from a declared server."
        place.report("unknown_tool", message, partial(_tool_hint, name, known), near=name)


def _tool_hint(name: str, known: Collection[str]) -> str:
    if match := nearest(name, known):
        return f"Did you mean {quote(match)}?"
    server = quote(name.partition("_")[0])
    return f"In AGENT.md, declare {server} under `mcp_servers`, or list the tool in `host_tools`."
