"""Restoring a backup into a database that nobody uses yet. The rows arrive all or not at all."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from hub.accounts.models import User
from hub.backups.contents import Contents
from hub.backups.tables import Migration, Table, tables_after
from hub.encryption.cipher import decrypt
from hub.ops.database import prepare_database

_DAMAGE = (OSError, EOFError, zlib.error, ValueError, ValidationError, DataError, IntegrityError)


def restore(backup: Path, *, without_keys: bool) -> Contents:
    contents = Contents.read(backup)
    if not without_keys and decrypt(contents.key_check) is None:
        raise CommandError(
            "The backup's secrets are under a key that this Hub does not have. Set "
            "HUB_ENCRYPTION_KEYS, or copy the old encryption.key into HUB_DATA_DIR. If the key is "
            "lost, add --without-keys, and enter the secrets anew."
        )
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise CommandError("This database has accounts already. Restore into an empty one.")
    migrations = {(app, name) for app, name in contents.migrations}
    _migrate_to(migrations, contents.version)
    tables = tables_after(migrations)
    if contents.columns != {table.name: table.columns for table in tables}:
        raise CommandError(f"The backup's tables are not those of version {contents.version}.")
    _copy_files(backup, contents.files)
    _load(tables, backup, contents)
    prepare_database()
    return contents


def _migrate_to(migrations: set[Migration], version: str) -> None:
    """Only as far as the backup's tables. The rest follows once they are filled."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if migrations - set(graph.nodes):
        raise CommandError(f"The backup is of version {version}. Restore it with that or a later.")
    if set(executor.loader.applied_migrations) & set(graph.nodes) - migrations:
        raise CommandError("This database's tables are newer than the backup's. Use an empty one.")
    plan = executor.migration_plan(graph.leaf_nodes())
    executor.migrate([], [step for step in plan if (step[0].app_label, step[0].name) in migrations])


def _copy_files(backup: Path, expected: int) -> None:
    root, count = backup / "artifacts", 0
    for path in filter(Path.is_file, root.rglob("*/*")):
        name, count = path.relative_to(root).as_posix(), count + 1
        # It is there already if the storage is the old Hub's, or after an earlier try.
        if not default_storage.exists(name) or default_storage.size(name) != path.stat().st_size:
            default_storage.delete(name)
            with path.open("rb") as file:
                default_storage.save(name, File(file))
    if count < expected:
        raise CommandError(f"{root} holds {count:,} of the backup's {expected:,} files.")


@transaction.atomic
def _load(tables: list[Table], backup: Path, contents: Contents) -> None:
    """Foreign keys are checked at the end, so neither the order nor a cycle matters."""
    # A Hub that has been started has its built-ins, under other ids than the backup's.
    _execute(connection.ops.sql_flush(no_style(), [table.name for table in tables]))
    for table in tables:
        with _blaming(table.path(backup)):
            if (count := table.load(backup)) != contents.rows[table.name]:
                raise ValueError(f"it has {count:,} of {contents.rows[table.name]:,} rows")
    with _blaming(backup):
        connection.check_constraints()
    _execute(connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]))


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise CommandError(f"No row was restored, because of {path}: {error}") from None
