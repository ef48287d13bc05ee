"""Killing the Hub under load."""

import random
import socket
import time

from tools.faults.load import mixed_load
from tools.faults.site import PATIENCE, Site


def kill(site: Site, *, times: int) -> None:
    """SIGKILL goes to `serve`, whose workers then exit on the spot, in mid-request."""
    with site.serving() as owner, mixed_load(owner):
        for _ in range(times):
            _let_through(site, random.randint(50, 250))
            assert site.hub.process
            site.hub.process.kill()
            site.hub.process.wait()
            site.tally.count("kills")
            while _is_open(site.hub.port):
                time.sleep(0.05)
            site.hub.start()


def _let_through(site: Site, replies: int) -> None:
    """By replies rather than by time, so that a slow machine is also killed while it is busy."""
    goal, deadline = site.tally.counts["replies 2xx"] + replies, time.monotonic() + PATIENCE
    while site.tally.counts["replies 2xx"] < goal:
        if time.monotonic() > deadline:
            raise TimeoutError("The Hub has stopped answering.")
        time.sleep(0.01)


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
