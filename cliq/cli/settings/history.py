"""`cliq settings history`, `undo`, `forget` and `compare`, which only the Hub can answer."""

from typing import Any

from cliq.cli.remote import Remote
from cliq.cli.settings import stores
from cliq.client import RefusedError
from cliq.core.wording import counted
from cliq.machine.settings import refusal
from cliq.terminal import output

_WIDEST = 60  # characters of a value in a table; `--json` has them all


def show_history(
    agent: str, key: str | None, limit: int, org: str | None, realm: str | None, *, as_json: bool
) -> None:
    remote = Remote.connect(org)
    realm_id = remote.realm_id(realm)
    page = remote.call(
        "agents/get_settings_history", name=agent, key=key, realm_id=realm_id, limit=limit
    )
    if as_json:
        output.show_json(page["items"])
    elif not page["items"]:
        output.say("No value has changed there. Secrets have no history.")
    else:
        rows = (
            (
                each["id"],
                output.moment(each["changed_at"]),
                each["changed_by"],
                each["key"],
                _from_to(each),
            )
            for each in page["items"]
        )
        output.show_table(rows, ("ID", "WHEN", "BY", "KEY", "CHANGE"))
        if page["next_cursor"]:
            output.say(f"These are the newest {len(page['items'])} of {page['total']}.", err=True)


def undo(change_id: str, org: str | None, *, force: bool, as_json: bool) -> None:
    try:
        change = Remote.connect(org).call(
            "agents/undo_setting_change", change_id=change_id, force=force
        )
    except RefusedError as error:
        raise refusal(error.problems) if error.problems else error from None
    if as_json:
        output.show_json(change)
    else:
        key = f"agents.{change['agent']}.{change['key']}"
        output.say("Undid the change of ", (key, "bold"), f". It is now {_side(change, 'old')}.")


def forget(key: str, org: str | None, *, as_json: bool) -> None:
    now, own_key = stores.choose(True, org, None).locate(key)
    count = Remote.connect(org).call(
        "agents/forget_settings_history", name=now.spec.name, key=own_key
    )
    if as_json:
        output.show_json({"key": key, "forgotten": count})
    else:
        output.say(f"Forgot {counted(count, 'change')} of ", (key, "bold"), ".")


def compare(agent: str, org: str | None, *, as_json: bool) -> None:
    """A row for each value that a key has, so that it fits however many realms there are."""
    found = Remote.connect(org).call("agents/compare_settings", name=agent)
    if as_json:
        output.show_json(found)
        return
    places: dict[tuple[str, str, str], list[str]] = {}
    for key in found["levels"][0]["settings"]:
        for level in found["levels"]:
            cell = level["settings"][key]
            row = (key, _shown(cell), cell["source"] or "")
            places.setdefault(row, []).append(level["realm"] or "(org)")
    if not places:
        output.say(f"{found['name']} declares no settings.")
        return
    everywhere = len(found["levels"])
    rows = (
        (*row, "everywhere" if len(at) == everywhere else ", ".join(at))
        for row, at in places.items()
    )
    output.show_table(rows, ("KEY", "VALUE", "SOURCE", "WHERE"))


def _from_to(change: dict[str, Any]) -> str:
    return (
        "unreadable" if change["unreadable"] else f"{_side(change, 'old')} → {_side(change, 'new')}"
    )


def _side(change: dict[str, Any], side: str) -> str:
    if change[side] is None:
        return "(inherited)" if change["realm_id"] else "(not set)"
    return output.clipped(change[side], _WIDEST)


def _shown(cell: dict[str, Any]) -> str:
    if cell["unreadable"]:
        return "(unreadable)"
    if cell["link"]:
        whose = f"the {cell['link_source']}'s" if cell["link_source"] else "no such secret"
        return f"{cell['link']} ({whose})"
    if cell["value"] is None:
        return "(missing)" if cell["required"] else "(not set)" if cell["applies"] else "(not used)"
    return output.clipped(cell["value"], _WIDEST) + (" (wrong)" if cell["invalid"] else "")
