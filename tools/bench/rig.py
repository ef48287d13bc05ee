"""A fresh Hub to measure, and the instruments."""

import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tools.local_hub import ROOT, LocalHub, Session
from tools.services import Postgres

UNIQUE = "@unique@"  # in a body, it is different in each request
_SCRIPT = """
local count, template = 0, [==[{body}]==]
wrk.method, wrk.headers["Content-Type"] = "POST", "application/json"
function request()
  count = count + 1
  return wrk.format(nil, nil, nil, (template:gsub("{unique}", "{prefix}-" .. count)))
end
"""


@dataclass(frozen=True)
class Rig:
    hub: LocalHub
    owner: Session
    postgres: Postgres | None
    seconds: int
    contextforge: Path | None
    against: Path | None = None  # another release's checkout

    @classmethod
    @contextmanager
    def assemble(
        cls,
        sqlite: bool,
        seconds: int,
        contextforge: Path | None = None,
        against: Path | None = None,
        *,
        checkout: Path | None = None,
    ) -> Iterator[Self]:
        """With a `checkout`, the Hub is that one's."""
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cliq-bench-")))
            postgres = None if sqlite else stack.enter_context(Postgres(fsync=True))
            env = postgres.env if postgres else {}
            hub = LocalHub(folder / "hub", workers=2, env=env)
            if checkout:
                hub.program = [str(checkout.absolute() / ".venv/bin/cliq-hub")]
            stack.enter_context(hub)
            yield cls(hub, hub.bootstrap("acme", "owner"), postgres, seconds, contextforge, against)

    @property
    def pid(self) -> int:
        assert self.hub.process
        return self.hub.process.pid

    def inside(self, *arguments: object) -> str:
        """Run a job of `tools.bench.inside` on the Hub's database."""
        command = [sys.executable, "-m", "tools.bench.inside", *map(str, arguments)]
        return subprocess.check_output(command, env=self.hub.env, cwd=ROOT, text=True).strip()

    def rate(self, route: str, token: str = "", connections: int = 16, **body: Any) -> float:
        url = f"{self.hub.url}/v1/{route}"
        return rate(url, token or self.owner.token, self.seconds, body, connections)

    def daemon_session(self) -> Session:
        issued = self.owner.data(
            "auth/generate_token", type="realm", realm_ids=[self.owner.realm_id]
        )
        return Session(self.hub.url, issued["token"])


def rate(url: str, token: str, seconds: int, body: Any = None, connections: int = 16) -> float:
    """Requests a second, by wrk. With a body they are POSTs. One refusal spoils the measurement."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}", "--timeout", "60"]
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        if body is not None:
            prefix = uuid.uuid4().hex[:8]
            script.write(_SCRIPT.format(body=json.dumps(body), unique=UNIQUE, prefix=prefix))
            script.flush()
            command += ["-s", script.name]
        said = subprocess.check_output(
            [*command, "-H", f"Authorization: Bearer {token}", url], text=True
        )
    found = re.search(r"Requests/sec:\s+([\d.]+)", said)
    if found is None or "Non-2xx" in said:
        raise SystemExit(f"Requests to {url} failed:\n{said}")
    return float(found[1])


def median_ms(work: Callable[[], object], times: int = 30) -> float:
    return medians_ms(work, times=times)[0]


def medians_ms(*works: Callable[[], object], times: int = 30) -> list[float]:
    """In turns, since a machine's speed drifts."""
    taken: list[list[float]] = [[] for _ in works]
    for _ in range(times + 5):  # the first five warm the caches
        for work, its in zip(works, taken, strict=True):
            began = time.perf_counter()
            work()
            its.append(time.perf_counter() - began)
    return [statistics.median(its[5:]) * 1000 for its in taken]


def process_tree(pid: int) -> list[int]:
    """A process and all under it."""
    lists = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    children = []
    with suppress(OSError):  # a thread may end while it is read
        children = [int(child) for listed in lists for child in listed.split()]
    return [pid, *(each for child in children for each in process_tree(child))]


@contextmanager
def paused(pid: int) -> Iterator[None]:
    """So that one product's background work does not count against the other."""
    pids = process_tree(pid)
    for each in pids:
        os.kill(each, signal.SIGSTOP)
    try:
        yield
    finally:
        for each in pids:
            os.kill(each, signal.SIGCONT)


def total(pids: list[int], file: str, field: str) -> int:
    """The sum of a field of /proc/<pid>/<file>."""
    texts = (Path(f"/proc/{pid}/{file}").read_text() for pid in pids)
    return sum(int(n) for text in texts for n in re.findall(rf"^{field}:\s+(\d+)", text, re.M))


def processor_seconds(pid: int) -> float:
    """What a process and those under it have used so far, with those that have ended."""
    ticks = 0
    for each in process_tree(pid):
        with suppress(OSError):  # it has just ended
            fields = Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def processor_ms(pid: int, work: Callable[[], object], times: int = 10) -> float:
    """The mean processor time that it costs a process and those under it, once caches are warm."""
    for _ in range(5):
        work()
    before = processor_seconds(pid)
    for _ in range(times):
        work()
    return (processor_seconds(pid) - before) / times * 1000


def memory_mb(pid: int) -> float:
    """Proportional set size, which counts shared pages once."""
    return total(process_tree(pid), "smaps_rollup", "Pss") / 1024
