"""The pages of `runs`."""

from runs.artifacts.models import Artifact
from runs.daemons.models import Daemon
from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.sweep.route import form, page

TESTED_ELSEWHERE = {}
RUN = {"realm": "default", "tx_id": "once"}


def things(cast):
    publish(cast.owner)
    daemon = FakeDaemon(cast.owner, cast.realm)
    enqueue(cast.owner)
    failed = daemon.start()
    failed.report("runs/create_rdr", phase="build", kind="output", name="phase_output", content="x")
    failed.event("map.started", {"items": 2}, phase="build")
    failed.complete("failed")
    enqueue(cast.owner)
    waiting = daemon.start()
    review = waiting.ask_for_review(reviewers=[{"channels": ["member"]}])
    waiting.event("phase.waiting", {"reason": "inputs", "inputs": ["a"]})
    return {
        "daemon": Daemon.objects.get().id,
        "run": waiting.id,
        "failed": failed.id,
        "output": Artifact.objects.get().id,
        "review": review,
    }


ROUTES = [
    page("runs/"),
    page("runs/-/readiness/?team=ship"),
    form("runs/-/new/?team=ship", "operator", **RUN),
    *(page(f"runs/{{run}}/{part}") for part in ("", "timeline/", "log/", "log/download/")),
    page("runs/{failed}/items/?phase=build"),
    page("runs/{failed}/outputs/{output}/"),
    form("runs/{failed}/again/", "operator", **RUN),
    form("runs/{run}/cancel/", "operator"),
    form("runs/{failed}/resume/", "operator"),
    form("runs/{failed}/budget/", "operator", writes=False, max_total_tokens="5"),
    form("runs/{run}/inputs/", "operator", **{"inputs.a": "b"}),
    page("runs/{run}/reviews/{review}/changes/", "member"),
    form("runs/{run}/reviews/{review}/", "member", action="PASS"),
    page("daemons/"),
    page("daemons/{daemon}/"),
    form("daemons/{daemon}/drain/", "operator"),
    form("daemons/{daemon}/resume/", "operator", writes=False),
    page("daemons/{daemon}/remove/", "admin"),
    form("daemons/{daemon}/remove/", "admin"),
]
