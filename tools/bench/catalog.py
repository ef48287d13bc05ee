"""The agent API under load, with 10,000 agents, taking turns with ContextForge."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from statistics import median
from typing import Any

from tools.bench import contextforge
from tools.bench.rig import UNIQUE, Rig, memory_mb, paused
from tools.bench.samples import TOPICS, manifest

AGENTS = 10_000
_ROUNDS = 5
_WORK: dict[str, tuple[str, dict[str, Any]]] = {
    "get one": ("agents/get_details", {"name": "agent-5000"}),
    "list 50": ("agents/get", {"limit": 50}),
    "search": ("agents/get", {"limit": 50, "query": TOPICS[7], "include_manifest": False}),
    "register": ("agents/register", {"manifest": manifest(UNIQUE)}),  # last, since it adds agents
}


def measure(rig: Rig) -> Iterator[str]:
    rig.owner.data("agents/register", manifest=manifest("seed"))
    rig.inside("agents", AGENTS)
    with (
        contextforge.running(rig.contextforge, rig.postgres, AGENTS)
        if rig.contextforge and rig.postgres
        else nullcontext()
    ) as peer:
        for work, (route, body) in _WORK.items():
            ours, theirs = [], []
            for _ in range(_ROUNDS):
                with paused(peer.pid) if peer else nullcontext():
                    ours.append(rig.rate(route, **body))
                if peer:
                    with paused(rig.pid):
                        theirs.append(peer.rate(work, rig.seconds))
                    time.sleep(2)  # for the requests that it still has in hand
            line = f"{work}: {median(ours):.0f} a second ({min(ours):.0f} to {max(ours):.0f})"
            if peer:
                line += f"; ContextForge {median(theirs):.0f}; {median(ours) / median(theirs):.1f}x"
            yield line
        own = memory_mb(rig.pid)
        yield f"memory, with the job process: {own:.0f} MB" + (
            f"; ContextForge {memory_mb(peer.pid):.0f} MB" if peer else ""
        )
