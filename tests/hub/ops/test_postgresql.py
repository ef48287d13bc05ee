"""What our backend does differently from Django's."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
from django.db import connection, connections

from hub.common.sql import fetch

pytestmark = [
    pytest.mark.database,
    pytest.mark.skipif(connection.vendor != "postgresql", reason="The tests are on SQLite."),
]


def test_connections_that_the_server_ended_a_moment_ago_are_replaced(transactional_db):
    with closing(connections.create_connection("default")) as other:
        other.ensure_connection()
        [[ended]] = fetch("SELECT pg_backend_pid()")
        connection.close()
        other.cursor().execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid != pg_backend_pid() "
            "AND backend_type = 'client backend'"
        )

        assert fetch("SELECT pg_backend_pid()") != [(ended,)]


def test_times_are_read_in_utc(db):
    [[moment]] = fetch("SELECT timestamptz '2026-03-01 01:30:00.000005+02'")

    assert (moment, moment.tzinfo) == (datetime(2026, 2, 28, 23, 30, 0, 5, UTC), UTC)


def test_no_query_is_compiled(db):
    assert fetch("SHOW jit") == [("off",)]
