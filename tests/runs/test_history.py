"""What a run's record says of it: where it failed, what happened, and how long it worked."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from runs.history.models import Event, LogLine, Run
from tests.support.dispatch import enqueue, publish, timeline_of
from tests.support.run_pages import RUNS, give_output, nest_in, words
from tests.support.teams import team_text

LONG_AGO = {"started_at": 1_000_000, "completed_at": 2_000_000}


@pytest.fixture
def wait(monkeypatch):
    """Let some minutes pass, on a clock that otherwise stands."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[-1])
    return lambda minutes: now.append(now[-1] + timedelta(minutes=minutes))


@pytest.fixture
def parallel(cast, daemon):
    publish(cast.operator, team_text("wide", "1.0.0", *(f"name: {n}, agent: echo" for n in "abc")))
    enqueue(cast.operator, "wide")
    run = daemon.start()
    for phase in "abc":
        run.status(phase, "running")
    return run


def about(cast, run):
    return cast.member.api.data("runs/get_by_id", run_id=run.id)


def page(cast, run, part=""):
    return words(cast.member.browser.get(f"{RUNS}{run.id}/{part}"))


def resumed(cast, run):
    cast.operator.api.data("runs/resume", run_id=run.id)
    return run.daemon.start()


@pytest.mark.parametrize(("error", "blamed"), [("`a` failed: no.", "a"), ("It broke.", "b")])
def test_a_failed_run_is_at_the_phase_that_failed_it(cast, parallel, error, blamed):
    for phase, status in (("b", "failed"), ("a", "failed"), ("c", "done")):
        parallel.status(phase, status)
    parallel.complete("failed", error=error)

    assert about(cast, parallel)["current_phase"] == blamed
    assert f"The run failed at {blamed} " in page(cast, parallel)


def test_a_run_is_at_a_phase_that_is_still_going(cast, parallel):
    parallel.status("c", "done")
    assert about(cast, parallel)["current_phase"] == "b"


def test_a_resume_that_the_daemon_refuses_keeps_the_phase_that_failed(cast, daemon, run):
    run.status("build", "running")
    run.complete("failed")
    cast.operator.api.data("runs/resume", run_id=run.id)
    daemon.poll(*daemon.poll(), status_code=422, body={"error": "I lost it."})

    assert about(cast, run)["current_phase"] == "build"


@pytest.mark.parametrize("times", [LONG_AGO, {}])
def test_a_phase_that_is_restated_on_a_resume_changes_nothing(cast, run, times):
    run.status("build", "running")
    run.status("build", "done", **times)
    run.complete("failed")
    before = cast.member.api.data("runs/get_status", run_id=run.id)[0]

    resumed(cast, run).status("build", "done", attempt=1, **times)

    assert timeline_of(cast.member, run.id)[-1] == "run.started"
    assert cast.member.api.data("runs/get_status", run_id=run.id)[0] == before


def test_a_status_that_was_stored_twice_shows_once(cast, run):
    for _ in range(2):
        run.event("phase.status", {"status": "done", "attempt": 1}, phase="build")
    assert [page(cast, run, part).count("Attempt 1: done") for part in ("", "timeline/")] == [1, 1]


def test_a_phase_first_heard_of_after_a_resume_is_not_back_dated(cast, run):
    run.complete("failed")
    again = resumed(cast, run)

    for each in (again, nest_in(again)):
        each.status("build", "done", **LONG_AGO)
        *_, started, kept = cast.member.api.data("runs/get_events", run_id=each.id)["items"]
        assert kept["timestamp"] >= started["timestamp"]
        assert "build Was done before the resume" in page(cast, each)


def test_a_lost_run_that_did_crash_is_not_said_to_have_recovered(cast, daemon, run):
    run.status("build", "running")
    daemon.heartbeat(run_ids=[])
    run.status("build", "failed")
    run.status("test", "skipped")
    run.complete("crashed", error="The daemon ended unexpectedly.")
    daemon.heartbeat(run_ids=[run.id])

    assert "run.recovered" not in timeline_of(cast.member, run.id)
    assert timeline_of(cast.member, run.id).count("run.crashed") == 1
    assert about(cast, run)["error"] == "The daemon ended unexpectedly."


def test_a_nested_run_does_not_bring_back_a_lost_one_that_was_cancelled(cast, daemon, run):
    inner = nest_in(run)
    daemon.heartbeat(run_ids=[])
    cast.operator.api.data("runs/cancel", run_id=run.id)
    inner.status("build", "running")

    assert "run.recovered" not in timeline_of(cast.member, run.id)
    assert about(cast, run)["state"] == "cancelled"


