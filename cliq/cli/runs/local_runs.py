"""A run that was started from a path, as this machine has it."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from cliq.cli.runs.hub_runs import HubRun
from cliq.core.branches import branch_of
from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.engine import Journal, RunRecord
from cliq.engine.invocation import Usage
from cliq.engine.journal import log_path
from cliq.engine.state import PhaseState
from cliq.machine import files
from cliq.machine.credentials import current_hub
from cliq.machine.locks import LockHeldError, holding
from cliq.protocol.plan import read_plan
from cliq.protocol.reports import USAGE_COUNTS
from cliq.protocol.states import RunState

_LINE = re.compile(r"(?P<time>\S+) (?P<label>\S+?)(?P<mark>:| \|) (?P<text>.*)\n")
_LOOK_SECONDS = 0.1


@dataclass(frozen=True)
class LocalRun:
    id: str
    record: RunRecord = field(compare=False)
    folder: Path

    @classmethod
    def all(cls) -> list[Self]:
        if not (logs := list(files.home().glob("logs/runs/*/*.log"))):
            return []
        with closing(Journal.open()) as journal:
            records = filter(None, (journal.record(log.stem) for log in logs))
            return [cls(r.id, r, journal.folder(r.id)) for r in records if r.origin == "cli"]

    @classmethod
    def last_from_here(cls) -> Self | None:
        here = (run for run in cls.all() if run.record.workspace == str(Path.cwd()))
        return max(here, key=lambda run: run.created_at, default=None)

    @property
    def name(self) -> str:
        """As a Hub would call it."""
        return self.record.name or f"{read_plan(self.record.plan).root.ref.name}-{self.id[:6]}"

    @property
    def log(self) -> Path:
        return log_path(self.record.daemon_id, self.id)

    @property
    def created_at(self) -> int:
        return next((int(entry["created_at"]) for entry in self.entries()), 0)

    def is_running(self) -> bool:
        """By its lock, since a process that was killed could not say that it ended."""
        try:
            with holding(self.folder / "lock"):
                return False
        except LockHeldError:
            return True

    def on_hub(self) -> HubRun:
        if not self.record.is_reported:
            message = "This run is on no Hub, since this machine was not paired with one."
            raise CliqError(message, f"Its files are under {self.folder}.")
        return HubRun.get(current_hub(), self.id)

    def cancel(self) -> None:
        if not self.is_running():
            raise CliqError("The run is over already.")
        with closing(Journal.open()) as journal:
            journal.want_cancel(self.id)

    def status(self) -> dict[str, Any]:
        is_running = self.is_running()
        with closing(Journal.open()) as journal:
            record = journal.record(self.id) or self.record
            states, used = journal.phases(self.id, self.id), journal.usage(self.id)
        unit = read_plan(record.plan).root
        is_killed = record.is_open and not is_running
        return {
            "run_id": self.id,
            "run_name": self.name,
            "state": RunState.CRASHED if is_killed else record.state,
            "error": "Its process was killed." if is_killed else record.error or None,
            "origin": record.origin,
            "team_label": str(unit.ref.unpinned),
            "team_version": unit.ref.version,
            "inputs": record.inputs,
            "requirement": record.requirement or None,
            "branch": branch_of(self.id) if record.worktree else None,
            "budget": asdict(Budget.of(record.budget)),
            "created_at": self.created_at,
            "log": str(self.log),
            "usage": _usage(used),
            "phases": [
                _phase(name, phase.agent.name, states.get(name, PhaseState()))
                for name, phase in unit.team.by_name.items()
            ],
        }

    def entries(self) -> Iterator[dict[str, Any]]:
        with self.log.open(encoding="utf-8", errors="replace") as file:
            yield from filter(None, map(_entry, file))

    def follow(self) -> Iterator[dict[str, Any]]:
        """The last is of the kind `end`."""
        with self.log.open("rb") as file:
            rest, is_running = b"", True
            while is_running:
                is_running = self.is_running()  # before reading, so that no last line is missed
                for line in file:
                    rest += line
                    if rest.endswith(b"\n"):
                        yield from filter(None, [_entry(rest.decode(errors="replace"))])
                        rest = b""
                time.sleep(_LOOK_SECONDS)
        yield {"kind": "end", "state": self.status()["state"]}


def _phase(name: str, agent: str, state: PhaseState) -> dict[str, Any]:
    keys = ("agent_version", "status", "started_at", "completed_at")
    facts = {key: getattr(state, key) for key in keys}
    attempt = max(state.attempt, 1)
    return {"phase": name, "agent": agent, "attempt": attempt, "error": state.error or None} | facts


def _usage(by_phase: dict[str, Usage]) -> dict[str, Any]:
    """As `runs/get_usage` gives it, but with a phase's attempts and nested runs added up."""
    whole = sum(by_phase.values(), Usage())
    totals = _totals(whole)
    return {
        "cost_usd": totals["cost_usd"],
        "run": totals,
        "phases": [
            {"phase": phase, **_totals(used), "models": _models(used)}
            for phase, used in by_phase.items()
        ],
        "models": _models(whole),
    }


def _totals(used: Usage) -> dict[str, Any]:
    return {
        **_cost(used.known_cost_usd, is_priced=not used.unpriced),
        "unpriced_models": sorted(used.unpriced - {""}),
        "total_tokens_in": used.tokens_in,
        "total_tokens_out": used.tokens_out,
        "total_duration_ms": used.duration_ms,
        "total_llm_calls": used.llm_calls,
    }


def _models(used: Usage) -> list[dict[str, Any]]:
    return [
        share.model_dump(include={"model", *USAGE_COUNTS})
        | _cost(share.known_cost_usd, is_priced=share.is_priced)
        for share in used.shares
        if share.model
    ]


def _cost(known: Decimal, *, is_priced: bool) -> dict[str, float | None]:
    return {"cost_usd": float(known) if is_priced else None, "known_cost_usd": float(known)}


def _entry(line: str) -> dict[str, Any] | None:
    if not (found := _LINE.fullmatch(line)):
        return None
    return {
        "kind": "note" if found["mark"] == ":" else "log",
        "phase": found["label"],
        "message": found["text"],
        "created_at": round(datetime.fromisoformat(found["time"]).timestamp() * 1000),
    }
