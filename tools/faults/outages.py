"""Stopping PostgreSQL, and then Redis, under load."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tools.faults.load import mixed_load
from tools.faults.site import PATIENCE, Caller, Site
from tools.local_hub import PASSWORD, ROOT
from tools.services import Redis, Service

Probes = Mapping[str, Callable[[], httpx.Response]]
_REDIS_SECONDS = 10
_PAUSE_SECONDS = 5  # each round signs in twice, and the Hub answers 429 past 30 times a minute


def stop_services(site: Site, *, seconds: float) -> None:
    """Past 90 seconds, a Hub that counted the outage as its daemons' silence would crash runs."""
    assert site.postgres
    with (
        Redis() as redis,
        site.serving(REDIS_URL=redis.url) as owner,
        celery(site),
        mixed_load(owner),
    ):
        sign_in, others = _probes(site, owner)
        time.sleep(3)
        _stop(site, site.postgres, seconds, down={**sign_in, **others}, up={})
        time.sleep(5)
        _stop(site, redis, min(seconds, _REDIS_SECONDS), down=sign_in, up=others)
        time.sleep(3)


def _stop(site: Site, service: Service, seconds: float, *, down: Probes, up: Probes) -> None:
    name, probes = type(service).__name__, {**down, **up}
    service.stop()
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for probe, status in _statuses(probes).items():
            site.tally.count(f"without {name}, {probe} answered {status}")
            site.tally.expect(f"{probe} without {name}", status, 503 if probe in down else 200)
        time.sleep(_PAUSE_SECONDS)
    service.start()
    back = time.monotonic()
    while 503 in _statuses(probes).values():
        if time.monotonic() > back + PATIENCE:
            raise TimeoutError(f"The Hub did not notice that {name} is back.")
        time.sleep(_PAUSE_SECONDS)
    site.tally.count(f"seconds to recover once {name} was back", round(time.monotonic() - back))


def _statuses(probes: Probes) -> dict[str, int]:
    with ThreadPoolExecutor(len(probes)) as pool:
        statuses = pool.map(lambda probe: probe().status_code, probes.values())
        return dict(zip(probes, statuses, strict=True))


def _probes(site: Site, owner: Caller) -> tuple[Probes, Probes]:
    """The ways to sign in, whose rate limits are kept in Redis, and other requests."""
    browser = site.hub.sign_in("ada")
    csrf = httpx.get(f"{site.hub.url}/accounts/login/").cookies["csrftoken"]
    form = {"login": "ada", "password": PASSWORD, "csrfmiddlewaretoken": csrf}
    login = {"username": "ada", "password": PASSWORD}
    bearer = {"Authorization": f"Bearer {owner.token}"}
    sign_in = {
        "session/create": lambda: site.http.post("/v1/session/create", json=login),
        "the sign-in form": lambda: httpx.post(
            f"{site.hub.url}/accounts/login/", data=form, cookies={"csrftoken": csrf}, timeout=90
        ),
    }
    return sign_in, {
        "runs/get": lambda: site.http.post("/v1/runs/get", json={}, headers=bearer),
        "the Agents tab": lambda: browser.get("/orgs/acme/agents/"),
        "health": lambda: site.http.get("/v1/health"),
    }


@contextmanager
def celery(site: Site) -> Iterator[None]:
    """With Redis, `serve` leaves the sweep for lost daemons to these."""
    command = [sys.executable, "-m", "celery", "--app=hub.celery"]
    with (site.folder / "celery.log").open("wb") as log:
        children = [
            subprocess.Popen(command + role, env=site.hub.env, cwd=ROOT, stdout=log, stderr=log)
            for role in (["worker", "--pool=threads"], ["beat"])
        ]
    try:
        yield
    finally:
        for child in children:
            site.tally.expect("Celery's exit status while it should run", child.poll(), None)
            child.kill()
            child.wait()
