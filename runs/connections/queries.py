"""Reading connection tests."""

from uuid import UUID

from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.common.errors import NotFoundError
from runs.connections.actions import fail_lost_tests
from runs.connections.models import ConnectionTest
from runs.daemons.models import Daemon


def get_test(access: Access, test_id: UUID) -> ConnectionTest:
    """It takes what starting one does."""
    access.require(Permission.TEST_AGENTS)
    tests = ConnectionTest.objects.filter(access.visible(), realm__org=access.org, id=test_id)
    fail_lost_tests(tests)
    if (test := tests.select_related("realm").first()) is None:
        raise NotFoundError(f"{access.org.slug} has no such test.")
    access.require_use_of(test.realm)
    return test


def given_to(daemon: Daemon, test_id: UUID) -> ConnectionTest:
    if (test := ConnectionTest.objects.filter(daemon=daemon, id=test_id).first()) is None:
        raise NotFoundError("This daemon was given no such test.")
    return test
