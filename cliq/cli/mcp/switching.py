"""`cliq mcp enable`, `add` and `disable`."""

import sys
from collections.abc import Collection
from dataclasses import asdict

from cliq.cli import entering
from cliq.cli.mcp import preview
from cliq.cli.mcp.listing import report_oauth, report_overridden_servers, servers_of
from cliq.cli.settings.stores import Store
from cliq.core.errors import CliqError
from cliq.core.secrecy import MASK, MCP_SECRET_PREFIX
from cliq.core.settings.pasting import read_servers
from cliq.core.settings.resolution import Resolution
from cliq.core.settings.secret_warnings import secret_warnings
from cliq.core.settings.servers import secrets_of
from cliq.core.spec import AgentSpec, McpSupport
from cliq.core.wording import quote, suggest
from cliq.machine import settings
from cliq.terminal import output


def enable_preset(
    store: Store, agent: str, name: str, *, secret_stdin: bool, replace: bool, as_json: bool
) -> None:
    spec = store.spec(agent)
    presets, saved = _support(spec).presets, store.saved_servers()
    offered = {each: secrets_of(preset.connection) for each, preset in presets.items()} | saved
    if name not in offered:
        raise CliqError(f"{quote(spec.name)} has no preset {quote(name)}.", suggest(name, offered))
    secrets = {}
    if secret_stdin:
        former = _support(spec).former_presets.get(name)
        wanted = offered[name] or (secrets_of(former.connection) if former else [])
        secrets = _piped_secret(name, wanted)
    elif sys.stdin.isatty() and name not in saved:
        secrets = _ask_for_secrets(store.resolve(spec), offered[name])
    store.enable_preset(spec, name, secrets, replace=replace)
    for warning in secret_warnings(secrets):
        output.warn(warning.message)
    _report_enabled(store, spec, [name], as_json=as_json)


def add_servers(
    store: Store, agent: str, file: str, marked: list[str], *, dry_run: bool, as_json: bool
) -> None:
    spec = store.spec(agent)
    support = _support(spec)
    text = entering.file_text(file)
    report = store.add_servers(spec, text, marked, dry_run=dry_run)
    for problem in report.problems if dry_run else report.warnings:
        output.warn(problem.message)
    if dry_run:
        preview.show(report.outcomes, as_json=as_json)
    else:  # a Hub of the first release does not say which it added
        _report_enabled(store, spec, read_servers(text, support, {}, ()).servers, as_json=as_json)


def disable_server(store: Store, agent: str, name: str, *, as_json: bool) -> None:
    now = store.resolve(store.spec(agent))
    servers = {server.name: server for server in servers_of(now, {})}
    if name not in servers:
        message = f"{quote(now.spec.name)} has no server {quote(name)} {store.where}."
        raise CliqError(message, suggest(name, servers))
    store.disable_server(now.spec, name)
    if as_json:
        output.show_json({"agent": now.spec.name, "name": name, "disabled": servers[name].enabled})
    elif servers[name].enabled:
        output.say("Disabled ", (name, "bold"), f" for {now.spec.name} {store.where}.")
    else:
        output.say((name, "bold"), f" was not enabled for {now.spec.name} {store.where}.")
    report_overridden_servers(store, now)


def _support(spec: AgentSpec) -> McpSupport:
    if spec.mcp is None:
        raise CliqError(f"{quote(spec.name)} does not support MCP.")
    return spec.mcp


def _piped_secret(server: str, names: list[str]) -> dict[str, str]:
    if len(names) != 1:
        message = f"{quote(server)} takes {len(names)} secrets, and --secret-stdin gives one."
        raise CliqError(message, "Leave it out, and you are told how to set any that is missing.")
    text = entering.piped(secret=True)
    if text.strip() in ("", MASK):
        raise CliqError(f"Standard input holds no value for {names[0]}.")
    return {names[0]: text}


def _ask_for_secrets(now: Resolution, names: list[str]) -> dict[str, str]:
    """Those that have no value yet. A blank answer leaves one for later."""
    secrets = {}
    for name in names:
        entry = now.entries[MCP_SECRET_PREFIX + name]
        if entry.text is None and (setting := entry.setting):
            if about := " ".join(filter(None, [setting.description, setting.help_url])):
                output.say(about, err=True)
            secrets[name] = entering.ask(name, secret=True)
    return secrets


def _report_enabled(
    store: Store, spec: AgentSpec, names: Collection[str], *, as_json: bool
) -> None:
    now = store.resolve(spec)
    servers = [server for server in servers_of(now, store.oauth(now)) if server.name in names]
    if as_json:
        output.show_json([asdict(server) for server in servers])
    for server in servers:
        if not as_json:
            output.say("Enabled ", (server.name, "bold"), f" for {spec.name} {store.where}.")
        report_oauth(server)
        for secret in server.missing_secrets:
            key = settings.full_key(spec.name, MCP_SECRET_PREFIX + secret)
            command = store.command("settings", "set", key)
            output.warn(f"{quote(server.name)} still needs {secret}. Run {command}.")
    report_overridden_servers(store, now)
