"""`make demo`, through its own code, on a real Hub and cliqd."""

import signal
import statistics
from collections import Counter

import pytest

from tests.support.engine import files_holding
from tests.support.programs import program
from tools.demo import story
from tools.demo.machine import Machine
from tools.demo.site import set_up
from tools.demo.stand_ins.script import MARK


def test_the_daemon_gets_no_key_and_an_old_node_is_passed_over(tmp_path, monkeypatch):
    for name in ("node", "npm", "claude"):
        (tmp_path / name).write_text("#!/bin/sh\necho 22.19.0 /usr/bin/node\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "ours.pem")
    for name in ("ANTHROPIC_API_KEY", "CLAUDE_CONFIG_DIR", "CLIQ_API_URL", "HOME"):
        monkeypatch.setenv(name, "/the-users")

    machine = Machine(tmp_path / "machine", programs=tmp_path / "none")

    assert (machine.has_node, machine.has_claude, machine.has_git) == (False, False, False)
    assert "/the-users" not in machine.env.values()
    assert machine.env["NODE_EXTRA_CA_CERTS"] == "ours.pem"


@pytest.mark.usefixtures("clear_ideas_runtime")
def test_the_demo_runs_all_four_formats_and_insights_adds_its_runs_up(local_hub, tmp_path):
    program("claude")
    local_hub.start()
    with set_up(local_hub, Machine(tmp_path / "machine")) as site:
        assert list(story.play(site)) == []
        listed = site.owner.data("runs/get")["items"]
        runs = {run["run_name"].partition(":")[0]: run["run_id"] for run in listed}

        check_the_mixed_team(site, runs["Ticket 101"], runs["Ticket 102"])
        check_the_flagship_team(site, runs["Issue 12"])
        check_the_rest(site, runs)
        check_insights(site.owner)
        check_the_daemons_token(site)
    assert "Traceback" not in site.daemon.log + local_hub.log


def check_the_mixed_team(site, first, second):
    def steps(run_id, phase):
        listed = site.owner.data("runs/get_steps", run_id=run_id, phase=phase)["items"]
        return {step["name"] for step in listed}

    assert site.settled(first)["state"] == "completed"
    assert steps(first, "diagnose") >= {"reproducer", "historian"}
    assert (len(steps(first, "remember")), steps(second, "remember")) == (1, set())
    assert list(site.help_desk.replies) == [101]

    site.approve(second)

    [first_reply], [second_reply] = site.help_desk.replies.values()
    assert all(MARK in reply and "choose UTF-8" in reply for reply in (first_reply, second_reply))
    assert "Dear Corner Café, the fault is ours. You are the first" in first_reply
    assert "Dear The Crêperie, the fault is ours. We have 2 reports" in second_reply
    [issue] = site.owner.data("cortex/query", selector={"id": "LAN-412"})["items"]
    assert (issue["data"]["tickets"], issue["run_id"]) == (["101", "102"], second)


def check_the_flagship_team(site, run_id):
    [review] = site.owner.data("reviews/get", run_id=run_id)["items"]
    changes = site.owner.data("reviews/get_by_id", review_id=review["id"])["changes"]
    assert [file["path"] for file in changes["files"]] == ["prices.py", "test_prices.py"]

    site.approve(run_id)

    assert site.settled(run_id)["error"] is None
    [pull], [comment] = site.git_host.pulls, site.git_host.comments
    assert pull["body"].startswith(f"Closes #12.\n\n{MARK}")
    assert pull["html_url"] in comment["body"]


def check_the_rest(site, runs):
    owner, handbook = site.owner, runs["Build the handbook"]
    [file] = owner.data("artifacts/get", run_id=handbook, include_records=False)
    assert (site.settled(handbook)["state"], file["name"]) == ("completed", "broken-links.txt")
    site.approve(runs["Announce Lantern 2.0"])
    assert site.settled(runs["Announce Lantern 2.0"])["state"] == "completed"
    assert [each["code"] for each in site.settled(runs["Ticket 103"])["waiting_for"]] == [
        "budget_reached"
    ]
    statuses = Counter(each["status"] for each in owner.data("agents/get_status"))
    assert (statuses["works"], statuses["failing"]) == (6, 0)
    [server] = owner.data("mcp/get")["items"]
    assert "works" in {each["status"] for each in server["used_by"]}


def check_insights(owner):
    runs = [run for run in owner.data("runs/get")["items"] if not run["parent_run_id"]]
    for run in runs:
        run["usage"] = owner.data("runs/get_usage", run_id=run["run_id"])
    insights = owner.data("insights/get", group_by="team", since="2026-01-01")  # for the import

    by_team = {group["key"]: group for group in insights["groups"]}
    assert by_team.keys() == {run["team_label"] for run in runs}
    for team, figures in [("", insights["totals"]), *by_team.items()]:
        sums = sums_of([run for run in runs if team in ("", run["team_label"])])
        assert {name: figures[name] for name in sums} == pytest.approx(sums), team
    support = by_team[story.SUPPORT_TEAM]
    assert (support["completed"], support["failed"], support["in_progress"]) == (2, 1, 1)
    priced = (support["tokens_in"] * 3 + support["tokens_out"] * 15) / 1e6
    assert 0 < support["cost_usd"] == pytest.approx(priced)


def sums_of(runs):
    states = Counter(run["state"] for run in runs)
    totals = [run["usage"]["run"] for run in runs]
    costs = [run["usage"]["cost_usd"] for run in runs]
    times = [run["duration_ms"] for run in runs if run["completed_at"]]
    return {
        "runs": len(runs),
        "completed": states["completed"],
        "failed": states["failed"],
        "in_progress": states["awaiting_input"],
        "success_rate": states["completed"] / (states["completed"] + states["failed"]),
        "timed": len(times),
        "median_ms": pytest.approx(statistics.median(times), abs=1),
        "tokens_in": sum(each["with_nested"]["total_tokens_in"] or 0 for each in totals),
        "tokens_out": sum(each["with_nested"]["total_tokens_out"] or 0 for each in totals),
        "known_cost_usd": sum(each["known_cost_usd"] for each in totals),
        "cost_usd": None if None in costs else sum(costs),
    }


def check_the_daemons_token(site):
    daemon = site.daemon
    assert files_holding(daemon.env["CLIQ_DAEMON_TOKEN"], site.machine.home / "cliq") == []
    [paired] = site.owner.data("daemons/get")["items"]
    site.owner.data("daemons/remove", daemon_id=paired["id"])
    daemon.process.send_signal(signal.SIGHUP)
    assert daemon.process.wait(60) == 1
    assert "may have been removed" in daemon.log
