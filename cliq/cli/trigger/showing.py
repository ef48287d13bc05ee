"""`cliq trigger list`, `show` and `firings`."""

from typing import Any

from cliq.cli.remote import Remote
from cliq.cli.trigger.finding import RemoteTrigger, triggers_of
from cliq.core.budgets import Budget
from cliq.core.templates import text_of
from cliq.terminal import output

_FACTS = {
    "Id": "id",
    "Team": "team",
    "Acts as": "made_by",
    "Paused": "paused_reason",
    "URL": "url",
    "Overlap": "overlap",
    "Daemon": "daemon_id",
    "Workspace": "workspace",
    "Worktree": "worktree",
    "Ref": "ref",
    "Priority": "priority",
    "Run name": "run_name",
    "Requirement": "requirement",
}


def list_triggers(team: str | None, org_slug: str | None, *, as_json: bool) -> None:
    remote, ref = Remote.for_team(team, org_slug) if team else (Remote.connect(org_slug), None)
    triggers = triggers_of(remote, str(ref) if ref else None)
    if as_json:
        output.show_json(triggers)
    elif triggers:
        rows = (
            (t["id"][:8], t["name"], t["team"], _state(t), t["last_state"] or "", _when(t))
            for t in triggers
        )
        output.show_table(rows, ("ID", "NAME", "TEAM", "STATE", "LAST", "FIRES"))
    else:
        output.say("There are no triggers. Add one with `cliq trigger create`.")


def show(trigger: dict[str, Any], *, as_json: bool) -> None:
    if as_json:
        output.show_json(trigger)
        return
    output.say((trigger["name"], "bold"), f"  {trigger['kind']}, {_state(trigger)}")
    facts = {
        "Fires": _when(trigger),
        "Once per": trigger.get("once_per"),  # which an earlier Hub lacks
        "Next": trigger["next_run_at"] and output.moment(trigger["next_run_at"]),
        **{label: trigger[name] for label, name in _FACTS.items()},
        "Budget": str(Budget.of(trigger.get("budget") or {})),
        **{f"Input {name}": text_of(value) for name, value in trigger["inputs"].items()},
    }
    output.say()
    output.show_table((label, text_of(fact)) for label, fact in facts.items() if fact)


def list_firings(trigger: RemoteTrigger, limit: int, *, as_json: bool) -> None:
    firings = trigger.call("get_firings", limit=limit)["items"]
    if as_json:
        output.show_json(firings)
    elif firings:
        rows = (
            (output.moment(f["created_at"]), f["cause"], f["state"], _result(f)) for f in firings
        )
        output.show_table(rows, ("WHEN", "BY", "STATE", "RESULT"))
    else:
        output.say("It has not fired yet.")


def _state(trigger: dict[str, Any]) -> str:
    return "off" if not trigger["is_enabled"] else "paused" if trigger["paused"] else "on"


def _when(trigger: dict[str, Any]) -> str:
    if trigger["cron"]:
        return f"{trigger['cron']} ({trigger['timezone']})"
    match = ", ".join(f"{path}={text_of(value)}" for path, value in trigger["match"].items())
    return f"on events with {match}" if match else "on every event"


def _result(firing: dict[str, Any]) -> str:
    if firing["run_id"]:
        return f"{firing['run_id'][:8]} {firing['run_name']}: {firing['run_state']}"
    return firing["reason"] or "Its run is no longer kept."
