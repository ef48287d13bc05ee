import pytest

from tests.cliq.engine.conftest import rig  # noqa: F401  (a fixture)
from tests.support.dispatch import FakeDaemon, enqueue, publish


@pytest.fixture
def pair(cast):
    """Pair another shared daemon with the default realm."""
    return lambda **options: FakeDaemon(cast.admin, cast.realm, **options)


@pytest.fixture
def daemon(cast, pair):
    """A daemon, and the team `ship` for it to run."""
    publish(cast.operator)
    return pair(name="box")


@pytest.fixture
def run(cast, daemon):
    enqueue(cast.operator)
    return daemon.start()
