"""A real cliqd with reports past the limits, with a copy of its home, and with a full disk."""

import json
import shutil
import signal
from functools import partial
from pathlib import Path
from typing import Any

from tools.faults import samples
from tools.faults.disks import CannotMountError, filled, small_disk
from tools.faults.load import wait_until
from tools.faults.site import Caller, Site
from tools.local_daemon import LocalDaemon

_until = partial(wait_until, pause=0.2, patience=60)  # after that, a run counts as hanging
_AGENT = """\
from cliq.sdk import BaseAgent

class Bulky(BaseAgent):
    def on_invoke(self, ctx):
        kind, size = ctx.requirement.split()
        if kind == "output":
            return "line\\n" * (int(size) // 5)
        with open("file.bin", "wb") as file:
            file.truncate(int(size) if kind == "artifact" else 1)
        description = "漢" * int(size) if kind == "description" else ""
        ctx.submit_artifact({"path": "file.bin", "description": description})

Bulky().start()
"""
_REVIEW = """\
name: review
version: 1.0.0
phases:
  - {name: film, commands: [{run: truncate -s 53M film.mp4}]}
  - name: watch
    type: gate
    agent: hug
    depends_on: [film]
    review: {reviewers: [ada], artifacts: [film.mp4]}
"""


def oversize(site: Site) -> None:
    agent = site.folder / "agents" / "bulky"
    agent.mkdir(parents=True)
    (agent / "agent.py").write_text(_AGENT)
    about = {"name": "bulky", "version": "1.0.0", "description": "Reports too much."}
    manifest = {**about, "agent_type": "exec", "entry": "agent.py"}
    (agent / "manifest.json").write_text(json.dumps(manifest))
    with site.serving() as owner, _daemon(owner, CLIQ_AGENTS_PATH=str(agent.parent)):
        owner.data("agents/register", manifest=manifest)
        bulky = "name: bulky\nversion: 1.0.0\nphases: [{name: work, agent: bulky}]"
        for text in (bulky, _REVIEW):
            owner.data("teams/publish", files={"team.yml": text})
        for requirement, state, words in (
            (f"artifact {49 * 2**20}", "completed", ""),
            (f"artifact {51 * 2**20}", "failed", "limit of 50 MB"),
            ("output 5000000", "completed", ""),
            ("output 13500000", "failed", "limit of 16 MB"),
            ("description 7400", "completed", ""),
        ):
            run_id = owner.data("runs/enqueue", team="bulky", requirement=requirement)["run_id"]
            _expect(owner, f"a run with the {requirement}", run_id, state, words)
        run_id = owner.data("runs/enqueue", team="review")["run_id"]
        _expect(owner, "a review of a 53 MB file", run_id, "awaiting_input")


def copy_home(site: Site, *, runs: int) -> None:
    marks = site.folder / "marks"
    with site.serving() as owner:
        command = f'"echo {{{{inputs.mark}}}} >> {marks}; sleep 0.2"'
        owner.data("teams/publish", files=samples.team("job", command=command))
        with _daemon(owner) as original:
            home = shutil.copytree(original.env["CLIQ_HOME"], site.folder / "copy")
            with LocalDaemon({**original.env, "CLIQ_HOME": str(home)}) as copy:
                orders = ({"team": "job", "inputs": {"mark": str(n)}} for n in range(runs))
                for run_id in [owner.data("runs/enqueue", **order)["run_id"] for order in orders]:
                    _expect(owner, "a run beside a copied home", run_id, "completed")
        site.tally.expect("the copy says why it took a new id", "is copied" in copy.log, True)
        site.tally.expect("daemons", owner.data("daemons/get")["total"], 2)
    site.tally.expect("executions", sorted(map(int, marks.read_text().split())), [*range(runs)])


def fill_disk(site: Site) -> None:
    try:
        with small_disk(site.folder / "cliqd") as disk, site.serving() as owner:
            _run_on_a_full_disk(owner, disk)
    except CannotMountError as error:
        site.tally.count(f"skipped, since it takes root to mount a tmpfs: {error}")


def _run_on_a_full_disk(owner: Caller, disk: Path) -> None:
    tally, go = owner.site.tally, owner.site.folder / "go"
    command = f'"echo ready; until test -e {go}; do sleep 0.1; done; seq 50000; sleep 1"'
    owner.data("teams/publish", files=samples.team("job", command=command))

    def is_capable() -> Any:
        return owner.data("runs/check", team="job")["dispatchable"]

    def log() -> list[str]:
        found = owner.data("runs/get_logs", run_ids=[run_id], limit=10_000)
        return [line["message"] for line in found["lines"]]

    with _daemon(owner) as daemon:
        assert daemon.process
        run_id = owner.data("runs/enqueue", team="job")["run_id"]
        _until(lambda: "ready" in log())
        with filled(disk):
            go.touch()
            _expect(owner, "a run on a full disk", run_id, "crashed", "disk is full")
            printed = log()[2:]
            tally.count(
                "log lines that arrived from the full disk, of the first 10,000", len(printed)
            )
            in_order = [str(number) for number in range(1, len(printed) + 1)]
            tally.expect("they arrived in order", bool(printed) and printed == in_order, True)
            daemon.process.send_signal(signal.SIGHUP)
            tally.expect("it stops being capable", _until(lambda: not is_capable()), True)
        tally.expect("it is capable again", _until(is_capable), True)
        owner.data("runs/resume", run_id=run_id)
        _expect(owner, "that run, resumed", run_id, "completed")


def _daemon(owner: Caller, **env: str) -> LocalDaemon:
    return owner.daemon("cliqd", owner.site.realm_id, capacity=1, **env)


def _expect(owner: Caller, what: str, run_id: str, state: str, words: str = "") -> None:
    def look() -> Any:
        return owner.data("runs/get_by_id", run_id=run_id)

    _until(lambda: look()["state"] not in ("queued", "running"))
    run, tally = look(), owner.site.tally
    tally.count(f"{what}: {run['state']}")
    tally.expect(what, run["state"], state)
    if words not in (run["error"] or ""):
        tally.fault(f"{what} does not say `{words}`: {run['error']}")
