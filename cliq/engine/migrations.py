"""The journal's tables, as steps from each format to the next. A released step never changes."""

import sqlite3
from pathlib import Path

from cliq.core.errors import CliqError

# The first release did not write its number, so this step also meets its tables.
_FORMAT_1 = """
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, daemon_id TEXT NOT NULL, is_open INTEGER NOT NULL,
    is_cancel_wanted INTEGER NOT NULL DEFAULT 0, changed_at INTEGER NOT NULL, record TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS phases (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    run_id TEXT NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL,
    PRIMARY KEY (root_id, run_id, name)
);
CREATE TABLE IF NOT EXISTS artifacts (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, uri TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS artifacts_by_run ON artifacts (root_id);
CREATE TABLE IF NOT EXISTS reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    route TEXT NOT NULL, body TEXT NOT NULL, file TEXT, refusal TEXT
);
CREATE INDEX IF NOT EXISTS reports_by_run ON reports (root_id, refusal);
CREATE TABLE IF NOT EXISTS commands (
    tx_id TEXT PRIMARY KEY, obeyed_at INTEGER NOT NULL, reply TEXT NOT NULL
);
"""
_FORMAT_2 = """
CREATE INDEX phases_by_run ON phases (run_id);
"""
_FORMAT_3 = """
CREATE TABLE accounts (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    label TEXT NOT NULL, account TEXT NOT NULL,
    PRIMARY KEY (root_id, label)
);
CREATE TABLE usage (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    run_id TEXT NOT NULL, phase TEXT NOT NULL, attempt INTEGER NOT NULL,
    outer_phase TEXT NOT NULL, usage TEXT NOT NULL,
    PRIMARY KEY (root_id, run_id, phase, attempt)
);
"""
_STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)

FORMAT = len(_STEPS)


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Each step is one transaction. Call it under the journal's lock."""
    [(found,)] = db.execute("PRAGMA user_version")
    if found > FORMAT:
        raise CliqError(
            f"{path} has format {found}, from a newer release of cliq.",
            "Upgrade cliq, or give this release a CLIQ_HOME of its own.",
        )
    for number, step in enumerate(_STEPS[found:], found + 1):
        db.executescript(f"BEGIN IMMEDIATE; {step} PRAGMA user_version = {number}; COMMIT;")
