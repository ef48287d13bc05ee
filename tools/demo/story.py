"""The tests and runs that the demo starts, so that each page has something to show."""

from collections.abc import Iterator
from typing import Any

import yaml

from tools.demo import org
from tools.demo.site import WORKSPACE, Site
from tools.demo.stand_ins.git_host import ISSUE_NUMBER

SUPPORT_TEAM = "@acme/support-reply"
_IN_A_WORKTREE = {"workspace": WORKSPACE, "worktree": True}


def play(site: Site) -> Iterator[str]:
    """Gives a line for each thing that it has to leave out."""
    machine = site.machine
    site.start("@acme/handbook", "Build the handbook")
    site.start("@acme/announcement", "Announce Lantern 2.0")
    if not machine.has_git:
        yield "Left out: @cliq/issue-to-pr and a review of a diff. Install git for them."
    elif machine.has_claude:
        inputs = {"issue": str(ISSUE_NUMBER), "test_command": "python3 test_prices.py"}
        site.start("@cliq/issue-to-pr", f"Issue {ISSUE_NUMBER}", inputs=inputs, **_IN_A_WORKTREE)
    else:
        site.start("@acme/tidy-up", "Tidy the shop's pages", **_IN_A_WORKTREE)
        yield "Left out: a run of @cliq/issue-to-pr. `make programs` installs Claude Code for it."

    team = SUPPORT_TEAM
    if reason := _why_no_clear_ideas(site):
        team = _publish_without_reply(site)
        yield f"Left out: the Clear Ideas agent of {SUPPORT_TEAM}. {reason}"
    _answer_tickets(site, team)
    for run in site.owner.data("runs/get")["items"]:
        site.settled(run["run_id"])


def _answer_tickets(site: Site, team: str) -> None:
    def start(ticket: int, note: str, **order: object) -> str:
        return site.start(team, f"Ticket {ticket}: {note}", inputs={"ticket": str(ticket)}, **order)

    first = start(101, "a new fault")
    start(999, "no such ticket")
    start(103, "too small a budget", budget={"max_total_tokens": 500})
    site.settled(first)
    start(102, "a fault that Cortex knows")
    tests = _start_tests(site)
    site.approve(first)
    for test_id in tests:
        site.wait("agents/get_test", lambda test: test["state"] != "pending", test_id=test_id)


def _start_tests(site: Site) -> list[str]:
    agents = ["zendesk", "openai-api", "claude-api", "ticket-diagnosis"]
    agents += ["git"] * site.machine.has_git + ["claude-code"] * site.machine.has_claude
    bodies = [{"name": name} for name in agents]
    bodies.append({"name": org.MCP_AGENT, "server": org.MCP_SERVER})
    return [site.owner.data("agents/test", **body)["test_id"] for body in bodies]


def _why_no_clear_ideas(site: Site) -> str | None:
    if not site.machine.has_node:
        return "Put Node 22.20 and npm on the PATH, or run `make programs`."

    def codes(check: Any) -> set[str]:
        return {problem["code"] for each in check["daemons"] for problem in each["problems"]}

    order = {"team": SUPPORT_TEAM, "inputs": {"ticket": "101"}}
    check = site.wait("runs/check", lambda check: "agent_building" not in codes(check), **order)
    if "agent_build_failed" in codes(check):
        return "npm could not install its runtime, and the Daemons tab says why."
    return None


def _publish_without_reply(site: Site) -> str:
    team = yaml.safe_load((org.SUPPORT_DESK / "team/team.yml").read_text("utf-8"))
    team |= {
        "name": "support-triage",
        "description": "Diagnoses a support ticket, and remembers the fault.",
        "phases": [phase for phase in team["phases"] if phase["name"] not in ("reply", "send")],
    }
    site.owner.data("teams/publish", files={"team.yml": yaml.safe_dump(team, sort_keys=False)})
    return f"@acme/{team['name']}"
