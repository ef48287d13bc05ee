"""This machine's runs on disk: one SQLite file, so a change and its reports are saved as one."""

import asyncio
import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from cliq.core.errors import CliqError
from cliq.engine.git import forget_worktrees
from cliq.engine.invocation import Usage
from cliq.engine.migrations import migrate
from cliq.engine.outbox import Outbox
from cliq.engine.state import PhaseState, RunRecord, now_ms
from cliq.machine import files
from cliq.machine.locks import holding
from cliq.protocol.states import RunState

KEPT_DAYS = 14

_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
_UNSENT = "SELECT root_id FROM reports WHERE refusal IS NULL"


OnFailure = Callable[[sqlite3.Error], None]


def log_path(daemon_id: str, run_id: str) -> Path:
    return files.home() / "logs" / "runs" / daemon_id / f"{run_id}.log"


class Journal:
    """The daemon and any number of local runs may have it open at once."""

    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        self._root, self._db = root, db
        self.outbox = Outbox(db)
        self._watchers: list[OnFailure] = []  # of the transaction that is open

    @classmethod
    def open(cls) -> Self:
        root = (files.home() / "runs").absolute()
        root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.mkdir(mode=0o700, exist_ok=True)
        path = root / "journal.db"
        try:
            # SQLite does not wait for another process that is turning a new file to WAL.
            with holding(root / "journal.lock", wait=True):
                db = sqlite3.connect(path, timeout=60, isolation_level=None)
                db.executescript(_PRAGMAS)
                migrate(db, path)
        except sqlite3.DatabaseError as error:
            hint = "If it is damaged, delete it. This machine then forgets its runs."
            raise CliqError(f"Cannot open {path}: {error}.", hint) from None
        return cls(root, db)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def atomic(self, on_failure: OnFailure | None = None) -> Iterator[None]:
        """Never await inside: every run of the process shares the connection.

        `on_failure` hears if the outermost transaction cannot be written, as on a full disk.
        """
        self._watchers += [on_failure] if on_failure else []
        if self._db.in_transaction:
            yield
            return
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            for watcher in self._watchers:
                watcher(error)
            raise
        finally:
            self._watchers = []

    def folder(self, run_id: str) -> Path:
        """For what a run keeps beside the journal. It goes when the run is forgotten."""
        return self._root / run_id

    def save(self, record: RunRecord) -> None:
        self._db.execute(
            "INSERT INTO runs (id, daemon_id, is_open, changed_at, record) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET (daemon_id, is_open, changed_at, record) = "
            "(excluded.daemon_id, excluded.is_open, excluded.changed_at, excluded.record), "
            "is_cancel_wanted = is_cancel_wanted AND excluded.is_open",
            (
                *(record.id, record.daemon_id, record.is_open),
                *(now_ms(), json.dumps(vars(record))),
            ),
        )

    def record(self, run_id: str) -> RunRecord | None:
        data = self._json("SELECT record FROM runs WHERE id = ?", run_id)
        return RunRecord(state=RunState(data.pop("state")), **data) if data else None

    def root_of(self, run_id: str) -> str:
        """The run that a nested run is part of, or else the run itself."""
        row = self._db.execute("SELECT root_id FROM phases WHERE run_id = ?", (run_id,)).fetchone()
        return str(row[0]) if row else run_id

    def held(self, daemon_id: str) -> list[str]:
        """The runs that have not ended, or whose reports are not all delivered."""
        query = f"SELECT id FROM runs WHERE daemon_id = ? AND (is_open OR id IN ({_UNSENT}))"
        return [run_id for (run_id,) in self._db.execute(query, (daemon_id,))]

    def want_cancel(self, run_id: str) -> None:
        """Leave word for the process that has the run."""
        self._db.execute("UPDATE runs SET is_cancel_wanted = is_open WHERE id = ?", (run_id,))

    def is_cancel_wanted(self, run_id: str) -> bool:
        query = "SELECT 1 FROM runs WHERE id = ? AND is_cancel_wanted"
        return bool(self._db.execute(query, (run_id,)).fetchone())

    def save_phase(self, root_id: str, run_id: str, name: str, state: PhaseState) -> None:
        values = (root_id, run_id, name, json.dumps(state, default=vars))
        self._db.execute("INSERT OR REPLACE INTO phases VALUES (?, ?, ?, ?)", values)

    def phases(self, root_id: str, run_id: str) -> dict[str, PhaseState]:
        query = "SELECT name, state FROM phases WHERE root_id = ? AND run_id = ?"
        rows = self._db.execute(query, (root_id, run_id))
        return {name: PhaseState.from_json(json.loads(state)) for name, state in rows}

    def add_usage(
        self, root_id: str, run_id: str, phase: str, attempt: int, outer_phase: str, used: Usage
    ) -> Usage:
        """Gives the attempt's total. `outer_phase` is the root's own that it counts with."""
        key = (root_id, run_id, phase, attempt)
        query = "SELECT usage FROM usage WHERE (root_id, run_id, phase, attempt) = (?, ?, ?, ?)"
        if earlier := self._db.execute(query, key).fetchone():
            used = Usage.from_json(earlier[0]) + used
        values = (*key, outer_phase, used.to_json())
        self._db.execute("INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?)", values)
        return used

    def usage(self, root_id: str) -> dict[str, Usage]:
        """By the run's own phases, each with all its attempts and nested runs."""
        totals: dict[str, Usage] = {}
        query = "SELECT outer_phase, usage FROM usage WHERE root_id = ?"
        for phase, used in self._db.execute(query, (root_id,)):
            totals[phase] = totals.get(phase, Usage()) + Usage.from_json(used)
        return totals

    def save_account(self, root_id: str, label: str, account: dict[str, Any]) -> None:
        values = (root_id, label, json.dumps(account))
        self._db.execute("INSERT OR REPLACE INTO accounts VALUES (?, ?, ?)", values)

    def accounts(self, root_id: str) -> dict[str, Any]:
        """What the run and each nested run with a budget have spent, by label."""
        rows = self._db.execute("SELECT label, account FROM accounts WHERE root_id = ?", (root_id,))
        return {label: json.loads(account) for label, account in rows}

    def save_artifact(self, root_id: str, name: str, uri: str) -> None:
        self._db.execute("INSERT INTO artifacts VALUES (?, ?, ?)", (root_id, name, uri))

    def artifact_uri(self, root_id: str, name_or_uri: str) -> str | None:
        """Of several with one name, the newest."""
        query = "SELECT uri FROM artifacts WHERE root_id = ? AND ? IN (name, uri) ORDER BY -rowid"
        row = self._db.execute(query, (root_id, name_or_uri)).fetchone()
        return row[0] if row else None

    def save_reply(self, tx_id: str, reply: dict[str, Any]) -> None:
        values = (tx_id, now_ms(), json.dumps(reply))
        self._db.execute("INSERT OR REPLACE INTO commands VALUES (?, ?, ?)", values)

    def reply(self, tx_id: str) -> dict[str, Any] | None:
        """How a command was answered, if it has been."""
        return self._json("SELECT reply FROM commands WHERE tx_id = ?", tx_id)

    def forget_old(self) -> list[Path]:
        """Forget the runs that ended long ago. Gives their files, for `remove`."""
        limit = now_ms() - KEPT_DAYS * 86_400_000
        self._db.execute("DELETE FROM commands WHERE obeyed_at < ?", (limit,))
        rows = self._db.execute(
            f"DELETE FROM runs WHERE changed_at < ? AND NOT is_open AND id NOT IN ({_UNSENT}) "
            "RETURNING daemon_id, id",
            (limit,),
        ).fetchall()
        return [path for row in rows for path in (self.folder(row[1]), log_path(*row))]

    def _json(self, query: str, key: str) -> dict[str, Any] | None:
        row = self._db.execute(query, (key,)).fetchone()
        return dict(json.loads(row[0])) if row else None


async def remove(paths: list[Path]) -> None:
    """A worktree that holds work is kept, with a warning."""
    if paths:
        await forget_worktrees(paths)
        await asyncio.to_thread(_delete, paths)


def _delete(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):  # a file that has to stay is no reason to end the daemon
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
