"""`cliq mcp library`, `save`, `delete`, `enable-all` and `disable-all`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import typer

from cliq.cli import entering
from cliq.cli.mcp import preview
from cliq.client import RefusedError
from cliq.core.settings.pasting import Outcome
from cliq.machine import settings
from cliq.machine.credentials import current_hub
from cliq.terminal import output


def show_library(org: str | None, *, as_json: bool) -> None:
    servers = _call("get", org)["items"]
    if as_json:
        output.show_json(servers)
    elif servers:
        rows = (
            (server["name"], server["kind"], use["agent"], use["realm"], use["status"])
            for server in servers
            for use in [each for each in server["used_by"] if each["realm"]]
            or [{"agent": "", "realm": "", "status": "unused"}]
        )
        output.show_table(rows, ("SERVER", "KIND", "AGENT", "REALM", "STATUS"))
    else:
        output.say("The org has no MCP servers. `cliq mcp save FILE` saves one.")


def save(
    org: str | None,
    file: str,
    links: Mapping[str, str],
    description: str | None,
    marked: list[str],
    *,
    dry_run: bool,
    as_json: bool,
) -> None:
    text = entering.file_text(file)
    reply = _call(
        "save",
        org,
        servers=text,
        links=links,
        description=description,
        make_secret=marked,
        dry_run=dry_run,
    )
    _warn(reply["problems"])
    if dry_run:
        preview.show([*map(Outcome.from_dict, reply["preview"])], as_json=as_json)
        return
    if as_json:
        output.show_json(reply["items"])
        return
    for server in reply["items"]:
        name, agents = server["name"], dict.fromkeys(use["agent"] for use in server["used_by"])
        reach = f"It reached {', '.join(agents)}."
        offer = f"`cliq mcp enable-all {name}` gives it to every agent."
        output.say("Saved ", (name, "bold"), f". {reach if agents else offer}")
        for placeholder, secret in server["links"].items():
            output.say(f"  ${{{placeholder}}} is the shared secret {secret}.")


def delete(org: str | None, name: str, *, force: bool, as_json: bool) -> None:
    _call("delete", org, name=name, force=force)
    output.show_result(
        {"name": name, "deleted": True}, "Deleted ", (name, "bold"), ".", as_json=as_json
    )


def switch_all(
    verb: Literal["enable", "disable"],
    org: str | None,
    realm: str | None,
    name: str,
    *,
    as_json: bool,
) -> None:
    if realm == "":  # an unset variable in a script must not come to mean the whole org
        raise typer.BadParameter("it is empty.", param_hint="--realm")
    hub = current_hub()
    realm_id = hub.realm(hub.org(org), realm).id if realm else None
    reach = _call(verb, org, name=name, realm_id=realm_id)
    if as_json:
        output.show_json(reach)
        return
    agents = ", ".join(reach["agents"]) or "no agent"
    output.say(f"{verb.title()}d ", (name, "bold"), f" for {agents}.")
    for reason in reach["skipped"].values():
        output.warn(reason)
    _warn(reach["problems"])


def _call(verb: str, org: str | None, **body: Any) -> Any:
    hub = current_hub()
    try:
        return hub.call(f"mcp/{verb}", org_id=hub.org(org).id, **body)
    except RefusedError as error:
        raise settings.refusal(error.problems) if error.problems else error from None


def _warn(problems: Iterable[Mapping[str, Any]]) -> None:
    for problem in problems:
        output.warn(problem["message"])
