"""`cliq agent register` and `unregister`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import typer

from cliq.cli.agent.drafts import Draft
from cliq.cli.agent.validation import reject, reject_breaking
from cliq.cli.remote import Remote
from cliq.cli.team.breaks import show_breaks
from cliq.client import RefusedError
from cliq.core.errors import CliqError
from cliq.core.problems import Problem, errors_in, tally
from cliq.core.wording import quote
from cliq.machine.credentials import current_hub
from cliq.machine.manifests import NAME_MISMATCH
from cliq.terminal import output

_CLONE_SECONDS = 600  # the Hub has its own limit, and says when that is passed
_DONE = {"created": "Registered ", "overwritten": "Overwrote "}


def register(
    drafts: Sequence[Draft],
    org_slug: str | None,
    *,
    force: bool,
    fail_on_break: bool,
    as_json: bool,
) -> None:
    if builtin := next((draft.checked.spec for draft in drafts if draft.is_builtin), None):
        hint = "To register an agent of your own by that name, give its folder."
        raise CliqError(f"{quote(builtin.name)} is built in, so every org has it already.", hint)
    # The Hub judges a manifest, all but what only this machine can know. Several are judged
    # here first, so that one fault does not leave a marketplace half installed.
    errors = [error for draft in drafts for error in errors_in(draft.problems)]
    if any(len(drafts) > 1 or error.code == NAME_MISMATCH for error in errors):
        reject([(draft, draft.problems) for draft in drafts], as_json=as_json)
    names = Counter(draft.checked.spec.key for draft in drafts if draft.checked.spec)
    if twins := [name for name, count in names.items() if count > 1]:
        raise CliqError(f"Several of these agents are named {quote(twins[0])}.", "Rename them.")
    remote = Remote.connect(org_slug)
    agents = []
    for draft in drafts:
        try:
            agent = remote.call(
                "agents/register", **draft.body, force=force, fail_on_break=fail_on_break
            )
        except RefusedError as refusal:
            if refusal.code == "invalid_manifest":
                reject([(draft, draft.placed(refusal.problems))], as_json=as_json)
            if impact := refusal.details.get("impact"):
                reject_breaking(remote, impact, as_json=as_json)
            raise
        agents.append({**agent, "url": remote.hub.agent_page(remote.org, agent["name"])})
        if not as_json:
            draft.show(draft.placed(map(Problem.from_dict, agent["problems"])))
            show_breaks(remote, agent["impact"], "breaks")
            _say_done(remote, agents[-1])
    if as_json:
        output.show_json(agents if len(agents) > 1 else agents[0])


def install(
    source: str,
    ref: str | None,
    only: str | None,
    org_slug: str | None,
    *,
    force: bool,
    as_json: bool,
) -> None:
    """Have the Hub clone a repository of blueprints."""
    remote = Remote.connect(org_slug)
    remote.hub.timeout = _CLONE_SECONDS
    try:
        installed = remote.call(
            "agent-blueprints/install",
            source=source,
            ref=ref,
            blueprint_id=only,
            force=force or None,
        )
    except RefusedError as refusal:
        if not refusal.problems:
            raise
        if as_json:
            output.show_json({"valid": False, "problems": refusal.details["problems"]})
        else:
            output.show_problems(refusal.problems, "")
        raise CliqError(f"Nothing was installed: {source} has {tally(refusal.problems)}.") from None
    agents = [
        {**agent, "url": remote.hub.agent_page(remote.org, agent["name"])} for agent in installed
    ]
    if as_json:
        output.show_json(agents)
        return
    for agent in agents:
        output.show_problems(map(Problem.from_dict, agent["problems"]), "")
        _say_done(remote, agent)


def _say_done(remote: Remote, agent: dict[str, Any]) -> None:
    label, org = (f"{agent['name']} {agent['version']}", "bold"), remote.org.slug
    if agent["outcome"] in _DONE:
        output.say(_DONE[agent["outcome"]], label, f" in {org}.")
    else:
        output.say(label, f" is already registered in {org}, unchanged.")
    output.say(agent["url"])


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
