"""Killing the Hub and its daemons under load."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from tools.faults import accounts
from tools.faults.load import mixed_load, wait_until
from tools.faults.site import PATIENCE, Site
from tools.faults.works import Works, working

_CUT_OFF = "requests that were cut off, apart from polls"


def kill(site: Site, *, times: int, minutes: float) -> None:
    """The Hub and two daemons share the kills, and each takes its next as soon as it is busy."""
    deadline = time.monotonic() + 60 * minutes
    turns = takewhile(lambda _: time.monotonic() < deadline, range(times))
    with site.serving(workers=1) as owner:
        with working(site) as works, mixed_load(owner), ThreadPoolExecutor() as pool:
            killers = [pool.submit(_kill_daemon, works, name, turns) for name in works.daemons]
            _kill_hub(site, turns)
            for killer in killers:
                killer.result()
        accounts.compare(works)


def _kill_hub(site: Site, turns: Iterator[int]) -> None:
    """SIGKILL goes to `serve`, whose workers then exit on the spot, in mid-request."""
    for _ in turns:
        _let_through(site, random.randint(30, 120))
        cut_off = site.tally.counts[_CUT_OFF]
        site.hub.kill()
        site.hub.start()
        site.tally.count("kills of the Hub")
        site.tally.count(
            "kills of the Hub that cut a request", site.tally.counts[_CUT_OFF] > cut_off
        )


def _kill_daemon(works: Works, name: str, turns: Iterator[int]) -> None:
    daemon = works.daemons[name]
    for _ in turns:
        _let_pay(works, name, random.randint(1, 4))
        time.sleep(random.uniform(0, 0.5))
        assert daemon.process
        works.diary.note("killing", name)
        daemon.process.kill()
        daemon.process.wait()
        works.diary.note("killed", name)
        works.site.tally.count("kills of a daemon")
        daemon.start()


def _let_pay(works: Works, name: str, phases: int) -> None:
    """The last of them is still at work when this returns."""

    def paying() -> int:
        return sum(words[0] == "paying" and words[-1] == name for words in works.diary.lines())

    goal = paying() + phases
    wait_until(lambda: paying() >= goal, pause=0.2)


def _let_through(site: Site, replies: int) -> None:
    """By replies rather than by time, so that a slow machine is also killed while it is busy."""
    goal, deadline = site.tally.counts["replies 2xx"] + replies, time.monotonic() + PATIENCE
    while site.tally.counts["replies 2xx"] < goal:
        if time.monotonic() > deadline:
            raise TimeoutError("The Hub has stopped answering.")
        time.sleep(0.01)
