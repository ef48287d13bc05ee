import pytest
from django.db.models import Q

from hub.common.prepared import prepared
from hub.models import Membership
from tests.support.servers import at_once


@pytest.fixture
def members():
    def build(org_id, words=(), *, role=""):
        members.builds += 1
        wanted = Q(*(Q(user__email__contains=word) for word in words), org=org_id)
        found = Membership.objects.filter(wanted, Q(role=role) if role else Q())
        return found.select_related("user").order_by("user__username")

    def members(*args, **kwargs):
        return [member.user.username for member in fetch(*args, **kwargs)]

    members.builds, fetch = 0, prepared(build)
    return members


def test_it_is_built_once_for_each_shape_and_fetches_with_each_calls_values(cast, members):
    assert members(cast.org.id, ("o", "er")) == ["operator", "owner"]
    assert members(cast.other_org.id, ("out", "@")) == ["outsider"]
    assert members.builds == 1
    assert members(cast.org.id, role="admin") == ["admin"]
    assert len(members(cast.org.id, role="")) == 4


@pytest.mark.parametrize("word", ["%", "_", "\\", "' OR ''='"])
def test_a_value_stays_text(cast, members, word):
    assert members(cast.org.id, (word,)) == []


@pytest.mark.django_db(transaction=True)
def test_threads_share_a_statement_but_not_its_values(cast, members):
    roles = ["owner", "admin", "operator", "member"]
    found = at_once(
        *(lambda r=r: {members(cast.org.id, role=r)[0] for _ in range(30)} for r in roles)
    )
    assert found == [{role} for role in roles]