def test_no_row_of_the_timeline_is_json_or_tells_of_plumbing(cast, run):
    run.status("build", "pending", attempt=2)
    give_output(run, "build", {"text": "x"})
    run.event("phase.error", {"code": "command_failed"})
    run.event("gate.verdict", {"verdict": "ROUTE", "target": "build", "reason": "Too long."})
    run.event("agent.scanned", {"found": {"files": 2, "kinds": ["a"]}, "clean": True})
    cast.admin.api.data("reviews/verdict", review_id=run.ask_for_review(), action="PASS")
    run.daemon.poll(*run.daemon.poll(), status_code=422, body={"error": "I lost it."})

    said = page(cast, run, "timeline/")
    assert not any(each in said for each in ("{", "phase_output", "pending", "run.", "phase."))
    assert "The gate sent the work back to build Too long." in said
    assert all(each in said for each in ("found.files: 2", "found.kinds: a", "clean: true"))


def test_the_time_that_a_run_took_leaves_out_its_waits(cast, daemon, wait):
    enqueue(cast.operator)
    wait(30)
    run = daemon.start()
    inner = nest_in(run)
    wait(1)
    inner.event("phase.waiting", {"reason": "review"})
    wait(60)
    assert about(cast, run)["duration_ms"] == about(cast, inner)["duration_ms"] == 60_000
    inner.event("phase.resumed")
    wait(2)
    run.complete("failed")
    wait(120)
    run = resumed(cast, run)
    daemon.heartbeat(run_ids=[])
    wait(4)  # it was at work, though the Hub did not know
    run.complete()
    wait(30)

    assert about(cast, run)["duration_ms"] == 7 * 60_000
    assert "Took 7 min 0 s Stood still 3 h 0 min" in page(cast, run)
    assert "7 min 0 s" in words(cast.member.browser.get(RUNS))


def test_each_round_of_a_review_has_the_files_as_they_were_then(cast, run):
    rounds = [
        {"draft.md": b"one", "same.md": b"same", "gone.md": b"gone"},
        {"draft.md": b"two", "same.md": b"same"},
        {"draft.md": b"one"},
    ]
    reviews = []
    for files in rounds:
        run.status("test", "running")
        for name, data in [*files.items()] * 2:
            run.upload(data, name, phase="test")
        reviews.append(run.ask_for_review())
        cast.admin.api.data("reviews/verdict", review_id=reviews[-1], action="PASS")
        run.status("test", "done")

    def content(artifact_id):
        reply = cast.member.browser.get("/v1/artifacts/download", {"artifact_id": artifact_id})
        return reply.getvalue()

    cards = cast.member.browser.get(f"{RUNS}{run.id}/").context["reviews"]
    for review, card, files in zip(reviews, reversed(cards), rounds, strict=True):
        listed = cast.member.api.data("reviews/get_by_id", review_id=review)["files"]
        assert {each["name"]: content(each["artifact_id"]) for each in listed} == files
        assert {each.name: content(each.id) for each in card.artifacts} == files
    assert timeline_of(cast.member, run.id).count("artifact.stored") == 6


@pytest.mark.parametrize(
    ("typed", "count"), [("3 TESTS failed", 2), ("über", 1), ("31m", 0), ("10%", 0), ("100%", 1)]
)
def test_a_log_search_finds_what_a_reader_sees(cast, run, typed, count):
    run.log("\x1b[1m3\x1b[0m tests \x1b[31mfailed\x1b[0m\n3 tests failed\nÜBER\n10%\r100%\n")

    assert cast.member.api.data("runs/get_logs", q=typed)["total"] == count
    lines = cast.member.browser.get(f"{RUNS}{run.id}/log/", {"q": typed})
    assert lines.text.count("<mark>") == count


@pytest.mark.django_db(transaction=True)
def test_what_an_earlier_release_stored_is_worked_out_again(cast, daemon, wait):
    enqueue(cast.operator, run_name="Überall")
    run = daemon.start()
    run.log("3 tests \x1b[31mfailed\x1b[0m\nplain\n")
    for minutes in (1, 2):
        wait(minutes)
        run.complete("failed", error="`build` failed: no.")
        wait(60)
        run = resumed(cast, run) if minutes == 1 else run
    Run.objects.update(search_text="", idle_since=None, idle_before=timedelta(), current_phase="x")
    LogLine.objects.update(search_text=None)
    # Rows take their time from a clock that `wait` does not move.
    began = Run.objects.get().started_at
    moves = Event.objects.filter(event_type__in=["run.started", "run.failed"]).order_by("number")
    for event, minutes in zip(moves, (0, 1, 61, 63), strict=True):
        moves.filter(number=event.number).update(created_at=began + timedelta(minutes=minutes))

    filling = import_module("runs.migrations.0005_fill_search_and_idle_time")
    with connection.schema_editor() as editor:
        for operation in filling.Migration.operations:
            operation.code(apps, editor)

    [found] = cast.member.api.data("runs/get", query="üBER")["items"]
    assert (found["duration_ms"], found["current_phase"]) == (3 * 60_000, "build")
    assert cast.member.api.data("runs/get_logs", q="tests failed")["total"] == 1
