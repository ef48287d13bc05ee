"""Killing the Hub under load."""

import random
import time

from tools.faults.load import mixed_load
from tools.faults.site import PATIENCE, Site


def kill(site: Site, *, times: int) -> None:
    """SIGKILL goes to `serve`, whose workers then exit on the spot, in mid-request."""
    with site.serving() as owner, mixed_load(owner):
        for _ in range(times):
            _let_through(site, random.randint(50, 250))
            site.hub.kill()
            site.tally.count("kills")
            site.hub.start()


def _let_through(site: Site, replies: int) -> None:
    """By replies rather than by time, so that a slow machine is also killed while it is busy."""
    goal, deadline = site.tally.counts["replies 2xx"] + replies, time.monotonic() + PATIENCE
    while site.tally.counts["replies 2xx"] < goal:
        if time.monotonic() > deadline:
            raise TimeoutError("The Hub has stopped answering.")
        time.sleep(0.01)
