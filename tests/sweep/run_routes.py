"""The routes of `runs` that people call."""

from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.sweep.route import api, page

_DAEMON_ROUTES = (
    *("daemons/register", "daemons/heartbeat", "daemons/deregister", "sync/poll", "runs/create"),
    *("runs/update_status", "runs/create_rdr", "runs/report_activity", "runs/append_logs"),
    *("runs/report_telemetry", "runs/complete", "artifacts/upload", "reviews/create"),
    *("artifacts/get", "artifacts/get_by_id", "artifacts/download", "reviews/get_by_id"),
)
TESTED_ELSEWHERE = {f"v1/{route}": "tests/runs/test_callers.py" for route in _DAEMON_ROUTES}
TESTED_ELSEWHERE["v1/runs/report_batch"] = "tests/runs/test_batches.py"


def things(cast):
    publish(cast.owner)
    daemon = FakeDaemon(cast.owner, cast.realm)
    enqueue(cast.owner)
    (failed := daemon.start()).complete("failed")
    enqueue(cast.owner)
    waiting = daemon.start()
    review = waiting.ask_for_review(reviewers=[{"channels": ["member"]}])
    waiting.event("phase.waiting", {"reason": "inputs", "inputs": ["a"]})
    return {"daemon": daemon.id, "run": waiting.id, "failed": failed.id, "review": review}


ROUTES = [
    api("daemons/get", "member", org_id="{org}"),
    api("daemons/drain", "operator", writes=True, org_id="{org}", daemon_id="{daemon}"),
    api("daemons/resume", "operator", org_id="{org}", daemon_id="{daemon}"),
    api("daemons/remove", "admin", writes=True, org_id="{org}", daemon_id="{daemon}"),
    api("runs/check", "member", org_id="{org}", team="ship"),
    api("runs/enqueue", "operator", writes=True, org_id="{org}", team="ship"),
    api("runs/cancel", "operator", writes=True, org_id="{org}", run_id="{run}"),
    api("runs/resume", "operator", writes=True, org_id="{org}", run_id="{failed}"),
    api(
        "runs/supply_inputs",
        "operator",
        writes=True,
        org_id="{org}",
        run_id="{run}",
        inputs={"a": "b"},
    ),
    api("runs/get", "member", org_id="{org}"),
    *(
        api(f"runs/get_{what}", "member", run_id="{run}")
        for what in ("by_id", "status", "steps", "events", "usage")
    ),
    api("runs/get_logs", "member", run_ids=["{run}"]),
    page("/v1/runs/stream?run_id={run}"),
    api("reviews/get", "member", org_id="{org}"),
    api("reviews/verdict", "member", writes=True, review_id="{review}", action="PASS"),
]
