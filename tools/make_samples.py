"""Make the samples of what a release stores, which later releases must open.

Run this file in the release's checkout, with its Python and `PYTHONPATH=.`. The one argument is
the folder to fill, such as tests/data/released/format-2. The keys and tokens in it are throwaways.
"""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tools.local_daemon import LocalDaemon
from tools.local_hub import LocalHub, Session

_INNER = """\
name: announce
version: 1.0.0
inputs: [{name: what, required: true}]
phases:
  - name: say
    commands: [{run: "echo announcing {{inputs.what}}"}]
"""
_OUTER = """\
name: ship
version: 1.0.0
inputs: [{name: target, type: select, choices: [staging, prod], default: staging}]
budget: {max_total_tokens: 1000}
phases:
  - name: build
    retries: 1
    commands:
      - run: echo built >> build.log
      - run: |
          echo '{"regions": ["north", "south"]}' > "$CLIQ_OUTPUT"
  - name: approve
    type: gate
    agent: hug
    depends_on: [build]
    review: {reviewers: [ada], artifacts: [build.log], on_timeout: wait}
  - name: deploy
    depends_on: [approve]
    if: test {{phases.approve.status}} = done
    commands:
      - run: printf %s {{settings.agents.jira.api_token}} | wc -c
      - run: printf %s {{secrets.DEPLOY_KEY}} | wc -c
  - name: announce
    type: map
    over: "{{phases.build.data.regions}}"
    team: "@acme/announce"
    depends_on: [deploy]
    args: {what: "{{item}}"}
finally:
  - name: tidy
    commands: [{run: "echo it ended as {{run.state}}"}]
"""
_READS = {
    "agents/get_settings_history": {"name": "jira"},
    "cortex/query": {"entity": "note"},
    **{f"{each}/get": {} for each in ("secrets", "triggers", "mcp", "realms", "reviews", "runs")},
}


def make(target: Path, scratch: Path) -> None:
    home = scratch / "home"
    with LocalHub(scratch / "hub") as hub:
        owner = hub.bootstrap("acme", "ada")
        _fill(owner)
        env = {"PATH": os.environ["PATH"], "CLIQ_HOME": str(home), "CLIQ_TOKEN": owner.token}
        with LocalDaemon(env, "--hub", hub.url, "--name", "laptop"):
            waiting = owner.data("runs/enqueue", team="ship", inputs={"target": "prod"})["run_id"]
            _until_waiting(owner, waiting)
        queued = owner.data("runs/enqueue", team="ship")["run_id"]
        replies = [[route, body, owner.data(route, **body)] for route, body in _READS.items()]
        hub.stop()
        hub.manage("backup", str(scratch / "backup")).check_returncode()
    shutil.make_archive(str(target / "backup"), "gztar", scratch / "backup")

    about = {"token": owner.token, "waiting_run": waiting, "queued_run": queued}
    (target / "about.json").write_text(json.dumps(about, indent=2) + "\n")
    said = json.dumps(replies, indent=2).replace(hub.url, "HUB")
    (target / "replies.json").write_text(said + "\n")
    passing = shutil.ignore_patterns("*.sqlite3*", "*.db*", "*.lock", "logs", "jobs*", "metrics")
    shutil.copytree(hub.data_dir, target / "hub", ignore=passing)
    shutil.copytree(home, target / "home", ignore=passing)
    [database] = hub.data_dir.glob("*.sqlite3")
    _dump(database, target / "hub" / f"{database.name}.sql")
    _dump(home / "runs" / "journal.db", target / "home" / "runs" / "journal.db.sql")
    with closing(sqlite3.connect(database)) as db:
        [(plan,)] = db.execute("SELECT plan_json FROM runs_frozenplan WHERE plan_json != ''")
    (target / "plan.json").write_text(json.dumps(json.loads(plan), indent=2) + "\n")


def _fill(owner: Session) -> None:
    secret = {"values": {"api_token": "sixteen-letters!"}}
    owner.data("agents/update_settings", name="jira", settings=secret)
    owner.data("secrets/set", name="DEPLOY_KEY", value="twelve-signs")
    for text in (_INNER, _OUTER):
        owner.data("teams/publish", files={"team.yml": text})
    owner.data("triggers/create", kind="webhook", name="on-push", team="ship")
    owner.data("mcp/save", servers={"docs": {"command": "docs", "args": ["--quiet"]}})
    owner.data("prices/set", model="house", input_per_mtok=1, output_per_mtok=2)
    owner.data("cortex/write", entity="note", data={"id": 1, "text": "Größe"})


def _until_waiting(owner: Session, run_id: str) -> None:
    while (state := owner.data("runs/get_by_id", run_id=run_id)["state"]) != "awaiting_input":
        if state not in ("queued", "running"):
            raise RuntimeError(f"The run is {state}.")
        time.sleep(0.1)


def _dump(database: Path, target: Path) -> None:
    with closing(sqlite3.connect(database)) as db:
        [(number,)] = db.execute("PRAGMA user_version")
        target.write_text("\n".join([*db.iterdump(), f"PRAGMA user_version = {number};\n"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]).absolute(), Path(folder))
