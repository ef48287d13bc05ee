"""Reports and answers that arrive when a run is no longer where its daemon left it."""

import uuid

from django.db import connection

from runs.daemons.models import Daemon
from runs.tasks import sweep
from tests.runs.test_liveness import pass_time
from tests.support.dispatch import HeldRun, enqueue, state_of


def nested_in(run):
    inner = HeldRun(run.daemon, str(uuid.uuid4()), run.lease_id)
    inner.report("runs/create", parent_run_id=run.id, parent_phase="build")
    return inner


def test_a_lost_daemon_that_reports_once_more_and_dies_leaves_no_run_running(cast, run):
    pass_time(91)
    run.status("build", "running")
    sweep()
    assert state_of(cast.member, run.id) == "running"

    pass_time(91)

    assert state_of(cast.member, run.id) == "crashed"


def test_a_run_nested_in_a_lost_one_brings_it_back_and_is_lost_with_it(cast, run):
    run.daemon.heartbeat(run_ids=[])
    inner = nested_in(run)
    assert state_of(cast.member, run.id) == "running"

    pass_time(91)

    assert state_of(cast.member, inner.id) == "crashed"


def test_a_run_nested_in_a_cancelled_local_run_stays_cancelled(cast, daemon):
    local = HeldRun(daemon, str(uuid.uuid4()))
    local.report("runs/create")
    cast.operator.api.data("runs/cancel", run_id=local.id)

    assert state_of(cast.member, nested_in(local).id) == "cancelled"


def test_a_heartbeat_that_waits_to_write_does_not_crash_a_run_started_meanwhile(cast, daemon):
    run_id, waits = enqueue(cast.operator), [daemon.start]

    def let_others_go_first(execute, sql, *arguments):
        if waits and sql.startswith(f'UPDATE "{Daemon._meta.db_table}"'):
            waits.pop()()
        return execute(sql, *arguments)

    with connection.execute_wrapper(let_others_go_first):
        daemon.heartbeat(run_ids=[])

    assert state_of(cast.member, run_id) == "running"


def test_a_verdict_that_the_daemon_refuses_shows_on_the_timeline(cast, run):
    cast.admin.api.data("reviews/verdict", review_id=run.ask_for_review(), action="PASS")

    run.daemon.poll(*run.daemon.poll(), status_code=422, body={"error": "I lost it."})

    last = cast.member.api.data("runs/get_events", run_id=run.id)["items"][-1]
    assert last["event_type"] == "run.command_refused"
    assert "I lost it." in last["payload"]["error"]
