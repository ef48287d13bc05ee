"""Data that is made once, by the real code, and then copied for each test that needs it."""

import hashlib
import inspect
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import django
from django.apps import apps
from django.core.management.color import no_style
from django.core.management.commands import flush
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from tests.support.manifests import ROOT
from tests.support.servers import scratch_database


def lay_out_tables(folder):
    """Give the SQLite test database its tables, which `folder` keeps until a migration changes.

    The rows that `migrate` adds afterwards, such as the built-ins, are not kept.
    """
    kept = folder / f"{_digest_of_migrations()}.sqlite3"
    name = connection.settings_dict["TEST"]["NAME"]
    if kept.exists():
        shutil.copy(kept, name)
        return
    with patch.dict(connection.settings_dict, NAME=name), closing(connection):
        connection.close()
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    for outdated in set(folder.glob("*.sqlite3")) - {kept}:
        outdated.unlink(missing_ok=True)
    shutil.copy(name, folder / f"{os.getpid()}.draft").replace(kept)  # other workers may be reading


def _digest_of_migrations():
    migrations = MigrationLoader(None).disk_migrations.values()
    files = {Path(inspect.getfile(type(each))) for each in migrations}
    files |= set(ROOT.glob("hub/common/*.py"))  # the fields and indexes that they import
    sources = [(file.name, file.read_bytes()) for file in sorted(files)]
    versions = (django.__version__, sqlite3.sqlite_version)
    return hashlib.sha256(repr((sources, versions)).encode()).hexdigest()


class Rows:
    """The rows that the test database holds now, apart from those of an earlier moment."""

    def __init__(self, since=None):
        self.by_model = {}
        with connection.cursor() as cursor:
            for model in _models():
                cursor.execute(f"SELECT {_columns(model)} FROM {_table(model)}")
                earlier = since.by_model.get(model, []) if since else []
                if rows := [row for row in cursor.fetchall() if row not in earlier]:
                    self.by_model[model] = rows

    def insert(self):
        with transaction.atomic(), connection.cursor() as cursor:
            for model, rows in self.by_model.items():
                values = ", ".join(["%s"] * len(rows[0]))
                insert = f"INSERT INTO {_table(model)} ({_columns(model)}) VALUES ({values})"
                cursor.executemany(insert, rows)
            for statement in connection.ops.sequence_reset_sql(no_style(), self.by_model):
                cursor.execute(statement)

    def restore(self):
        """Leave the database with these rows alone."""
        with transaction.atomic(), connection.cursor() as cursor:
            for model in _models():
                cursor.execute(f"DELETE FROM {_table(model)}")
            self.insert()


def flushing_to(rows):
    """Django flushes after each test that commits, and then makes every built-in anew."""
    in_full = flush.Command.handle

    def handle(command, **options):
        is_after_a_test = not options.get("reset_sequences", True)
        return rows.restore() if is_after_a_test else in_full(command, **options)

    return patch.object(flush.Command, "handle", handle)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Template:
    """A copy of the test database as it is now, for real Hubs to start from."""

    def __init__(self, stack):
        if connection.vendor == "postgresql":
            connection.close()  # PostgreSQL copies only a database that nobody is using
            connection.close_pool()
            url = stack.enter_context(scratch_database(connection.settings_dict["NAME"]))
            self.name = url.rpartition("/")[2]
        else:
            connection.ensure_connection()
            self.copy = stack.enter_context(closing(sqlite3.connect(":memory:")))
            connection.connection.backup(self.copy)

    @contextmanager
    def database_for(self, data_dir):
        """The `DATABASE_URL` of a new copy, for the Hub with that data folder."""
        if connection.vendor == "postgresql":
            with scratch_database(self.name) as url:
                yield url
        else:
            data_dir.mkdir(mode=0o700)
            with closing(sqlite3.connect(data_dir / "hub.sqlite3")) as file:
                self.copy.backup(file)
            yield ""


def _models():
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _table(model):
    return connection.ops.quote_name(model._meta.db_table)


def _columns(model):
    fields = model._meta.local_concrete_fields
    return ", ".join(connection.ops.quote_name(field.column) for field in fields)
