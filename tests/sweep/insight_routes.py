"""The routes of Insights."""

from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.sweep.route import api, page

TESTED_ELSEWHERE = {}


def things(cast):
    publish(cast.owner)
    daemon = FakeDaemon(cast.owner, cast.realm)
    enqueue(cast.owner)
    daemon.start().complete("failed")
    return {}


ROUTES = [
    api("insights/get", "member", org_id="{org}"),
    *map(page, ("insights/", "insights/csv/", "insights/agent/?key=echo")),
]
