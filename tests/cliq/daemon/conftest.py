import json
import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from tests.support.agents import Bench
from tests.support.fence import FENCE
from tests.support.manifests import ROOT
from tests.support.relay import Relay
from tests.support.servers import eventually
from tests.support.teams import team_text
from tools.local_daemon import LocalDaemon
from tools.local_hub import LocalHub, Session

ENDED = ("completed", "failed", "cancelled", "crashed")
NUMBERS = count()


@dataclass
class Site:
    """A Hub, its owner, and the owner's daemon with the workspace `repo`."""

    folder: Path
    hub: LocalHub
    owner: Session
    relay: Relay
    daemon: LocalDaemon

    @property
    def home(self):
        return self.folder / "home"

    @property
    def daemon_id(self):
        return json.loads((self.home / "pairing.json").read_text())["daemon_id"]

    def add_agent(self, name, body, **manifest):
        """Put it on the daemon's path, and register it."""
        entry = Bench(self.folder).add_python(body, name=name, **manifest)
        self.owner.data("agents/register", manifest=entry.with_name("manifest.json").read_text())

    def inventory(self):
        daemons = self.owner.data("daemons/get")["items"]
        return next(each["inventory"] for each in daemons if each["id"] == self.daemon_id)

    def publish(self, *phases, head=""):
        name = f"team-{next(NUMBERS)}"
        files = {"team.yml": team_text(name, "1.0.0", *phases, head=head)}
        self.owner.data("teams/publish", files=files)
        return f"@acme/{name}"

    def enqueue(self, *phases, **options):
        return self.owner.data("runs/enqueue", team=self.publish(*phases), **options)["run_id"]

    def run(self, run_id):
        return self.owner.data("runs/get_by_id", run_id=run_id)

    def until(self, run_id, state):
        eventually(lambda: self.run(run_id)["state"] in (state, *ENDED))
        run = self.run(run_id)
        assert run["state"] == state, (run["error"], self.daemon.log)
        return run

    def decide(self, action):
        [review] = self.owner.data("reviews/get", status="pending")["items"]
        self.owner.data("reviews/verdict", review_id=review["id"], action=action)

    def statuses(self, run_id):
        rows = self.owner.data("runs/get_status", run_id=run_id)
        return {row["phase"]: (row["status"], row["attempt"]) for row in rows}

    def outputs(self, run_id):
        listed = self.owner.data("artifacts/get", run_id=run_id)
        ids = (each["artifact_id"] for each in listed if each["name"] == "phase_output")
        records = (self.owner.data("artifacts/get_by_id", artifact_id=id) for id in ids)
        by_attempt = sorted(records, key=lambda record: record["attempt"])
        return {record["phase"]: json.loads(record["content"])["text"] for record in by_attempt}

    def lines(self, run_id):
        lines = self.owner.data("runs/get_logs", run_ids=[run_id])["lines"]
        return [line["message"] for line in lines if not line["message"].startswith("$ ")]

    def read(self, name):
        file = self.folder / "repo" / name
        return file.read_text() if file.exists() else ""

    def touch(self, name):
        (self.folder / "repo" / name).touch()


@pytest.fixture(scope="module")
def shared_site(new_hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in ("agents", "repo"):
        (folder / name).mkdir()
    with new_hub(folder / "hub") as hub, Relay(hub.url) as relay:
        hub.start()
        owner = hub.bootstrap("acme", "ada")
        env = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "CLIQ_HOME": str(folder / "home"),
            "CLIQ_AGENTS_PATH": str(folder / "agents"),
            "CLIQ_TOKEN": owner.token,
            "SSL_CERT_DIR": str(folder),  # spares each start the loading of every authority
            "REGION": "north",
            **FENCE,
        }
        options = ["--hub", relay.url, "--capacity", "2", "--workspace", f"repo={folder / 'repo'}"]
        with LocalDaemon(env, *options) as daemon:
            yield Site(folder, hub, owner, relay, daemon)


@pytest.fixture
def site(shared_site):
    yield shared_site
    shared_site.relay.mend()
    for file in (shared_site.folder / "repo").iterdir():
        file.unlink()
    assert "Traceback" not in shared_site.daemon.log + shared_site.hub.log
