"""`cliq team list` and `info`."""

from typing import Any

from cliq.cli.remote import Remote
from cliq.core.problems import Problem
from cliq.core.teams import Bundle, Source, TeamRef
from cliq.core.templates import text_of
from cliq.core.wording import one_line
from cliq.terminal import output


def list_teams(query: str, tag: str | None, org_slug: str | None, *, as_json: bool) -> None:
    remote = Remote.connect(org_slug)
    teams: list[dict[str, Any]] = []
    cursor = ""
    while cursor is not None:
        page = remote.call("teams/get", query=query, tag=tag, limit=200, cursor=cursor)
        teams += page["teams"]
        cursor = page["next_cursor"]
    if as_json:
        output.show_json(teams)
    elif teams:
        rows = (
            (f"@{t['scope']}/{t['name']}", t["latest_version"], t["description"]) for t in teams
        )
        output.show_table(rows, ("TEAM", "VERSION", "DESCRIPTION"))
    else:
        output.say("No team matches.")


def show_team(label: str, org_slug: str | None, *, as_json: bool) -> None:
    remote, ref = Remote.for_team(label, org_slug)
    about = remote.call("teams/get_by_id", name=ref.name, scope=ref.scope, version=ref.version)
    if as_json:
        output.show_json({**about, "url": remote.page(ref)})
        return
    ref = TeamRef(ref.scope, ref.name, about["version"])
    team = Source(ref, Bundle({"team.yml": about["raw_manifest"]})).outline
    output.say((str(ref), "bold"), f"  {one_line(about['description'])}")
    output.say(remote.page(ref))
    output.say()
    phases = (
        (
            p.name,
            "support" if p.is_support else "finally" if p.is_final else p.type,
            str(p.team or p.agent),
            ", ".join(p.depends_on),
        )
        for p in team.by_name.values()
    )
    output.show_table(phases, ("PHASE", "TYPE", "RUNS", "AFTER"))
    if about["run_inputs"]:
        output.say()
        output.show_table(
            map(_input_row, about["run_inputs"]), ("INPUT", "TYPE", "DEFAULT", "DESCRIPTION")
        )
    output.say()
    output.say("Versions: ", ", ".join(version["version"] for version in about["versions"]))
    if about["problems"]:
        output.say()
    for problem in map(Problem.from_dict, about["problems"]):
        output.show_problems([problem], about["raw_manifest"] if problem.file == "team.yml" else "")


def _input_row(each: dict[str, Any]) -> tuple[str, ...]:
    default = (
        "(required)" if each["required"] and each["default"] is None else text_of(each["default"])
    )
    return each["name"], " | ".join(each["choices"]) or each["type"], default, each["description"]
