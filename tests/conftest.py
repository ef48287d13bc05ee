import gc
import shutil
import signal
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext, setup_databases, teardown_databases
from hypothesis import settings as hypothesis_settings

pytest.register_assert_rewrite("tests.support")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the programs that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

IN_PROCESS_DATABASE = {"db", "transactional_db", "live_server"}


@pytest.fixture(scope="session")
def django_db_setup(
    django_test_environment,
    django_db_modify_db_settings,
    django_db_blocker,
    pytestconfig,
    tmp_path_factory,
):
    """Migrate once. Whatever needs a freshly migrated database after that gets a copy."""
    from tests.support.database import Rows, Template, flushing_to, lay_out_tables

    with ExitStack() as stack:
        with django_db_blocker.unblock():
            if is_sqlite := connection.vendor == "sqlite":
                kept = getattr(pytestconfig, "cache", None)  # absent with `-p no:cacheprovider`
                lay_out_tables(kept.mkdir("tables") if kept else tmp_path_factory.mktemp("tables"))
            databases = setup_databases(
                verbosity=0, interactive=False, keepdb=is_sqlite, serialized_aliases=()
            )
            migrated = SimpleNamespace(rows=Rows(), template=Template(stack))
        with flushing_to(migrated.rows):
            yield migrated
    with django_db_blocker.unblock():
        teardown_databases(databases, verbosity=0)


@pytest.fixture(scope="session")
def add_cast(django_db_setup, django_db_blocker):
    """Put a copy of the cast, which is assembled once, into the database."""
    from tests.support.cast import Cast
    from tests.support.database import Rows, rolled_back

    with django_db_blocker.unblock(), rolled_back():
        cast, rows = Cast.assemble(), Rows(since=django_db_setup.rows)

    def add_cast():
        cache.clear()
        shutil.rmtree(default_storage.location, ignore_errors=True)  # each copy has the same ids
        rows.insert()
        return deepcopy(cast)

    return add_cast


@pytest.fixture(scope="session")
def clear_ideas_runtime():
    """Node 22, and a folder in which the pinned `@clearideas/agent-runtime` is installed."""
    from tests.support.clearideas import Runtime

    return Runtime.installed()


@pytest.fixture
def cast(db, add_cast):
    """The org acme with a person in each role, and an outsider who owns globex."""
    return add_cast()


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
def cost_of(db):
    """The queries that some work makes, and the model instances that it builds."""

    def measure(work):
        built = []

        def note(sender, **signal):
            built.append(sender)

        post_init.connect(note)
        try:
            with CaptureQueriesContext(connection) as queries:
                work()
        finally:
            post_init.disconnect(note)
        return {"queries": len(queries), "instances": len(built)}

    return measure


@pytest.fixture(scope="session")
def new_hub(django_db_setup):
    """Make a real Hub that is not started yet, with a migrated database of the tests' kind."""
    from tools.local_hub import LocalHub

    @contextmanager
    def new_hub(data_dir, *, workers=1, **env):
        with django_db_setup.template.database_for(data_dir) as url:
            hub = LocalHub(data_dir, workers=workers, env={"DATABASE_URL": url, **env})
            try:
                yield hub
            finally:
                hub.kill()

    return new_hub


@pytest.fixture
def local_hub(new_hub, tmp_path):
    with new_hub(tmp_path / "hub") as hub:
        yield hub


@pytest.fixture
def empty_hub(tmp_path):
    """A real Hub that is not started yet, and whose database has no tables."""
    from tests.support.servers import scratch_database
    from tools.local_hub import LocalHub

    with scratch_database() as url:
        hub = LocalHub(tmp_path / "hub", env={"DATABASE_URL": url})
        yield hub
        hub.kill()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {*IN_PROCESS_DATABASE, "new_hub", "empty_hub"} & set(item.fixturenames):
            item.add_marker(pytest.mark.database)
        if starts_a_browser_or_a_hub(item):
            item.add_marker(pytest.mark.slow)
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    yield
    # The slowest files go first, so that no worker is left with one at the end.
    items.sort(key=lambda item: (0, item.path) if item.path in slow else (1,))


def starts_a_browser_or_a_hub(item):
    fixtures = set(item.fixturenames)
    has_a_hub = item.get_closest_marker("database") and not fixtures & IN_PROCESS_DATABASE
    return has_a_hub or "chromium" in fixtures


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    runner = item.config.pluginmanager.get_plugin("runner")
    return with_room_for_frames(runner.pytest_runtest_protocol, item, nextitem)


def with_room_for_frames(function, *arguments):
    """CPython keeps frames in 16 KB blocks, and maps and unmaps one at each call across an edge.

    Under pytest and Django, that is a sixth of a test's time. A frame of just over 1 MB is given a
    block of 2 MB, and the calls below it use the rest.
    """
    return function(*arguments)


with_room_for_frames.__code__ = with_room_for_frames.__code__.replace(co_stacksize=2**17)


def pytest_collection_finish():
    gc.freeze()  # the modules stay to the end, so the collector need not look at them again
