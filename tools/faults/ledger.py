"""What the Hub acknowledged, to be compared with what it then holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools.faults.site import Caller, Tally
from tools.faults.stand_in import BATCHES, file_of, lines_of

REAL_LINES = 200  # that each run of the real daemon prints


@dataclass
class Ledger:
    owner: Caller
    marks: Path  # each run of the real daemon adds its mark to this file
    agents: dict[str, str] = field(default_factory=dict)  # each one's setting, by name
    teams: list[str] = field(default_factory=list)
    stand_in_runs: dict[str, str] = field(default_factory=dict)  # each one's mark, by id
    real_runs: dict[str, str] = field(default_factory=dict)

    @property
    def _tally(self) -> Tally:
        return self.owner.site.tally

    def compare(self) -> None:
        """Everything is there once, with one audit event, and nothing else is."""
        self._compare_catalog()
        runs = {run["run_id"]: run["state"] for run in self.owner.paginate("runs/get")}
        self._tally.expect_same("runs", list(runs), [*self.stand_in_runs, *self.real_runs])
        self._tally.expect_same("run states", list(runs.values()), ["completed"] * len(runs))
        audited = [event["details"]["run_id"] for event in self._audited("run.enqueue")]
        self._tally.expect_same("audit events", audited, list(runs))
        for run_id in runs:
            self._compare_run(run_id)
        marks = self.marks.read_text().split() if self.marks.exists() else []
        self._tally.expect_same("commands that cliqd ran", marks, list(self.real_runs.values()))

    def _compare_catalog(self) -> None:
        agents = self.owner.data("agents/get", query="agent-", include_manifest=False)
        names = [agent["name"] for agent in agents if not agent["is_system"]]
        self._tally.expect_same("agents", names, list(self.agents))
        settings = (self.owner.data("agents/get_settings", name=name) for name in names)
        values = [(each["name"], each["values"]["region"]) for each in settings]
        self._tally.expect_same("settings", values, list(self.agents.items()))
        versions = [
            (name, version["version"])
            for name in self.teams
            for version in self.owner.data("teams/get_versions", name=name)["versions"]
        ]
        self._tally.expect_same("team versions", versions, [(name, "1.0.0") for name in self.teams])
        for action, made in (("agent.register", names), ("team.publish", ["job", *self.teams])):
            self._tally.expect_same(
                "audit events", [action for _ in self._audited(action)], [action] * len(made)
            )

    def _compare_run(self, run_id: str) -> None:
        events = list(self.owner.paginate("runs/get_events", run_id=run_id))
        turns = ("run.started", "run.completed", "run.crashed", "run.recovered")
        story = [event["event_type"] for event in events if event["event_type"] in turns]
        self._tally.expect("a run's timeline", story, ["run.started", "run.completed"])
        attempts = self.owner.data("runs/get_status", run_id=run_id, all_attempts=True)
        self._tally.expect_same(
            "phase attempts", [attempt["status"] for attempt in attempts], ["done"]
        )
        log = [
            line["message"] for line in self.owner.data("runs/get_logs", run_ids=[run_id])["lines"]
        ]
        if run_id in self.real_runs:
            log = [line for line in log if line.isdecimal()]
            wanted = [str(number + 1) for number in range(REAL_LINES)]
        else:
            wanted = [line for batch in range(BATCHES) for line in lines_of(run_id, batch)]
            steps = [event["payload"]["batch"] for event in events if event["event_type"] == "step"]
            self._tally.expect_same("events", steps, list(range(BATCHES)))
            self._tally.expect_same("files", self._files(run_id), [file_of(run_id)])
        self._tally.expect("a run's log", log, wanted)
        self._tally.count("checked: log lines", len(wanted))

    def _files(self, run_id: str) -> list[bytes]:
        listed = self.owner.data("artifacts/get", run_id=run_id)
        queries = ({"artifact_id": each["artifact_id"]} for each in listed)
        return [self.owner.insist("artifacts/download", "GET", params=q).content for q in queries]

    def _audited(self, action: str) -> list[dict[str, Any]]:
        return list(self.owner.paginate("audit/get", action=action))
