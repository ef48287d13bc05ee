"""Getting the database ready for a command."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder

_ADVISORY_LOCK = int.from_bytes(b"cliq")


def prepare_database() -> None:
    """Migrate, which also brings the built-ins up to date. Safe beside a running Hub."""
    with _reaching(), _alone():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        call_command("createcachetable", verbosity=0)


def require_hub() -> None:
    """A command that lacks the Hub's variables finds another database, which is empty."""
    with _reaching():
        if not MigrationRecorder(connection).applied_migrations():
            raise CommandError(
                f"The database {connection.settings_dict['NAME']} holds no Hub. "
                "Set DATABASE_URL and HUB_DATA_DIR as they are set for `serve`."
            )


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise CommandError(f"The database cannot be reached: {error}") from None


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
    else:
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
