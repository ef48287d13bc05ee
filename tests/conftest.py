import signal

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import settings as hypothesis_settings

pytest.register_assert_rewrite("tests.support")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the programs that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cast(db):
    """The org acme with a person in each role, and an outsider who owns globex."""
    from tests.support.cast import Cast

    cache.clear()
    return Cast.assemble()


@pytest.fixture
def same_queries(db):
    """Check that a request makes as many queries after more rows have been added."""

    def check(load, add_rows):
        def count():
            load()  # anything that is done once, such as noting a token's use
            with CaptureQueriesContext(connection) as queries:
                assert load().status_code == 200
            return len(queries)

        before = count()
        add_rows()
        assert count() == before

    return check


@pytest.fixture
def local_hub(tmp_path):
    """A real Hub that is not started yet, on the kind of database that the tests run on."""
    from tests.support.servers import scratch_database
    from tools.local_hub import LocalHub

    with scratch_database() as url:
        hub = LocalHub(tmp_path / "hub", env={"DATABASE_URL": url})
        yield hub
        hub.kill()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db", "live_server", "local_hub"} & set(item.fixturenames):
            item.add_marker(pytest.mark.database)
