"""A Hub with the demo's org, its daemon and the stand-ins."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tools.demo import org
from tools.demo.machine import Machine
from tools.demo.stand_ins import model
from tools.demo.stand_ins.git_host import GitHost
from tools.demo.stand_ins.help_desk import HelpDesk
from tools.demo.stand_ins.server import serving
from tools.local_daemon import LocalDaemon
from tools.local_hub import LocalHub, Session

ORG, USER, DAEMON, WORKSPACE = "acme", "demo", "build-01", "shop"
_AT_REST = ("awaiting_input", "completed", "failed", "cancelled", "crashed")
_PATIENCE = 300  # seconds


@dataclass(frozen=True)
class Site:
    owner: Session
    machine: Machine
    daemon: LocalDaemon
    help_desk: HelpDesk
    git_host: GitHost

    def start(self, team: str, name: str, **order: Any) -> str:
        return str(self.owner.data("runs/enqueue", team=team, run_name=name, **order)["run_id"])

    def settled(self, run_id: str) -> Any:
        """The run, once it has ended or waits for a person."""
        return self.wait("runs/get_by_id", lambda run: run["state"] in _AT_REST, run_id=run_id)

    def approve(self, run_id: str) -> None:
        """Pass its review when that opens, and wait for its end."""
        self.settled(run_id)
        for review in self.owner.data("reviews/get", run_id=run_id, status="pending")["items"]:
            self.owner.data("reviews/verdict", review_id=review["id"], action="PASS")
            self.wait("runs/get_by_id", lambda run: run["state"] in _AT_REST[1:], run_id=run_id)

    def wait(self, route: str, is_ready: Callable[[Any], bool], **body: Any) -> Any:
        deadline = time.monotonic() + _PATIENCE
        while not is_ready(reply := self.owner.data(route, **body)):
            if time.monotonic() > deadline:
                raise RuntimeError(f"{route} still says {reply}\n{self.daemon.log}")
            time.sleep(0.25)
        return reply


@contextmanager
def set_up(hub: LocalHub, machine: Machine) -> Iterator[Site]:
    owner = hub.bootstrap(ORG, USER)
    help_desk, git_host = HelpDesk(), GitHost(machine.home / "git-host")
    agents = (org.EXAMPLES / "agents", org.SUPPORT_DESK / "agents")
    env = machine.env | {"CLIQ_AGENTS_PATH": os.pathsep.join(map(str, agents))}
    with serving([*model.ROUTES, *help_desk.routes, *git_host.routes]) as url:
        org.add_examples(owner, env | {"CLIQ_API_URL": hub.url, "CLIQ_TOKEN": owner.token})
        org.add_limits(owner)
        org.add_mcp_server(owner)
        org.aim_at_stand_ins(owner, url)
        options = ["--hub", hub.url, "--name", DAEMON, "--capacity", "8"]
        if machine.has_git:
            git_host.create(url, machine.home / WORKSPACE)
            options += ["--workspace", f"{WORKSPACE}={machine.home / WORKSPACE}"]
        made = owner.data(
            "auth/generate_token", type="realm", realm_ids=[owner.realm_id], name=DAEMON
        )
        with LocalDaemon(env | {"CLIQ_DAEMON_TOKEN": made["token"]}, *options) as daemon:
            yield Site(owner, machine, daemon, help_desk, git_host)
