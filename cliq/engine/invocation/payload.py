"""The JSON that an agent reads on its standard input."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cliq.core import documents
from cliq.core.phases.fields import from_text
from cliq.core.secrecy import MCP_SECRET_PREFIX, looks_secret
from cliq.core.settings.resolution import Resolution
from cliq.core.settings.servers import SERVERS_KEY, filled, is_mcp_key
from cliq.core.shell import Script
from cliq.core.spec import Field
from cliq.engine.invocation import prompts
from cliq.engine.invocation.outcomes import CommandResult
from cliq.engine.invocation.requests import Invocation
from cliq.machine import files
from cliq.machine.agents_path import LocalAgent

PROTOCOL_VERSION = 1


def payload_of(
    invocation: Invocation,
    resolution: Resolution,
    scripts: Sequence[Script],
    checks: Sequence[CommandResult],
) -> dict[str, Any]:
    spec = resolution.spec
    entries = [
        entry
        for entry in resolution.entries.values()
        if entry.applies and entry.text is not None and not is_mcp_key(entry.key)
    ]
    settings = {entry.key: entry.text or "" for entry in entries}
    declared = {name: _value_of(each, invocation, settings) for name, each in spec.inputs.items()}
    declared = {name: value for name, value in declared.items() if value is not None}
    declared.pop("commands", None)  # as written they hold values, and must not reach a shell
    fields = {**invocation.fields, **declared}
    of_actions = (field for action in spec.actions.values() for field in action.phase_fields)
    extra = {field.name: fields[field.name] for field in of_actions if field.name in fields}
    role = fields.get("role") or ""
    requirement = invocation.requirement or str(invocation.inputs.get("task") or "")
    upstream_text = prompts.upstream_text(invocation.upstream)
    return {
        "protocol": PROTOCOL_VERSION,
        "agent": spec.name,
        "run_id": invocation.run_id,
        "phase": invocation.phase,
        "phase_type": "gate" if invocation.is_gate else "standard",
        "attempt": invocation.attempt,
        "workspace": str(invocation.workspace.absolute()),
        "scratch": invocation.scratch and str(invocation.scratch),
        "cliq_home": str(files.home().resolve()),
        "requirement": requirement,
        "role": role,
        "settings": settings,
        "inputs": dict(invocation.inputs),
        "phase_inputs": extra | declared,
        "config": fields.get("payload", {}),
        "messages": list(invocation.messages),
        "checkpoint": invocation.checkpoint,
        "remembered": dict(invocation.remembered),
        "notice": invocation.notice,
        "is_test": invocation.is_test,
        "feedback": invocation.feedback,
        "mcp_servers": servers_of(resolution, invocation.workspace),
        "upstream": {name: output.as_dict() for name, output in invocation.upstream.items()},
        "upstream_text": upstream_text,
        "commands": [
            {
                "run": script.text,
                "name": command.name,
                "scope": command.scope,
                "escalate_on_fail": command.escalate_on_fail,
            }
            for command, script in zip(invocation.commands, scripts, strict=True)
        ],
        "model": fields.get("model") or settings.get("model"),
        "api_key": settings.get("api_key"),
        "prompt": prompts.prompt(invocation, role, requirement, upstream_text, checks),
        "output_schema": prompts.output_schema(invocation),
        "check_results": [asdict(check) | {"passed": not check.exit_code} for check in checks],
        "route_targets": list(invocation.route_targets),
        "action": fields.get("action"),
        "sources": fields.get("sources") or [],
        "targets": fields.get("target_entries") or [],
        "credentials": {
            entry.key: entry.text
            for entry in resolution.in_use
            if entry.secret or looks_secret(entry.key)  # an agent may look here for `project_key`
            if entry.text is not None and entry.key != SERVERS_KEY
        },
    }


def definition_of(agent: LocalAgent) -> dict[str, Any]:
    """What a runner is told of the agent that it is to run."""
    found = agent.manifest.definition
    beside = found.submission.companions if found else {}
    return {
        "path": str(agent.manifest.path.absolute()),
        "folder": str(agent.manifest.folder.absolute()),
        "entry": str(agent.entry) if agent.has_code else None,
        "manifest": agent.manifest.content,
        "beside": {
            role: documents.read(each.text, as_javascript=True).value
            for role, each in beside.items()
        },
    }


def _value_of(field: Field, invocation: Invocation, settings: Mapping[str, str]) -> Any:
    """What the phase or the run gives, or else the setting of that name, or else the default."""
    given = (invocation.inputs if field.runtime else invocation.fields).get(field.name)
    if given is None:
        given = settings.get(field.name, field.default)
    return from_text(given, field.type) if isinstance(given, str) else given


def servers_of(resolution: Resolution, workspace: Path) -> dict[str, dict[str, Any]]:
    secrets = {
        key.removeprefix(MCP_SECRET_PREFIX): entry.text
        for key, entry in resolution.entries.items()
        if key.startswith(MCP_SECRET_PREFIX) and entry.text is not None
    }
    folder = str(workspace.absolute())
    return {name: filled(each, secrets, folder) for name, each in resolution.servers.items()}
