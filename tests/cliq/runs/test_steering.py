"""`cliq cancel`, `resume`, `supply` and `review`."""

import uuid

from cliq.cli.runs import hub_runs
from tests.support.dispatch import HeldRun, state_of


def test_a_run_is_cancelled_and_resumed_from_a_phase(cliq, cast, daemon, run):
    assert "Cancel it first" in cliq.run("resume", exits=1).stderr
    assert "operator" in cliq.run("cancel", exits=1, CLIQ_TOKEN=cast.member.token).stderr
    assert cliq.run("cancel").stdout == "Cancelled nightly.\n"
    assert state_of(cast.operator, run.id) == "cancelled"
    daemon.receive()
    assert "Did you mean `test`?" in cliq.run("resume", "--from", "tests", exits=1).stderr
    assert cliq.run("resume", "--from", "test").stdout == "Resumed nightly from test.\n"
    assert daemon.receive()["body"]["from_phase"] == "test"


def test_resuming_a_completed_run_names_the_option_that_it_needs(cliq, run):
    run.complete()
    assert "`--from PHASE`" in cliq.run("resume", exits=1).stderr


def test_following_a_resumed_run_shows_only_what_is_new(cliq, daemon, run):
    run.log("before\n")
    run.complete("failed")
    with cliq.started("resume", "--follow") as process:
        assert process.stdout.readline() == "run: resumed by operator\n"
        again = daemon.start()
        again.log("after\n")
        again.complete()
        assert process.stdout.read().endswith(
            "run | after\nrun: completed\n\nRun nightly completed.\n"
        )
        assert process.wait(60) == 0


def test_inputs_go_only_to_a_run_that_asks_for_them(cliq, daemon, run, monkeypatch):
    monkeypatch.setattr(hub_runs, "PAGE", 2)
    run.event("phase.waiting", {"reason": "review"})
    assert "does not wait for inputs" in cliq.run("supply", "-i", "a=1", exits=1).stderr
    run.event("phase.waiting", {"reason": "inputs", "inputs": ["region"], "message": "Where?"})
    assert f"cliq supply {run.id[:8]} -i region=VALUE\n  Where?" in cliq.run("status").stdout
    assert "waits for `region`" in cliq.run("supply", "-i", "regoin=eu", exits=1).stderr
    cliq.run("supply", "-i", "region=eu")
    assert daemon.receive()["body"]["inputs"] == {"region": "eu"}


def test_a_review_is_listed_shown_and_routed(cliq, cast, daemon, run):
    review = run.ask_for_review(route_targets=["build"])
    assert cliq.json("review", CLIQ_TOKEN=cast.member.token) == []
    assert f"{review[:8]}  nightly  test   Is it good?" in cliq.run("review").stdout
    assert "--pass | --reject | --route build" in cliq.run("review", "nightly").stdout
    assert "`--route build`" in cliq.run("review", review[:8], "--route", "x", exits=1).stderr

    cliq.run("review", review[:8], "--route", "build", "-m", "Again")

    verdict = {"action": "ROUTE:build", "comment": "Again", "responded_by": "operator"}
    assert daemon.receive()["body"]["payload"] == verdict
    assert "operator said ROUTE:build.\n  Again" in cliq.run("review", review).stdout
    assert "decided already" in cliq.run("review", review, "--pass", exits=1).stderr


def test_a_run_shows_the_review_that_its_nested_run_waits_for(cliq, daemon, run):
    nested = HeldRun(daemon, str(uuid.uuid4()), run.lease_id)
    nested.report("runs/create", parent_run_id=run.id, parent_phase="test")
    review = nested.ask_for_review()
    assert f"It waits for a review: cliq review {review[:8]}" in cliq.run("status").stdout
    assert f"cliq logs {nested.id[:8]}" in cliq.run("logs").stdout


def test_a_pass_says_when_others_must_still_decide(cliq, cast, run):
    run.ask_for_review(reviewers=[{"policy": "all", "channels": ["@operator", "@member"]}])
    assert "still waits for others" in cliq.run("review", "nightly", "--pass").stdout
    decided = cliq.json("review", run.id, "--reject", CLIQ_TOKEN=cast.member.token)
    assert (decided["action"], decided["status"]) == ("REJECT", "decided")
