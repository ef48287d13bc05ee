"""Making a backup, beside a running Hub."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from hub import __version__
from hub.backups.contents import Contents
from hub.backups.tables import Table, tables_after
from hub.common.disk import flush_to_disk
from hub.encryption.cipher import decrypt, encrypt
from hub.ops.database import require_hub

# Not `atomic`, which on SQLite takes the write lock, and so would stop the Hub.
_BEGIN = {
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    "sqlite": "BEGIN DEFERRED",
}


def back_up(backup: Path, *, with_files: bool, warn: Callable[[str], None]) -> Contents:
    require_hub()
    with _snapshot():
        loader = MigrationLoader(connection)
        migrations = sorted(set(loader.applied_migrations) & set(loader.graph.nodes))
        _make_folder(backup)
        tables = tables_after(migrations)
        created_at = timezone.now()
        rows = {table.name: table.dump(backup) for table in tables}
    contents = Contents(
        version=__version__,
        created_at=created_at.isoformat(timespec="seconds"),
        key_check=_key_check(tables, backup, warn),
        migrations=[list(migration) for migration in migrations],
        columns={table.name: table.columns for table in tables},
        rows=rows,
        files=_copy_files(tables, backup, warn) if with_files else 0,
    )
    for path in backup.rglob("*"):
        flush_to_disk(path)
    for path in (contents.write(backup), backup):
        flush_to_disk(path)
    return contents


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _key_check(tables: list[Table], backup: Path, warn: Callable[[str], None]) -> str:
    """A ciphertext that only the Hub's keys open, which may not be those of this command."""
    stored = None
    for stored in chain.from_iterable(table.ciphertexts(backup) for table in tables):
        if decrypt(stored) is not None:
            return encrypt("backup")
    if stored:
        warn(
            "This command's encryption keys open none of the Hub's secrets. The backup is whole, "
            "but make sure that the keys you keep are those in the Hub's HUB_ENCRYPTION_KEYS."
        )
    return stored or encrypt("backup")


def _make_folder(backup: Path) -> None:
    backup.mkdir(parents=True, exist_ok=True)
    if any(backup.iterdir()):
        raise CommandError(f"{backup} is not empty. Name a new folder.")
    backup.chmod(0o700)
    (backup / "tables").mkdir()


def _copy_files(tables: list[Table], backup: Path, warn: Callable[[str], None]) -> int:
    """A file is stored before its row and never changes, so it can be copied after the snapshot."""
    copies, count = FileSystemStorage(backup / "artifacts"), 0
    for name in chain.from_iterable(table.file_names(backup) for table in tables):
        try:
            original = default_storage.open(name)
        except FileNotFoundError:
            warn(f"The artifact {name} is not in storage. Its run may just have been deleted.")
        else:
            with original:
                copies.save(name, original)
            count += 1
    return count
