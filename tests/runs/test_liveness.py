import uuid
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from runs.daemons.liveness import note_uptime
from runs.models import Artifact, Daemon, FrozenPlan, Run, Uptime
from runs.tasks import forget_old_runs, sweep
from tests.support.dispatch import HeldRun, enqueue, phases_of, state_of, timeline_of


def pass_time(seconds, *, hub_was_up=True):
    """Move all that the sweep looks at into the past, and sweep."""
    span = timedelta(seconds=seconds)
    note_uptime()
    Daemon.objects.update(last_heartbeat=F("last_heartbeat") - span)
    Run.objects.update(leased_at=F("leased_at") - span, started_at=F("started_at") - span)
    Uptime.objects.update(since=F("since") - span, until=F("until") - span * (not hub_was_up))
    sweep()


def test_the_run_of_a_silent_daemon_crashes_and_its_real_outcome_is_still_recorded(cast, run):
    run.status("build", "running")
    pass_time(85)
    assert state_of(cast.member, run.id) == "running"

    pass_time(6)
    assert "silent for 90 seconds" in cast.member.api.data("runs/get_by_id", run_id=run.id)["error"]
    assert cast.member.api.data("daemons/get")["items"][0]["status"] == "offline"
    assert phases_of(cast.member, run.id)[0] == ("build", 1, "failed")

    run.status("build", "done")
    run.complete()
    outcome = cast.member.api.data("runs/get_by_id", run_id=run.id)
    assert (outcome["state"], outcome["error"]) == ("completed", None)
    assert phases_of(cast.member, run.id)[0] == ("build", 1, "done")
    assert {"run.crashed", "run.completed"} <= set(timeline_of(cast.member, run.id))


def test_a_run_that_a_heartbeat_no_longer_lists_crashes_until_one_does(cast, run):
    run.daemon.heartbeat()
    assert state_of(cast.member, run.id) == "running"
    run.daemon.heartbeat(run_ids=[])
    assert state_of(cast.member, run.id) == "crashed"
    run.daemon.heartbeat(run_ids=[run.id])
    assert state_of(cast.member, run.id) == "running"


def test_a_slow_run_with_a_live_daemon_is_untouched(cast, run):
    for _ in range(3):
        pass_time(80)
        run.daemon.poll()
    assert state_of(cast.member, run.id) == "running"


def test_a_run_that_waits_for_a_person_is_untouched(cast, run):
    run.ask_for_review()
    run.daemon.heartbeat(run_ids=[])
    pass_time(3600)
    assert state_of(cast.member, run.id) == "awaiting_input"


def test_a_restart_of_the_hub_crashes_nothing(cast, run):
    pass_time(600, hub_was_up=False)
    pass_time(80)
    assert state_of(cast.member, run.id) == "running"
    pass_time(15)
    assert state_of(cast.member, run.id) == "crashed"


def test_a_run_that_is_handed_out_and_never_started_is_queued_again(cast, daemon, pair):
    run_id = enqueue(cast.operator)
    first = daemon.receive()["body"]
    pass_time(61)

    assert pair().start().id == run_id
    HeldRun(daemon, run_id, first["lease_id"]).refused("runs/create", 410)
    HeldRun(daemon, run_id).refused("runs/complete", 410, state="failed")
    assert "run.requeued" in timeline_of(cast.member, run_id)


def test_removing_a_daemon_ends_what_only_it_could_finish(cast, run):
    review = run.ask_for_review()
    cast.admin.api.data("daemons/remove", daemon_id=run.daemon.id)

    assert state_of(cast.member, run.id) == "crashed"
    assert cast.member.api.data("reviews/get_by_id", review_id=review)["status"] == "cancelled"
    cast.operator.api.error("runs/resume", 409, run_id=run.id)


def test_removing_a_silent_daemon_ends_the_wait_for_its_return(cast, run):
    review = run.report("reviews/create", phase="build", payload={})["review_id"]
    run.event("phase.resumed")
    pass_time(91)
    cast.admin.api.data("daemons/remove", daemon_id=run.daemon.id)

    assert {status for *_, status in phases_of(cast.member, run.id)} == {"skipped"}
    assert cast.member.api.data("reviews/get_by_id", review_id=review)["status"] == "cancelled"


def test_a_local_run_outlives_the_stop_of_its_daemon_but_not_its_own_silence(cast, run):
    (local := HeldRun(run.daemon, str(uuid.uuid4()))).report("runs/create")
    run.daemon.api.data("daemons/deregister", daemon_id=run.daemon.id)
    assert [state_of(cast.member, each.id) for each in (run, local)] == ["crashed", "running"]

    pass_time(1)
    pass_time(91)
    assert state_of(cast.member, local.id) == "crashed"


def test_runs_outlive_their_realm_but_not_their_org(
    cast, daemon, django_capture_on_commit_callbacks
):
    prod = cast.admin.api.data("realms/create", slug="prod", name="Production")["realm"]
    in_prod = type(daemon)(cast.admin, cast.org.realms.get(slug="prod"))
    enqueue(cast.operator, realm_id=prod["id"])
    (run := in_prod.start()).upload(b"kept")
    file = Artifact.objects.get().file

    cast.admin.api.data("realms/delete", realm_id=prod["id"])
    sweep()
    assert (state_of(cast.member, run.id), file.storage.exists(file.name)) == ("crashed", True)
    with django_capture_on_commit_callbacks(execute=True):
        cast.owner.api.data("orgs/delete", org_id=cast.org.id, confirm="acme")
    assert (Run.objects.exists(), file.storage.exists(file.name)) == (False, False)


@pytest.mark.parametrize(("days", "left"), [(0, 2), (30, 1), (50, 2)])
def test_retention_deletes_only_runs_that_ended_long_enough_ago(cast, run, settings, days, left):
    run.log("a line")
    run.complete()
    enqueue(cast.operator)
    long_ago = timezone.now() - timedelta(days=40)
    Run.objects.filter(id=run.id).update(completed_at=long_ago)
    FrozenPlan.objects.update(used_at=long_ago)
    settings.RUN_RETENTION_DAYS = days

    forget_old_runs()
    assert (Run.objects.count(), FrozenPlan.objects.count()) == (left, 1)
