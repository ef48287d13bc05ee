"""Fill a released Hub, upgrade it and its daemon, restore its backup, and print what differs."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tools.local_daemon import LocalDaemon
from tools.local_hub import LocalHub, Session
from tools.services import Postgres
from tools.upgrade.filling import FOREIGN, approve, enqueue, fill, settle
from tools.upgrade.reading import differences, questions


class ReleasedDaemon(LocalDaemon):
    checkout: Path

    @property
    def command(self) -> list[str]:
        return [str(self.checkout / ".venv/bin/cliqd"), *self.arguments]


class InOrg(Session):
    """A person in two orgs names one in each request."""

    def data(self, route: str, /, **body: Any) -> Any:
        return super().data(route, **{"org_id": self.org_id, **body})


def trial(checkout: Path, database: str, stack: ExitStack) -> Iterator[str]:
    """Yields each fault."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cliq-upgrade-")))

    def new_hub(name: str, port: int = 0) -> LocalHub:
        env = stack.enter_context(Postgres()).env if database == "postgresql" else {}
        hub = LocalHub(
            folder / name, port=port, env={**env, "HUB_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1/32"}
        )
        stack.callback(hub.kill)
        return hub

    def expect(what: str, found: object, wanted: object) -> Iterator[str]:
        print(f"  {what}: {found}", flush=True)
        if found != wanted:
            yield f"{what}: {found}, not {wanted}"

    hub = new_hub("hub")
    todays, hub.program = hub.program, [str(checkout / ".venv/bin/cliq-hub")]
    hub.start()
    owner = hub.bootstrap("acme", "ada")
    fill(owner, hub.url, checkout / "examples", folder / "agents")
    env = {"PATH": os.environ["PATH"], "CLIQ_HOME": str(folder / "home")}
    env["CLIQ_AGENTS_PATH"] = str(folder / "agents")
    token = owner.data("auth/generate_token", type="realm", realm_ids=[owner.realm_id])["token"]
    old_daemon = ReleasedDaemon({**env, "CLIQ_DAEMON_TOKEN": token}, "--hub", hub.url)
    old_daemon.checkout = checkout
    with old_daemon:
        ended = [settle(owner, enqueue(owner, team)) for team in ("counted", "broken")]
        ended.append(approve(owner, enqueue(owner, "ship", inputs={"target": "prod"})))
        first, second = (enqueue(owner, "ship") for _ in range(2))
        ended += [settle(owner, first), settle(owner, second)]
    states = ["completed", "failed", "completed", "awaiting_input", "awaiting_input"]
    yield from expect("runs of the release", ended, states)
    queued = enqueue(owner, "announce", inputs={"what": "it"})
    owner.data("orgs/create", slug="globex")
    owner = InOrg(hub.url, owner.token, owner.org_id, owner.realm_id)
    said = [(route, body, owner.data(route, **body)) for route, body in questions(owner)]
    hub.manage("backup", str(folder / "backup")).check_returncode()
    hub.stop()

    def compare(when: str) -> Iterator[str]:
        found = {
            difference
            for route, body, reply in said
            for difference in differences(reply, owner.data(route, **body), route)
        }
        print(f"  {when}: {len(said)} replies, {len(found)} differences", flush=True)
        yield from sorted(found)

    hub.program = todays
    with hub:
        yield from compare("upgraded")
        totals = owner.data("insights/get", since="2020-01-01")["totals"]
        own = [run for run in owner.data("runs/get")["items"] if run["origin"] != "import"]
        yield from expect("old runs in Insights", totals["runs"], len(own))
        with old_daemon:
            ended = [approve(owner, first), settle(owner, queued)]
            yield from expect("finished by the old daemon", ended, ["completed"] * 2)
            yield from _check_other_formats(owner)
        with LocalDaemon(old_daemon.env, *old_daemon.arguments):
            ended = [approve(owner, second), settle(owner, enqueue(owner, "counted"))]
            yield from expect("finished by the upgraded daemon", ended, ["completed"] * 2)
            yield from _check_other_formats(owner)

    restored = new_hub("restored", hub.port)
    restored.data_dir.mkdir()
    shutil.copy(hub.data_dir / "encryption.key", restored.data_dir)
    restored.manage("restore", str(folder / "backup")).check_returncode()
    with restored:
        yield from compare("restored")


def _check_other_formats(owner: Session) -> Iterator[str]:
    """Each lacks its keys or its code, so the dispatch check must refuse it."""
    for name in FOREIGN:
        inputs = ", variables: {queue: billing}" * (name == "ticket-digest")
        team = f"name: use-{name}\nphases: [{{name: it, agent: {name}{inputs}}}]\n"
        owner.data("teams/publish", files={"team.yml": team}, bump="patch")
        found = owner.data("runs/check", team=f"use-{name}", realm_id=owner.realm_id)
        codes = sorted({problem["code"] for problem in found["problems"]})
        print(f"    {name}: {', '.join(codes)}", flush=True)
        if found["dispatchable"]:
            yield f"{name} passes the dispatch check"


def main() -> int:
    databases = ("sqlite", "postgresql")
    parser = argparse.ArgumentParser("python -m tools.upgrade", description=__doc__)
    parser.add_argument("checkout", type=Path, help="of the release, installed in its own .venv")
    parser.add_argument("--database", choices=databases, help="by default, both")
    options = parser.parse_args()
    faults = 0
    for database in [options.database] if options.database else databases:
        print(f"On {database}", flush=True)
        with ExitStack() as stack:
            for fault in trial(options.checkout.absolute(), database, stack):
                faults += 1
                print(f"  FAULT {fault}", flush=True)
    print(f"Faults: {faults}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
