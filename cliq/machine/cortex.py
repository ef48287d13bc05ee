"""The Cortex of this machine's local runs: one SQLite file in `CLIQ_HOME`."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from uuid import uuid4

from cliq.core.cortex import Content, Selector, digest_of, terms_of, text_of
from cliq.core.errors import CliqError
from cliq.machine.files import home

_TABLES = """
    CREATE TABLE IF NOT EXISTS entities (
        id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE,
        entity TEXT NOT NULL, data TEXT NOT NULL, run_id TEXT
    );
    CREATE INDEX IF NOT EXISTS entities_by_name ON entities (entity);
    CREATE TABLE IF NOT EXISTS terms (
        entity_id TEXT NOT NULL REFERENCES entities ON DELETE CASCADE, digest TEXT NOT NULL,
        PRIMARY KEY (digest, entity_id)
    );
    CREATE INDEX IF NOT EXISTS terms_by_entity ON terms (entity_id);
    PRAGMA foreign_keys = ON;
"""
_WRITE = """
    INSERT INTO entities VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET data = excluded.data, run_id = excluded.run_id
"""
_HAS_TERM = "id IN (SELECT entity_id FROM terms WHERE digest = ?)"


def write(content: Content, tx_id: str, run_id: str | None = None) -> dict[str, Any]:
    key, entity, data = content.key or digest_of(tx_id), content.entity, content.data
    with _database() as database:
        database.execute(_WRITE, (str(uuid4()), key, entity, text_of(data), run_id))
        [id] = database.execute("SELECT id FROM entities WHERE key = ?", (key,)).fetchone()
        database.execute("DELETE FROM terms WHERE entity_id = ?", (id,))
        terms = [(id, term) for term in terms_of("", data)]
        database.executemany("INSERT INTO terms VALUES (?, ?)", terms)
    return {"id": id, "entity": entity, "data": data, "run_id": run_id}


def query(selector: Selector, limit: int) -> list[dict[str, Any]]:
    """The oldest first, in the shape of the Hub's reply."""
    tests = [(_HAS_TERM, term) for term in terms_of("", selector.fields)]
    if selector.entity:
        tests.append(("entity = ?", selector.entity))
    where = " AND ".join(test for test, _ in tests) or "TRUE"
    sql = f"SELECT id, entity, data, run_id FROM entities WHERE {where} ORDER BY rowid LIMIT ?"
    with _database() as database:
        rows = database.execute(sql, [*(value for _, value in tests), limit]).fetchall()
    return [
        {"id": id, "entity": entity, "data": json.loads(data), "run_id": run_id}
        for id, entity, data, run_id in rows
    ]


def delete(id: str) -> None:
    with _database() as database:
        if not database.execute("DELETE FROM entities WHERE id = ?", (id,)).rowcount:
            raise CliqError("This machine's Cortex has no such entity.")


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = home() / "cortex.sqlite3"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.executescript(_TABLES)
            yield database
    except (OSError, sqlite3.Error) as error:
        raise CliqError(f"Cannot use {path}: {error}.") from None
