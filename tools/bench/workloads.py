"""The teams whose runs are timed."""

import json
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

CHAIN_LENGTH = 50

_AGENT = """
from cliq.sdk import StandardAgent

class Echo(StandardAgent):
    def on_invoke(self, ctx):
        return ctx.phase

Echo().start()
"""


class Workload(NamedTuple):
    title: str
    size: int  # how many phases or items
    manifest: str
    home: Mapping[str, str] = {}  # the files that it needs in `CLIQ_HOME`

    @property
    def team(self) -> str:
        return str(json.loads(self.manifest)["name"])

    def each_ms(self, seconds: Sequence[float]) -> float:
        """For one phase or item, as the median of some runs."""
        return statistics.median(seconds) * 1000 / self.size


def _manifest(name: str, *phases: dict[str, Any]) -> str:
    return json.dumps({"name": name, "version": "1.0.0", "phases": phases})


def _running(command: str) -> dict[str, Any]:
    return {"agent": "exec", "commands": [{"run": command}]}


def _chain(name: str, phase: dict[str, Any], length: int) -> Workload:
    phases = (
        {"name": f"p{n}", **phase, "depends_on": [f"p{n - 1}"] if n else []} for n in range(length)
    )
    title = f"a chain of {length} {name} phases"
    return Workload(title, length, _manifest(f"{name}-chain", *phases))


def _map(size: int) -> Workload:
    items = json.dumps({"items": list(range(size))})
    find = {"name": "find", **_running(f"echo '{items}' > $CLIQ_OUTPUT")}
    each = {
        "name": "each",
        "type": "map",
        "depends_on": ["find"],
        "over": "{{phases.find.data.items}}",
        "team": "@acme/item",
        "max_parallel": 4,
    }
    return Workload(f"a map of {size:,} items", size, _manifest(f"map-{size}", find, each))


ITEM = _manifest("item", {"name": "work", **_running("echo hello")})
MAPS = {"map-100": _map(100), "map-1000": _map(1000)}


def chains(length: int = CHAIN_LENGTH) -> dict[str, Workload]:
    return {
        "commands": _chain("one-command", _running("echo hello"), length),
        "echo": _chain("echo", {"agent": "echo"}, length),
    }


def python_chain(length: int = CHAIN_LENGTH) -> Workload:
    """Its own agent takes the name of a built-in, so that any release can plan it without a Hub."""
    about = {"name": "echo", "version": "1.0.0", "description": "Says its phase"}
    manifest = json.dumps({**about, "agent_type": "exec", "entry": "./agent.py"})
    home = {"agents/echo/manifest.json": manifest, "agents/echo/agent.py": _AGENT}
    return _chain("python", {"agent": "echo"}, length)._replace(home=home)


WORKLOADS = chains() | MAPS
