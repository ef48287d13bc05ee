"""`cliq apply`: sending a folder to the Hub, and printing the plan."""

from collections import Counter
from pathlib import Path
from typing import Any

from cliq.cli.remote import Remote
from cliq.cli.repository.gathering import gather
from cliq.client import RefusedError
from cliq.core import documents
from cliq.core.errors import CliqError
from cliq.core.org_file import ORG_FILE, read_org_file
from cliq.core.paths import inside
from cliq.core.problems import Problem, errors_in, tally
from cliq.machine import files
from cliq.terminal import output

_SECONDS = 600  # the Hub checks every team
_MARKS = {"create": ("+", "green"), "change": ("~", "yellow"), "remove": ("-", "red")}
_REMEDIES = {
    "secret": "Store it with `cliq secret set`.",
    "value": "Enter it with `cliq settings set`.",
    "person": "Invite them, and apply again.",
    "service_token": "Make it, and apply again.",
    "daemon": "Pair it, and apply again.",
}


def apply(folder: Path, org_slug: str | None, *, as_json: bool, **options: bool) -> None:
    if not folder.is_dir():
        raise CliqError(f"{folder} is not a folder.", "Name the top of the repository.")
    if (folder / "cliq.yaml").exists() and not (folder / ORG_FILE).exists():
        raise CliqError(f"{folder} has a cliq.yaml, which is not read.", f"Name it {ORG_FILE}.")
    text = files.read_text(inside(folder, ORG_FILE)) if (folder / ORG_FILE).exists() else None
    document = documents.from_value({}) if text is None else read_org_file(text)
    if document.has_errors:
        _finish(_refusal(document.problems), as_json=as_json)
    found = gather(folder, document.root["ignore"].texts())
    if errors_in(found.problems):
        _finish(_refusal(found.problems), as_json=as_json)
    if text is None and not (found.agents or found.teams):
        hint = "`cliq export FOLDER` writes an org as such a folder."
        raise CliqError(f"{folder} has no agent, no team and no {ORG_FILE}.", hint)
    remote = Remote.connect(org_slug or document.root["org"].value)
    remote.hub.timeout = _SECONDS
    try:
        plan = remote.call(
            "orgs/apply", org_file=text, agents=found.agents, teams=found.teams, **options
        )
    except RefusedError as refusal:
        if refusal.code != "invalid_folder":
            raise
        plan = dict(refusal.details)
    plan["problems"] = [*(problem.as_dict() for problem in found.problems), *plan["problems"]]
    _finish(plan, remote.org.slug, as_json=as_json)


def _refusal(problems: list[Problem]) -> dict[str, Any]:
    nothing: dict[str, Any] = {"changes": [], "breaks": [], "missing": []}
    listed = [problem.as_dict() for problem in problems]
    return {"valid": False, "applied": False, **nothing, "problems": listed}


def _finish(plan: dict[str, Any], org: str = "", *, as_json: bool) -> None:
    problems = [*map(Problem.from_dict, plan["problems"])]
    if as_json:
        output.show_json(plan)
    else:
        # Without the lines themselves: one may hold a secret, and this goes to a pull request.
        output.show_problems(problems, "")
        if plan["valid"]:
            _show_changes(plan)
        _show_breaks(plan)
        if plan["valid"]:
            _show_missing(plan)
            output.say(_summary(plan, org))
    if not plan["valid"]:
        raise CliqError(f"Nothing was changed: the folder has {tally(problems)}.")


def _show_changes(plan: dict[str, Any]) -> None:
    for change in plan["changes"]:
        output.say(_MARKS[change["action"]], f" {change['kind']} ", (change["name"], "bold"))
        for detail in change["details"]:
            output.say("    ", detail)
    if plan["changes"]:
        output.say()


def _show_breaks(plan: dict[str, Any]) -> None:
    verb = "breaks" if plan["applied"] else "would break"
    for broken in plan["breaks"]:
        output.say(f"This {verb} the {broken['kind']} ", (broken["name"], "bold"), ":")
        output.show_problems(map(Problem.from_dict, broken["problems"]), "")


def _show_missing(plan: dict[str, Any]) -> None:
    if not plan["missing"]:
        return
    output.say("The org lacks these, which blocks nothing:")
    for each in plan["missing"]:
        kind, users = each["kind"].replace("_", " "), "; ".join(each["needed_by"])
        remedy = _REMEDIES.get(each["kind"], "")
        output.say(f"  {kind} ", (each["name"], "bold"), f", for {users}. {remedy}")
    output.say()


def _summary(plan: dict[str, Any], org: str) -> str:
    counts = Counter(change["action"] for change in plan["changes"])
    if not counts:
        return f"No changes: {org} matches the folder."
    if plan["applied"]:
        done = (f"{counts[action]} {action.removesuffix('e')}ed" for action in _MARKS)
        return f"Applied to {org}: {', '.join(done)}."
    planned = ", ".join(f"{counts[action]} to {action}" for action in _MARKS)
    return f"Plan for {org}: {planned}. Nothing was changed."
