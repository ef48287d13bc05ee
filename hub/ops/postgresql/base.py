"""Django's PostgreSQL backend, with less work for each request and each row."""

import select
import time
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import Format

_TRUSTED_SECONDS = 1
_trusted_until: WeakKeyDictionary[psycopg.Connection, float] = WeakKeyDictionary()

_TIMESTAMP = psycopg.adapters.types["timestamptz"].oid
_COMPILED_LOADER = psycopg.adapters.get_loader(_TIMESTAMP, Format.TEXT)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """In place of `CONN_HEALTH_CHECKS`, which adds a round trip to every request."""
        connection = super().get_new_connection(conn_params)
        if self.pool and not _is_working(connection):
            connection.close()
            self.pool.putconn(connection)
            self.pool.check()  # what ended one has probably ended the others
            connection = super().get_new_connection(conn_params)
        return connection

    def create_cursor(self, name: str | None = None) -> Any:
        """Django's loader of times is in Python, only to set the zone that the session has."""
        cursor = super().create_cursor(name)
        cursor.adapters.register_loader(_TIMESTAMP, _COMPILED_LOADER)
        return cursor


def _is_working(connection: psycopg.Connection) -> bool:
    now = time.monotonic()
    try:
        if now > _trusted_until.get(connection, 0) or _has_spoken(connection):
            # Any statement would test it. A query can seem dear enough to compile when statistics
            # are stale, and compiling takes many times as long as running any of ours.
            connection.execute("SET jit = off")
            _trusted_until[connection] = now + _TRUSTED_SECONDS
    except psycopg.Error:
        return False
    return True


def _has_spoken(connection: psycopg.Connection) -> bool:
    """A server says nothing to an idle connection, until it hangs up."""
    socket = select.poll()
    socket.register(connection, select.POLLIN)
    return bool(socket.poll(0))
