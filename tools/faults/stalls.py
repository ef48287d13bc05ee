"""Clients that stop in the middle of a request or a reply, and those that send too much."""

import asyncio
import os
import socket
import time
from contextlib import ExitStack
from urllib.parse import urlencode

import httpx

from tools.bench.rig import memory_mb
from tools.faults import samples
from tools.faults.site import MB, Caller, Site
from tools.faults.stand_in import Held, StandIn

_IDLE_SECONDS = 20
_QUICK = 2.0  # seconds
_MOST_MB_EACH = 2


def stall(site: Site, *, clients: int = 100) -> None:
    with site.serving(HUB_IDLE_SECONDS=str(_IDLE_SECONDS)) as owner, ExitStack() as stack:
        assert site.hub.process
        run, port = started_run(owner), site.hub.port
        token, upload = run.daemon.caller.token, upload_path(run, "stalled")
        stored = run.daemon.caller.insist(upload_path(run, "big"), content=os.urandom(40 * MB))
        download = f"artifacts/download?artifact_id={stored.json()['data']['artifact_id']}"
        starts = {
            "uploads": head("POST", upload, token, length=40 * MB) + bytes(MB),
            "chunked uploads": head("POST", upload, token, length=None) + b"4\r\nhalf\r\n",
            "bodies without a token": head("POST", "runs/get", "", length=10 * MB) + b"{",
            "silent connections": b"",
            "downloads": head("GET", download, token),
        }
        before = memory_mb(site.hub.process.pid)
        lines = []
        for kind, start in starts.items():
            lines += [(kind, stack.enter_context(opened(port, start))) for _ in range(clients)]
            site.tally.count(f"stalled {kind}", clients)
            if not _answers_at_once(owner, kind):
                return
        run.upload()
        grown = memory_mb(site.hub.process.pid) - before
        site.tally.count("MB more memory beside them all", round(grown))
        site.tally.expect("memory is bounded", grown < _MOST_MB_EACH * len(lines), True)
        time.sleep(_IDLE_SECONDS + 5)
        for kind, line in lines:
            site.tally.expect(f"stalled {kind} are given up", len(rest_of(line)) < 40 * MB, True)
        names = [file["name"] for file in owner.data("artifacts/get", run_id=run.id)]
        site.tally.expect("the files that were stored", sorted(names), ["big", "out.bin"])
        for _ in range(10):
            status = asyncio.run(status_after_sending(f"{site.hub.url}/v1/{upload}", token, 200))
            site.tally.expect("the answer to one who sends 200 MB before reading", status, 413)


def started_run(owner: Caller) -> Held:
    owner.data("teams/publish", files=samples.team("work"))
    daemon = StandIn(owner.for_daemons(owner.site.realm_id))
    owner.data("runs/enqueue", team="work")
    [run] = daemon.poll()
    run.report("runs/create")
    return run


def upload_path(run: Held, name: str) -> str:
    return f"artifacts/upload?{urlencode({'run_id': run.id, 'phase': 'work', 'name': name})}"


def head(method: str, route: str, token: str, *, length: int | None = 0) -> bytes:
    """Without a length, the body is chunked."""
    lines = [f"{method} /v1/{route} HTTP/1.1", "Host: localhost"]
    lines.append("Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}")
    if token:
        lines.append(f"Authorization: Bearer {token}")
    return "\r\n".join([*lines, "", ""]).encode()


def opened(port: int, start: bytes) -> socket.socket:
    line = socket.create_connection(("127.0.0.1", port), timeout=30)
    line.sendall(start)
    return line


def rest_of(line: socket.socket) -> bytes:
    """All until the Hub hangs up."""
    with line.makefile("rb") as stream:
        return stream.read()


async def status_after_sending(url: str, token: str, megabytes: int) -> int | None:
    """As a daemon sends a file: it reads nothing until all has gone. None if the line broke."""
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(headers=headers, timeout=60) as client:
        try:
            return (await client.post(url, content=bytes(megabytes * MB))).status_code
        except httpx.TransportError:
            return None


def _answers_at_once(owner: Caller, kind: str) -> bool:
    time.sleep(1)  # for the Hub to take them all up
    slowest = 0.0
    for _ in range(20):
        started = time.monotonic()
        # On a new connection each time, so that every worker is tried.
        with opened(owner.site.hub.port, head("POST", "runs/get", owner.token)) as line:
            line.settimeout(_QUICK)
            try:
                is_answered = line.recv(12) == b"HTTP/1.1 200"
            except TimeoutError:
                is_answered = False
        if not is_answered:
            owner.site.tally.fault(f"a request was not answered beside the stalled {kind}")
            return False
        slowest = max(slowest, time.monotonic() - started)
    owner.site.tally.count(f"ms for the slowest reply after the {kind}", round(slowest * 1000))
    return True
