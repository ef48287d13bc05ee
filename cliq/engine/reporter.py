"""What a run tells: its log on this machine, and its reports for the Hub."""

import asyncio
import json
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypedDict
from uuid import UUID, uuid4

from cliq.core.limits import KILOBYTE, MEGABYTE
from cliq.core.printed import plain
from cliq.core.wording import printable
from cliq.engine.journal import Journal, OnFailure, log_path
from cliq.engine.settings import RunSettings
from cliq.engine.state import RunRecord, now_ms
from cliq.protocol.reports import (
    MAX_BATCH,
    Activity,
    Event,
    LogChunk,
    PhaseUpdate,
    PhaseUpdates,
    Report,
)

MAX_LOG_BYTES = 100 * MEGABYTE

_ROOM_FOR_NOTES = MEGABYTE  # past the cap, so that a cut log still says how the run went
_BATCH_SECONDS = 0.25
_BATCH_CHARACTERS = 64 * KILOBYTE

log = logging.getLogger(__name__)


class Place(NamedTuple):
    """A run or a nested one, and perhaps an attempt at one of its phases."""

    run_id: str
    label: str = ""  # as `outer/inner`
    phase: str | None = None
    attempt: int | None = None
    agent: str | None = None
    step: str = ""  # whose transcript a line belongs to


class Header(TypedDict):
    """The fields that every transaction starts with."""

    tx_id: str
    run_id: UUID
    lease_id: UUID | None


class Reporter:
    def __init__(self, journal: Journal, record: RunRecord, settings: RunSettings) -> None:
        self._journal, self._record, self._settings = journal, record, settings
        self.path = log_path(record.daemon_id, record.id)
        self.on_report: Callable[[], None] = lambda: None
        self.on_line: Callable[[str, str, bool], None] = lambda label, line, is_note: None
        self.on_failure: Callable[[], None] = lambda: None
        self.failure: Exception | None = None  # once there is one, reports stay in memory
        self._batches: dict[Place, tuple[int, list[str]]] = {}
        self._statuses: list[tuple[str, PhaseUpdate]] = []  # each with its run
        self._timer: asyncio.TimerHandle | None = None
        self._logged = self.path.stat().st_size if self.path.is_file() else 0
        self._has_gaps = False

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """A transaction of the journal, in which statuses in a row make one report."""
        with self._transaction(self.fail):
            yield
            self._put_statuses()

    def fail(self, error: Exception) -> None:
        """Note that the journal no longer matches the run, which therefore cannot go on."""
        self.failure = self.failure or error
        self.on_failure()

    def redact(self, text: str) -> str:
        return self._settings.redactor.text(text)

    def log(self, place: Place, text: str) -> None:
        """Whole lines, which are redacted already."""
        if self._logged > MAX_LOG_BYTES:
            return
        self._write(place, text, is_note=False)
        if self._logged > MAX_LOG_BYTES:
            warning = f"[warn] The log is cut here, at {MAX_LOG_BYTES // MEGABYTE} MB.\n"
            self._write(place, warning, is_note=False)
            text += warning
        self._batches.setdefault(place, (now_ms(), []))[1].append(text)
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._flush_on_time)

    def note(self, place: Place, text: str) -> None:
        """For the log on this machine alone, since the Hub has the same from a report."""
        if self._logged <= MAX_LOG_BYTES + _ROOM_FOR_NOTES:
            self._write(place, self.redact(text), is_note=True)

    def status(self, place: Place, update: PhaseUpdate) -> None:
        """Only inside `atomic`."""
        self.flush()
        self._statuses.append((place.run_id, update))

    def event(self, place: Place, event_type: str, payload: Any) -> None:
        event = Event(
            event_type=event_type,
            created_at=now_ms(),
            phase=place.phase or "",
            agent=place.agent or "",
            payload_json=json.dumps(payload),
        )
        self.report(Activity(**self.header(place.run_id), events=[event]))

    def header(self, run_id: str) -> Header:
        lease_id = UUID(self._record.lease_id) if self._record.lease_id else None
        return Header(tx_id=str(uuid4()), run_id=UUID(run_id), lease_id=lease_id)

    def report(self, report: Report, file: Path | None = None) -> None:
        with self._transaction(self.fail):
            self.flush()
            self._put_statuses()
            self._put(report, file)

    def flush(self) -> None:
        """Queue the lines that were gathered."""
        if self._timer is None:
            return
        self._timer.cancel()
        batches, self._batches, self._timer = self._batches, {}, None
        chunks = [
            LogChunk(
                **self.header(place.run_id),
                phase=place.phase or "",
                attempt=place.attempt,
                created_at=since,
                chunk=chunk,
                step=place.step or None,
            )
            for place, (since, texts) in batches.items()
            for chunk in _chunks("".join(texts))
        ]

        def keep_in_memory(error: sqlite3.Error) -> None:
            self.fail(error)
            for chunk in chunks:
                self._put(chunk)

        with self._transaction(keep_in_memory):
            self._put_statuses()
            for chunk in chunks:
                self._put(chunk)

    def _transaction(self, on_failure: OnFailure) -> AbstractContextManager[None]:
        return nullcontext() if self.failure else self._journal.atomic(on_failure)

    def _flush_on_time(self) -> None:
        with suppress(sqlite3.Error):  # `fail` has heard of it
            self.flush()

    def _put_statuses(self) -> None:
        statuses, self._statuses = self._statuses, []
        for run_id, group in groupby(statuses, key=itemgetter(0)):
            updates = [update for _, update in group]
            for start in range(0, len(updates), MAX_BATCH):
                batch = updates[start : start + MAX_BATCH]
                self._put(PhaseUpdates(**self.header(run_id), phases=batch))

    def _put(self, report: Report, file: Path | None = None) -> None:
        if self._record.is_reported:
            outbox = self._journal.outbox
            put = outbox.put_in_memory if self.failure else outbox.put
            put(self._record.id, report, file)
            self.on_report()

    def _write(self, place: Place, text: str, *, is_note: bool) -> None:
        lines = [_tidied(line) for line in text.removesuffix("\n").split("\n")]
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        head = f"{now} {place.label or 'run'}{':' if is_note else ' |'}"
        written = "".join(f"{head} {line}\n" for line in lines).encode()
        self._logged += len(written)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(self.path, "ab", opener=_private) as file:
                file.write(written)
        except OSError as error:
            if not self._has_gaps:
                log.warning("Cannot write %s: %s. The run goes on.", self.path, error.strerror)
            self._has_gaps = True
        for line in lines:
            self.on_line(place.label, line, is_note)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _tidied(line: str) -> str:
    """Safe to show on a terminal."""
    return printable(plain(line).expandtabs())


def _chunks(text: str) -> list[str]:
    """Of about a batch's size each, cut at the ends of lines."""
    chunks, start = [], 0
    while start < len(text):
        end = text.find("\n", start + _BATCH_CHARACTERS) + 1 or len(text)
        chunks.append(text[start:end])
        start = end
    return chunks
