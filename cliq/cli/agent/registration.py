"""`cliq agent register` and `unregister`."""

from collections.abc import Iterable
from dataclasses import replace

import typer

from catalog.core.problems import Problem
from catalog.core.wording import quote
from cliq.cli import output
from cliq.cli.agent.lookup import find_manifest
from cliq.cli.agent.validation import reject, reject_breaking
from cliq.cli.team.breaks import show_breaks
from cliq.cli.team.remote import Remote
from cliq.client import RefusedError
from cliq.credentials import current_hub
from cliq.errors import CliqError
from cliq.manifests import NAME_MISMATCH, ManifestFile


def register(
    target: str,
    version: str | None,
    org_slug: str | None,
    *,
    force: bool,
    fail_on_break: bool,
    as_json: bool,
) -> None:
    manifest = find_manifest(target, skip_invalid=True)
    if manifest.is_builtin:
        hint = "To register an agent of your own by that name, give its folder."
        raise CliqError(f"{quote(target)} is built in, so every org has it already.", hint)
    # The Hub judges the manifest, all but what only this machine can know.
    if any(problem.code == NAME_MISMATCH for problem in manifest.problems):
        reject(manifest, manifest.problems, as_json=as_json)
    hub = current_hub()
    org = hub.org(org_slug)
    try:
        reply = hub.send(
            "agents/register",
            org_id=org.id,
            manifest=manifest.text,
            version=version,
            force=force,
            fail_on_break=fail_on_break,
        )
    except RefusedError as refusal:
        if refusal.code == "invalid_manifest":
            reject(manifest, _in_file(manifest, refusal.problems), as_json=as_json)
        if impact := refusal.details.get("impact"):
            reject_breaking(Remote(hub, org), impact, as_json=as_json)
        raise
    agent = reply.data
    page = hub.agent_page(org, agent["name"])
    if as_json:
        output.show_json({**agent, "url": page})
        return
    warnings = _in_file(manifest, map(Problem.from_dict, agent["problems"]))
    output.show_problems(warnings, manifest.text)
    show_breaks(Remote(hub, org), agent["impact"], "breaks")
    label = (f"{agent['name']} {agent['version']}", "bold")
    if agent["outcome"] == "unchanged":
        output.say(label, f" is already registered in {org.slug}, unchanged.")
    else:
        output.say("Registered " if reply.created else "Overwrote ", label, f" in {org.slug}.")
    output.say(page)


def unregister(
    name: str, version: str | None, org_slug: str | None, *, force: bool, as_json: bool
) -> None:
    if version == "":  # an unset variable in a script must not come to mean every version
        raise typer.BadParameter("it is empty.", param_hint="--agent-version")
    hub = current_hub()
    org = hub.org(org_slug)
    label = f"{name} {version}" if version else name
    if not hub.call("agents/deregister", org_id=org.id, name=name, version=version, force=force):
        hint = "`cliq agent list --on-hub` shows what is."
        raise CliqError(f"{quote(label)} is not registered in {org.slug}.", hint)
    if as_json:
        output.show_json({"name": name, "version": version, "org": org.slug, "removed": True})
    else:
        scope = "" if version else "every version of "
        output.say(f"Removed {scope}", (label, "bold"), f" from {org.slug}.")


def _in_file(manifest: ManifestFile, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(problem, file=str(manifest.path)) for problem in problems]
