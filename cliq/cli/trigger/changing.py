"""`cliq trigger create`, `update`, `fire`, `replace-secret` and `delete`."""

import json
from typing import Any

from cliq.cli import entering
from cliq.cli.daemon.finding import daemon_id_of
from cliq.cli.remote import Remote
from cliq.cli.runs import following
from cliq.cli.runs.hub_runs import HubRun
from cliq.cli.trigger import showing
from cliq.cli.trigger.finding import RemoteTrigger
from cliq.client import RefusedError
from cliq.core.documents import normalise
from cliq.core.errors import CliqError
from cliq.core.problems import Problem, summarise, tally
from cliq.core.wording import quote, suggest
from cliq.terminal import output

_MAPPINGS = ("inputs", "match", "budget")


def create(
    team: str,
    fields: dict[str, Any],
    org_slug: str | None,
    realm: str | None,
    daemon: str | None,
    *,
    as_json: bool,
) -> None:
    remote, ref = Remote.for_team(team, org_slug)
    saved = remote.call("triggers/create", team=str(ref), **fields, **_place(remote, realm, daemon))
    _show_saved(saved, as_json=as_json)


def update(
    trigger: RemoteTrigger,
    fields: dict[str, Any],
    unset: list[str],
    realm: str | None,
    daemon: str | None,
    *,
    as_json: bool,
) -> None:
    """The Hub replaces each of `_MAPPINGS` whole, where the options change single keys."""
    keys = [key for name in _MAPPINGS for key in trigger.about.get(name) or {}]
    if stray := next((key for key in unset if key not in keys), None):
        raise CliqError(f"It has no input or match {quote(stray)}.", suggest(stray, keys))
    for name in _MAPPINGS:
        stored, given = trigger.about.get(name) or {}, fields[name] or {}
        kept = {key: value for key, value in stored.items() if key not in unset}
        fields[name] = kept | given if given or unset else None
    saved = trigger.call("update", **fields, **_place(trigger.remote, realm, daemon))
    _show_saved(saved, as_json=as_json)


def replace_secret(trigger: RemoteTrigger, *, as_json: bool) -> None:
    _show_saved(trigger.call("replace_secret"), as_json=as_json)


def delete(trigger: RemoteTrigger, *, as_json: bool) -> None:
    reply = trigger.call("delete")
    output.show_result(reply, "Deleted ", (trigger.about["name"], "bold"), ".", as_json=as_json)


def fire(trigger: RemoteTrigger, event_file: str | None, *, follow: bool, as_json: bool) -> None:
    try:
        firing = trigger.call("fire", event=_event(event_file) if event_file else None)
    except RefusedError as refusal:
        if refusal.code != "dispatch_refused":
            raise
        if as_json:
            output.show_json({"state": "refused", "run_id": None, **refusal.details})
        else:
            output.show_problems(refusal.problems, "", err=True)
        raise CliqError(f"Nothing was run: it has {tally(refusal.problems)}.") from None
    if as_json and not (follow and firing["run_id"]):
        output.show_json(firing)
    if not firing["run_id"]:
        raise CliqError(f"Nothing was run. {firing['reason']}")
    hub, org = trigger.remote.hub, trigger.remote.org
    run = HubRun(hub, org, firing["run_id"], firing["run_name"])
    output.say("Queued ", (run.name, "bold"), f" ({run.id}).", err=as_json)
    output.say(hub.run_page(org, run.id), err=as_json)
    if follow:
        following.follow_to_end(run, as_json=as_json)


def _place(remote: Remote, realm: str | None, daemon: str | None) -> dict[str, str | None]:
    realm_id = remote.realm_id(realm)
    return {"realm_id": realm_id, "daemon_id": daemon and daemon_id_of(remote, realm_id, daemon)}


def _event(file: str) -> Any:
    text = entering.file_text(file, "The event")
    try:
        return json.loads(normalise(text))
    except (ValueError, RecursionError) as error:
        raise CliqError(f"The event is not JSON: {error}.") from None


def _show_saved(saved: dict[str, Any], *, as_json: bool) -> None:
    showing.show(saved, as_json=as_json)
    if saved["secret"] and not as_json:
        output.say()
        output.say("Copy the secret now. It will not be shown again.")
        output.say_plainly(saved["secret"])
    if faults := summarise(map(Problem.from_dict, saved["problems"]), shown=3):
        output.warn(f"If it fired now, the run would be refused. {faults}")
