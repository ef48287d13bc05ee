"""`cliq daemon list` and `show`."""

from collections.abc import Iterator
from typing import Any

from cliq.cli.daemon.finding import RemoteDaemon, daemons_of, realm_of
from cliq.cli.remote import Remote
from cliq.core.wording import counted
from cliq.terminal import output


def list_daemons(org_slug: str | None, realm: str | None, *, as_json: bool) -> None:
    daemons = daemons_of(Remote.connect(org_slug), realm)
    if as_json:
        output.show_json(daemons)
    elif daemons:
        rows = (
            (d["id"][:8], d["name"], realm_of(d), _state(d), _load(d), _version(d), _labels(d))
            for d in daemons
        )
        output.show_table(rows, ("ID", "NAME", "REALM", "STATE", "LOAD", "VERSION", "LABELS"))
    else:
        output.say("No daemon is paired. Start one with `cliqd`.")


def show(found: RemoteDaemon, *, as_json: bool) -> None:
    daemon, runs = found.about, found.unfinished_runs()
    if as_json:
        output.show_json({**daemon, "runs": runs})
        return
    output.say((daemon["name"], "bold"), f"  {_state(daemon)}")
    facts = {
        "Id": daemon["id"],
        "Realm": realm_of(daemon),
        "Host": daemon["hostname"],
        "Takes": "Only its owner's runs" if daemon["owner_id"] else "Anyone's runs",
        "Labels": _labels(daemon),
        "Load": _load(daemon),
        "Version": _version(daemon),
        "Last seen": output.moment(daemon["last_heartbeat"]),
    }
    output.say()
    rows = (*facts.items(), *_inventory_rows(daemon["inventory"] or {}))
    output.show_table((label, fact) for label, fact in rows if fact)
    if runs:
        output.say()
        show_runs(runs)
    if daemon.get("drain"):
        output.say()
        show_drain(daemon)


def show_runs(runs: list[dict[str, Any]]) -> None:
    rows = ((run["run_id"][:8], run["state"], run["run_name"]) for run in runs)
    output.show_table(rows, ("RUN", "STATE", "NAME"))


def show_drain(daemon: dict[str, Any]) -> None:
    drain = daemon["drain"]
    if not drain["is_safe_to_stop"]:
        output.say(f"Do not stop it yet: it has {work_of(drain)}.")
    else:
        output.say("It is safe to stop." if daemon["status"] == "online" else "It is offline.")
    if waiting := drain["runs_waiting"]:
        output.say(
            f"It has {counted(waiting, 'run')} waiting for a person, which a restart keeps. "
            "An answer sets the daemon to work again."
        )
    if queued := drain["runs_queued"]:
        output.say(f"{counted(queued, 'queued run')} can go to no other daemon, and will wait.")


def work_of(drain: dict[str, Any]) -> str:
    counts = {"run": drain["runs_at_work"], "test": drain["tests_at_work"]}
    at_work = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    if at_work:
        return f"{at_work} at work"
    return f"{counted(drain['runs_waiting'], 'run')} waiting for a person"


def _inventory_rows(inventory: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Agents", ", ".join(f"{a['name']}@{a['version']}" for a in inventory.get("agents", ()))
    for label, key in {"Programs": "binaries", "Variables": "env"}.items():
        yield label, ", ".join(inventory.get(key, ()))
    yield "Workspaces", ", ".join(inventory.get("workspaces", ()))
    yield "Settings", ", ".join(inventory.get("settings", ()))
    for build in inventory.get("builds", ()):
        yield f"Build of {build['name']}", build["error"] or "In progress"
    for fault in inventory.get("faults", ()):
        yield "Fault", fault


def _state(daemon: dict[str, Any]) -> str:
    if not (drain := daemon.get("drain")):
        return str(daemon["status"])
    return f"{daemon['status']}, {'drained' if drain['is_safe_to_stop'] else 'draining'}"


def _load(daemon: dict[str, Any]) -> str:
    return f"{daemon['load']} of {daemon['capacity']}"


def _version(daemon: dict[str, Any]) -> str:
    outdated = " (outdated)" if daemon.get("is_outdated") else ""
    return f"{daemon.get('version') or 'unknown'}{outdated}"


def _labels(daemon: dict[str, Any]) -> str:
    return ", ".join(daemon.get("labels", ()))
