"""`orgs/…` and `realms/…`."""

from typing import Any

from rest_framework import serializers

from hub.access.permissions import Permission
from hub.api.endpoints import Call, Result, endpoint
from hub.api.serializers import OrgBody, PagedBody, Reply, page_of
from hub.common.paging import Page, paginate
from hub.orgs import actions, queries
from hub.orgs.models import Realm, Role


class OrgReply(Reply):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    display_name = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    member_count = serializers.IntegerField()


class OrgList(Reply):
    orgs = OrgReply(many=True)


@endpoint(None, OrgList())
def get_orgs(call: Call) -> dict[str, Any]:
    """List your orgs"""
    counts = queries.member_counts([access.org for access in call.actor.accesses])
    return {
        "orgs": [
            {
                "id": access.org.id,
                "slug": access.org.slug,
                "display_name": access.org.name,
                "role": access.role,
                "member_count": counts[access.org.id],
            }
            for access in call.actor.accesses
        ]
    }


class RealmReply(Reply):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    org_slug = serializers.CharField(source="org.slug")
    qualified_slug = serializers.CharField()
    name = serializers.CharField()
    is_default = serializers.BooleanField()


class RealmFilter(PagedBody):
    slug = serializers.CharField(required=False)


@endpoint(RealmFilter, page_of(RealmReply))
def get_realms(call: Call) -> Page[Realm]:
    """List an org's realms"""
    realms = queries.realms_of(call.enter(Permission.READ).org)
    return paginate(realms.filter(**call.pick("slug")), **call.paging)


class NewRealm(OrgBody):
    slug = serializers.CharField()
    name = serializers.CharField()


@endpoint(NewRealm, None, beside={"realm": RealmReply()})
def create_realm(call: Call) -> Result:
    """Create a realm"""
    access = call.enter(Permission.MANAGE_REALMS)
    return Result(None, beside={"realm": actions.create_realm(access, **call.pick("slug", "name"))})
