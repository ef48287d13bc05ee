"""The Hub under trial, its callers, and the tally of what they saw."""

import os
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from tools.local_daemon import LocalDaemon
from tools.local_hub import ROOT, LocalHub
from tools.services import Postgres

MB = 2**20
PATIENCE = 300  # seconds, after which something counts as stuck


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __str__(self) -> str:
        counts = (f"  {count:>8,}  {what}" for what, count in sorted(self.counts.items()))
        faults = (f"  FAULT ({count}x) {what}" for what, count in self.faults.items())
        return "\n".join([*counts, *faults])

    def count(self, what: str, number: int = 1) -> None:
        with self._lock:
            self.counts[what] += number

    def fault(self, what: str) -> None:
        with self._lock:
            self.faults[what] += 1

    def expect(self, what: str, found: object, wanted: object) -> None:
        if found != wanted:
            self.fault(f"{what}: {found!r:.300} in place of {wanted!r:.300}")

    def expect_same(self, what: str, found: Sequence[Hashable], wanted: Sequence[Hashable]) -> None:
        """In any order."""
        have, want = Counter(found), Counter(wanted)
        self.expect(f"{what} that are missing", list((want - have).elements()), [])
        self.expect(f"{what} that are extra", list((have - want).elements()), [])
        self.count(f"checked: {what}", len(wanted))


class RefusedError(RuntimeError):
    def __init__(self, route: str, reply: httpx.Response) -> None:
        super().__init__(f"{route}: {reply.status_code} {reply.text:.300}")
        self.status = reply.status_code


class Caller:
    """The API as the bearer of one token. Each reply is counted, and a 500 is a fault."""

    def __init__(self, site: "Site", token: str) -> None:
        self.site, self.token = site, token

    def send(self, route: str, method: str = "POST", **request: Any) -> httpx.Response | None:
        """None if there was no answer."""
        headers = request.pop("headers", {"Authorization": f"Bearer {self.token}"})
        tally = self.site.tally
        started = time.monotonic()
        try:
            reply = self.site.http.request(method, f"/v1/{route}", headers=headers, **request)
        except httpx.TransportError as error:
            tally.count("requests without an answer")
            if not isinstance(error, httpx.ConnectError) and route != "sync/poll":
                tally.count("requests that were cut off, apart from polls")
            return None
        self.site.slowest = max(self.site.slowest, time.monotonic() - started)
        tally.count(f"replies {'2xx' if reply.is_success else reply.status_code}")
        if reply.status_code == 500:
            tally.fault(f"{route} answered 500")
        return reply

    def insist(self, route: str, method: str = "POST", **request: Any) -> httpx.Response:
        """Send the same request until the Hub takes it or refuses it, as a daemon does."""
        deadline = time.monotonic() + PATIENCE
        while (reply := self.send(route, method, **request)) is None or reply.is_server_error:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{route} was never answered.")
            time.sleep(random.uniform(0.2, 2))
        if reply.is_error:
            raise RefusedError(route, reply)
        return reply

    def data(self, route: str, /, **body: Any) -> Any:
        reply = self.insist(route, json=body).json()
        return reply.get("data", reply)

    def paginate(self, route: str, /, **body: Any) -> Iterator[dict[str, Any]]:
        """The items of every page."""
        page: dict[str, Any] = {"next_cursor": ""}
        while page["next_cursor"] is not None:
            page = self.data(route, limit=200, cursor=page["next_cursor"], **body)
            yield from page["items"]

    def for_daemons(self, realm_id: str) -> "Caller":
        made = self.data("auth/generate_token", type="realm", realm_ids=[realm_id])
        return Caller(self.site, made["token"])

    def daemon(self, name: str, realm_id: str, *, capacity: int = 1, **env: str) -> LocalDaemon:
        """A real `cliqd`, which is not started yet."""
        env |= {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "CLIQ_HOME": str(self.site.folder / name),
            "CLIQ_DAEMON_TOKEN": self.for_daemons(realm_id).token,
        }
        return LocalDaemon(env, "--hub", self.site.url, "--name", name, f"--capacity={capacity}")


@dataclass
class Site:
    folder: Path
    database_url: str = ""
    postgres: Postgres | None = None
    tally: Tally = field(default_factory=Tally)
    slowest: float = 0  # seconds, of any reply

    @contextmanager
    def serving(self, *, workers: int = 2, **env: str) -> Iterator[Caller]:
        """Start the Hub, and give the owner of its org `acme`. A logged exception is a fault."""
        env["DATABASE_URL"] = self.database_url
        self.hub = LocalHub(self.folder / "hub", workers=workers, env=env)
        self.url = self.hub.env["HUB_URL"]
        self.http = httpx.Client(
            base_url=self.url, timeout=90, limits=httpx.Limits(max_connections=None)
        )
        owner = self.hub.bootstrap("acme", "ada")
        self.org_id, self.realm_id = owner.org_id, owner.realm_id
        with self.hub, self.http:
            yield Caller(self, owner.token)
        self.read_log(self.hub)

    def read_log(self, hub: LocalHub) -> None:
        for found in re.finditer(_FAILED_REQUEST, hub.log):
            self.tally.fault(f"logged for {found[1]}: {found[2]:.200}")


_FAILED_REQUEST = r"Internal Server Error: (\S+)\nTraceback.*\n(?: .*\n)+(.*)"
