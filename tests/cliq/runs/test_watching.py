"""Naming a run, its status and its log."""

import json
import signal

import pytest

from cliq.cli.runs import hub_runs
from tests.support.dispatch import enqueue

ESCAPE = "\x1b]0;owned\x07\x9b2J\r"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(hub_runs, "_PAUSE_SECONDS", 0)


def test_a_run_is_named_by_id_prefix_or_name_or_is_the_last_from_here(cliq, cast, run):
    others = [enqueue(cast.admin, run_name="nightly-2") for _ in range(2)]
    for name in ([], [run.id], [run.id[:8].upper()], ["nightly"]):
        assert cliq.json("status", *name)["run_id"] == run.id
    said = cliq.run("cancel", "nightly-2", exits=1).stderr
    assert all(run_id in said for run_id in others)
    assert "no run `night`" in cliq.run("status", "night", exits=1).stderr
    assert "empty" in cliq.run("cancel", "", exits=1).stderr
    assert "No run was started" in cliq.inside("other").run("status", exits=1).stderr
    assert "no run" in cliq.run("logs", "nightly", exits=1, CLIQ_TOKEN=cast.outsider.token).stderr
    assert [each["run_id"] for each in cliq.json("runs", "--state", "running")] == [run.id]


def test_status_shows_the_phases_and_why_a_run_waits(cliq, run):
    run.status("build", "failed", error="It broke.\nBadly.", started_at=1000, completed_at=66000)
    used = {"model": "small", "tokens_in": 1200, "tokens_out": 30, "llm_calls": 2}
    run.report("runs/report_telemetry", kind="usage", snapshot_type="run", models=[used])
    rows = [line.split() for line in cliq.run("status").stdout.splitlines()]
    assert rows[0] == ["nightly", "running"]
    assert ["So", "far"] in [row[:2] for row in rows]
    assert ["build", "failed", "1", "echo", "0:01:05", "It", "broke."] in rows
    assert ["small", "1,200", "30", "0", "0", "2", "unknown"] in rows

    for attempt in (1, 2):
        priced = {"model": "gpt-4o", "tokens_in": 100_000}
        about = {"phase": "build", "attempt": attempt, "kind": "usage", "snapshot_type": "phase"}
        run.report("runs/report_telemetry", **about, models=[priced])
    rows = [line.split() for line in cliq.run("status").stdout.splitlines()]
    assert ["build", "failed", "1", "echo", "0:01:05", "$0.50", "It", "broke."] in rows

    assert "It is busy. The run waits in the queue." in cliq.run("run", "ship").stderr
    assert "[daemon_busy]" in cliq.run("status").stdout


def test_the_log_has_lines_and_events_in_order_over_many_pages(cliq, run, monkeypatch):
    monkeypatch.setattr(hub_runs, "_LOG_PAGE", 2)
    monkeypatch.setattr(hub_runs, "PAGE", 2)
    run.status("build", "running")
    run.log("one\n\n[bold]two\n", phase="build")
    run.complete("failed", error="It broke.")
    said = cliq.run("logs").stdout
    assert said.splitlines() == [
        "run: queued by operator",
        "run: started on box",
        "build: running",
        *("build | one", "build | ", "build | [bold]two"),
        "run: failed. It broke.",
    ]
    assert cliq.run("logs", "-f", exits=1).stdout == said
    *followed, end = map(json.loads, cliq.run("logs", "-f", "--json", exits=1).stdout.splitlines())
    assert (followed, end) == (cliq.json("logs"), {"kind": "end", "state": "failed"})


def test_following_prints_each_line_once_however_the_stream_breaks(cliq, run, gateway):
    run.log("one\ntwo\u2028halves\nthree\nfour\n")
    run.complete()
    gateway["runs/stream"] = [
        lambda reply: (200, reply.partition(b"three")[0]),
        *[lambda reply: (502, b"Bad gateway")] * 2,
        lambda reply: (200, reply.partition(b"event: end")[0]),
    ]
    result = cliq.run("logs", "nightly", "-f")
    lines = [line for line in result.stdout.splitlines() if " | " in line]
    assert lines == ["run | one", "run | two\\u2028halves", "run | three", "run | four"]
    assert result.stderr.count("Trying again.") == 1


def test_follow_shows_a_live_run_and_ctrl_c_leaves_it_going(cliq, daemon):
    with cliq.started("run", "ship", "--follow") as process:
        assert process.stdout.readline().startswith("Queued ship-")
        daemon.start().log("alive\n")
        assert "run | alive\n" in iter(process.stdout.readline, "")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert cliq.json("status")["state"] == "running"


def test_nothing_that_a_daemon_reports_can_drive_the_terminal(cliq, run):
    run.status(ESCAPE, "failed", error=ESCAPE, agent=ESCAPE)
    run.log(f"{ESCAPE}.", phase=ESCAPE)
    run.upload(b"x", name=ESCAPE, phase=ESCAPE)
    review = run.ask_for_review(phase=ESCAPE, payload={"message": ESCAPE}, route_targets=[ESCAPE])
    for event_type in ("run.nested", "review.requested", "phase.status", f"run.{ESCAPE}"):
        run.event(event_type, [ESCAPE])
    run.event("phase.waiting", {"reason": "inputs", "inputs": [ESCAPE, 7], "message": ESCAPE})
    for command in ("status", "logs", "artifacts", "review", f"review {review}", "logs --json"):
        said = cliq.run(*command.split()).stdout
        assert "owned" in said
        assert said.replace("\n", "").isprintable()


def test_the_log_is_printed_and_searched_without_its_colours(cliq, run):
    run.log("3 tests \x1b[31mFAILED\x1b[0m in Über\nsomething else\n", phase="build")
    run.complete()
    line = "build | 3 tests FAILED in Über\n"
    assert line in cliq.run("logs").stdout
    for options in ([], ["--follow"]):
        assert cliq.run("logs", "--search", "tests failed in über", *options).stdout == line


def test_a_list_of_runs_says_how_many_it_leaves_out(cliq, cast, run):
    enqueue(cast.admin)
    assert "newest 1 of 2 runs" in cliq.run("runs", "--limit", "1").stderr
    assert [each["run_id"] for each in cliq.json("runs", run.id[:8])] == [run.id]
