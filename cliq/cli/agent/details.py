"""`cliq agent info`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from cliq.cli.agent.lookup import not_found, report_shadowing, summary_of
from cliq.client import RefusedError
from cliq.core.formats import load_spec
from cliq.core.secrecy import MASK
from cliq.core.spec import AgentSpec, Field, Setting
from cliq.machine.agents_path import AgentsPath
from cliq.machine.credentials import NotLoggedInError, current_hub
from cliq.terminal import output


def show_nearest(name: str, *, as_json: bool) -> None:
    """The agent on this machine, or else the Hub's."""
    path = AgentsPath.configured(output.warn)
    if agent := path.resolve(name):
        report_shadowing(agent)
        if as_json:
            output.show_json({**summary_of(agent), "manifest": agent.manifest.content})
        else:
            origin = "built-in" if agent.manifest.is_builtin else str(agent.manifest.path)
            _show(agent.spec, {"From": origin})
        return
    try:
        show_on_hub(name, None, None, as_json=as_json)
    except NotLoggedInError:
        raise not_found(name, path) from None
    except RefusedError as refusal:
        raise not_found(name, path) if refusal.code == "not_found" else refusal from None


def show_on_hub(name: str, version: str | None, org_slug: str | None, *, as_json: bool) -> None:
    hub = current_hub()
    org = hub.org(org_slug)
    agent = hub.call("agents/get_details", org_id=org.id, name=name, version=version)
    if as_json:
        output.show_json(agent)
        return
    versions = ", ".join(row["version"] for row in agent["versions"])
    facts = {"From": hub.agent_page(org, agent["name"]), "Versions": versions}
    _show(load_spec(agent["manifest"], agent["format"], agent["version"]), facts)


def _show(spec: AgentSpec, origin: Mapping[str, str]) -> None:
    output.say((spec.name, "bold"), f" {spec.version}")
    facts = {
        "About": spec.description,
        "Type": spec.agent_type,
        "Format" if spec.is_runnable else "Runs on": spec.product,
        **origin,
        "Entry": spec.entry,
        "Needs cliq": spec.min_cliq_version,
        "Binaries": ", ".join(spec.binaries),
        "Environment": ", ".join(spec.env),
        "Output": spec.output.text,
    }
    output.show_table(fact for fact in facts.items() if fact[1])
    inputs, actions = spec.inputs.values(), spec.actions.values()
    presets = spec.mcp.presets.values() if spec.mcp else ()
    _section("INPUT", "TYPE", [(f.name, f.type, _about_input(f)) for f in inputs])
    _section("ACTION", "DIRECTION", [(a.name, a.direction, a.description) for a in actions])
    _section("SETTING", "NEED", [_setting_row(setting) for setting in spec.settings])
    _section("MCP PRESET", "TRANSPORT", [(p.name, p.transport, p.description) for p in presets])
    parts = [(p.name, p.kind, str(p.facts.get("description", ""))) for p in spec.parts]
    _section("PART", "KIND", parts)


def _section(subject: str, kind: str, rows: list[tuple[str, str, str]]) -> None:
    if rows:
        output.say()
        output.show_table(rows, (subject, kind, "ABOUT"))


def _about_input(field: Field) -> str:
    alternatives = " or ".join(field.required_unless)
    notes = [
        f"required unless {alternatives}" if alternatives else "required" if field.required else "",
        "given at run time" if field.runtime else "",
        "one of " + ", ".join(map(str, field.enum)) if field.enum else "",
        _default(field.default),
    ]
    return _with_notes(field.description, notes)


def _setting_row(setting: Setting) -> tuple[str, str, str]:
    notes = [
        *(f"when {peer} is {value}" for peer, value in setting.when.items()),
        f"unless {' or '.join(setting.required_unless)} is set" if setting.required_unless else "",
        "" if setting.type == "string" else setting.type,
        "one of " + ", ".join(setting.choices) if setting.choices else "",
        "secret" if setting.secret else "",
        _default(MASK if setting.secret and setting.default else setting.default),
    ]
    need = "required" if setting.required else "optional"
    return setting.key, need, _with_notes(setting.description, notes)


def _default(value: Any) -> str:
    return "" if value is None else f"default {json.dumps(value, ensure_ascii=False)}"


def _with_notes(description: str, notes: Iterable[str]) -> str:
    said = "; ".join(filter(None, notes))
    return f"{description} ({said})" if said else description
