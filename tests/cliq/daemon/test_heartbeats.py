"""When a real cliqd sends heartbeats, with its clock set to one a second."""

import json
import sys
import time

import pytest

from tests.support.engine import REVIEW
from tests.support.servers import eventually
from tools.local_daemon import LocalDaemon

HURRIED = """
from cliq.daemon import cli, service
service.HEARTBEAT_SECONDS, service.INVENTORY_SECONDS = 1, 0.1
service.IDLE_SECONDS = {idle_seconds}
cli.main()
"""


class HurriedDaemon(LocalDaemon):
    idle_seconds = 900

    @property
    def command(self):
        script = HURRIED.format(idle_seconds=self.idle_seconds)
        return [sys.executable, "-c", script, *self.arguments]


@pytest.fixture
def listed(site, request):
    """The runs that each heartbeat has listed."""
    listed = []

    def meddle(route, body, forward):
        reply = forward(body)
        if route == "daemons/heartbeat":
            listed.append(json.loads(body)["run_ids"])
        return reply

    site.daemon.stop()
    site.relay.meddle = meddle
    daemon = HurriedDaemon(site.daemon.env, *site.daemon.arguments)
    daemon.idle_seconds = getattr(request, "param", daemon.idle_seconds)
    with daemon:
        yield listed


def is_quiet(listed):
    before = len(listed)
    time.sleep(1.5)
    return before and len(listed) == before


def test_they_stop_while_it_is_idle_until_it_has_a_run_or_loses_the_hub(site, listed):
    eventually(lambda: is_quiet(listed))

    run_id = site.enqueue(f"name: ok, {REVIEW}")
    site.until(run_id, "awaiting_input")
    eventually(lambda: listed.count([run_id]) >= 2)
    site.decide("PASS")
    eventually(lambda: listed[-1] == [] and is_quiet(listed))

    listed.clear()
    site.hub.kill()
    site.hub.start()
    assert eventually(lambda: listed)[0] == []


@pytest.mark.parametrize("listed", [0.1], indirect=True)
def test_an_idle_daemon_still_says_now_and_then_that_it_holds_nothing(listed):
    eventually(lambda: listed.count([]) >= 3)
