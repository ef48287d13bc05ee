"""`cliq status` and `cliq runs`."""

import shlex
from collections import Counter
from datetime import timedelta
from typing import Any

from cliq.cli.remote import Remote
from cliq.cli.runs.finding import AnyRun
from cliq.cli.runs.steps import show_steps
from cliq.core.budgets import Budget
from cliq.core.pricing import cost_text
from cliq.core.printed import plain
from cliq.core.problems import Problem
from cliq.core.wording import one_line, quote
from cliq.protocol.reports import USAGE_COUNTS
from cliq.protocol.states import UNFINISHED
from cliq.terminal import output

_MOST_NESTED = 20
_MODEL_HEADERS = (
    "MODEL",
    "TOKENS IN",
    "TOKENS OUT",
    "CACHE READ",
    "CACHE WRITTEN",
    "CALLS",
    "COST",
)
_STYLES = {"completed": "green", "failed": "red", "crashed": "red", "awaiting_input": "yellow"}


def styled(state: str) -> output.Part:
    return state.replace("_", " "), f"bold {_STYLES.get(state, '')}"


def supply_command(run_id: str, names: list[str]) -> str:
    pairs = (f"-i {shlex.quote(name)}=VALUE" for name in names)
    return " ".join([f"cliq supply {run_id[:8]}", *pairs])


def list_runs(
    filters: dict[str, str | None], limit: int, org_slug: str | None, *, as_json: bool
) -> None:
    page = Remote.connect(org_slug).call("runs/get", **filters, limit=limit)
    runs, total = page["items"], page["total"]
    if as_json:
        output.show_json(runs)
    elif runs:
        _show_runs(runs)
        if total > len(runs):
            output.say(f"These are the newest {len(runs)} of {total:,} runs.", err=True)
    else:
        output.say("No run matches.")


def show_status(run: AnyRun, *, as_json: bool) -> None:
    about = run.status()
    if as_json:
        output.show_json(about)
        return
    output.say((run.name, "bold"), "  ", styled(about["state"]))
    output.say_lines(plain(about["error"] or ""), indent="  ")
    by = f" by {about['started_by']}" if "started_by" in about else ""
    usage = about["usage"]
    facts = {
        "Id": run.id,
        "Team": "@".join(filter(None, [about["team_label"], about["team_version"]])),
        "Created": output.moment(about["created_at"]) + by,
        "Branch": about.get("branch"),
        "Budget": str(Budget.of(about.get("budget", {}))),
        "Trigger": about.get("trigger_name"),
        "So far" if about["state"] in UNFINISHED else "Took": _clock(about.get("duration_ms")),
        "Cost": _cost_of([usage["run"]]),
        "Requirement": about["requirement"] and quote(one_line(about["requirement"])),
        "Page": about.get("url"),
        "Log": about.get("log"),
    }
    output.say()
    output.show_table((name, fact) for name, fact in facts.items() if fact)
    if about["phases"]:
        output.say()
        headers = ("PHASE", "STATUS", "ATTEMPT", "AGENT", "TOOK", "COST", "ERROR")
        output.show_table((_phase_row(each, usage["phases"]) for each in about["phases"]), headers)
    show_steps(about.get("steps", []), about["phases"])
    if models := usage.get("models"):
        output.say()
        output.show_table(map(_model_row, models), _MODEL_HEADERS)
    if nested := about.get("nested_runs"):
        output.say()
        output.say(("Nested runs", "bold"))
        _show_nested(nested)
    _show_waits(about)


def _show_nested(runs: list[dict[str, Any]]) -> None:
    """Of a large map's items, only some of those that did not complete."""
    if len(runs) <= _MOST_NESTED:
        _show_runs(runs)
        return
    counts = Counter(run["state"] for run in runs).most_common()
    output.say(", ".join(f"{count:,} {state}" for state, count in counts), ".")
    if open_or_failed := [run for run in runs if run["state"] != "completed"]:
        _show_runs(open_or_failed[-_MOST_NESTED:])


def _show_waits(about: dict[str, Any]) -> None:
    if problems := about.get("waiting_for"):
        output.say()
        output.show_problems(map(Problem.from_dict, problems), "")
    for review in about.get("reviews", ()):
        output.say()
        output.say("It waits for a review: ", (f"cliq review {review['id'][:8]}", "cyan"))
    if asked := about.get("asks_for"):
        command = supply_command(about["run_id"], asked["inputs"])
        output.say()
        output.say("It waits for inputs: ", (command, "cyan"))
        output.say_lines(asked["message"], indent="  ")


def _show_runs(runs: list[dict[str, Any]]) -> None:
    rows = (
        (
            r["run_id"][:8],
            r["state"],
            output.moment(r["created_at"]),
            r["team_label"],
            r["run_name"],
        )
        for r in runs
    )
    output.show_table(rows, ("ID", "STATE", "CREATED", "TEAM", "NAME"))


def _phase_row(phase: dict[str, Any], used: list[dict[str, Any]]) -> tuple[str, ...]:
    start, end = phase["started_at"], phase["completed_at"]
    took = _clock(end - start) if start and end else ""
    error = plain(phase["error"] or "").partition("\n")[0][:200]
    agent = "@".join(filter(None, [phase["agent"], phase.get("agent_version")]))
    cost = _cost_of([each for each in used if each["phase"] == phase["phase"]])
    return phase["phase"], phase["status"], str(phase["attempt"]), agent, took, cost, error


def _model_row(share: dict[str, Any]) -> tuple[str, ...]:
    return share["model"], *(f"{share[count]:,}" for count in USAGE_COUNTS), _cost_of([share])


def _cost_of(parts: list[dict[str, Any]]) -> str:
    """Empty if there are none, or if the Hub is of the first release, which tells no costs."""
    if not parts or "cost_usd" not in parts[0]:
        return ""
    known = sum(part["known_cost_usd"] for part in parts)
    return cost_text(None if any(part["cost_usd"] is None for part in parts) else known, known)


def _clock(milliseconds: int | None) -> str:
    if milliseconds is None:
        return ""
    return str(timedelta(seconds=max(round(milliseconds / 1000), 0)))
