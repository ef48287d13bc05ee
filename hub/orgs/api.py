"""`orgs/…` and `realms/…`."""

from typing import Any

from django.db import transaction
from pydantic import AliasChoices, Field
from rest_framework import serializers

from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import Body, OrgBody, PagedBody
from hub.api.endpoints import Call, Result, endpoint
from hub.api.fields import Boolean, Dollars, Text, TextOrBlank, Uuid
from hub.api.serializers import Reply, flag, page_of
from hub.common.errors import InvalidError
from hub.common.paging import Page
from hub.orgs import actions, queries
from hub.orgs.bodies import RealmRef
from hub.orgs.dependants import Dependants, Fate, dependants_of
from hub.orgs.models import Realm, Role
from hub.spending.actions import set_monthly_budget
from hub.spending.queries import spend_of, with_spending

MAX_NAMED_MEMBERS = 10_000
_BUDGET_NAMES = ("monthly_budget_usd", "monthly_budget", "budget_usd")


class OrgReply(Reply):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    display_name = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    member_count = serializers.IntegerField()
    requires_second_factor = serializers.BooleanField()


class OrgList(Reply):
    orgs = OrgReply(many=True)


@endpoint(OrgList())
def get_orgs(call: Call) -> dict[str, Any]:
    """List your orgs"""
    return {"orgs": _describe(*call.actor.accesses)}


class NewOrg(Body):
    slug: Text = Field(description="The scope of its teams. It cannot be changed.")
    display_name: TextOrBlank = Field("", max_length=100)


@endpoint(OrgReply(), statuses=[201])
def create_org(call: Call, body: NewOrg) -> dict[str, Any]:
    """Create an org, with you as its owner"""
    access = actions.create_org(call.actor, slug=body.slug, name=body.display_name)
    return _describe(access)[0]


class OrgChange(OrgBody):
    display_name: Text = Field(max_length=100)


@endpoint(OrgReply())
def update_org(call: Call, body: OrgChange) -> dict[str, Any]:
    """Rename an org"""
    access = actions.rename_org(call.authorize(Permission.MANAGE_ORG), name=body.display_name)
    return _describe(access)[0]


class DependantsReply(Reply):
    kind = serializers.CharField(help_text="In words, such as `tokens`.")
    count = serializers.IntegerField()
    fate = serializers.ChoiceField([fate.value for fate in Fate])


@endpoint(DependantsReply(many=True))
def get_org_dependants(call: Call, body: OrgBody) -> list[Dependants]:
    """Say what deleting an org would take with it"""
    return dependants_of(call.authorize(Permission.DELETE_ORG).org)


class OrgDeletion(OrgBody):
    confirm: Text = Field(description="The org's slug.")


@endpoint(flag("deleted"))
def delete_org(call: Call, body: OrgDeletion) -> dict[str, bool]:
    """Delete an org and all that it owns"""
    actions.delete_org(call.authorize(Permission.DELETE_ORG), confirm=body.confirm)
    return {"deleted": True}


def _describe(*accesses: Access) -> list[dict[str, Any]]:
    counts = queries.member_counts([access.org for access in accesses])
    return [
        {
            "id": access.org.id,
            "slug": access.org.slug,
            "display_name": access.org.name,
            "role": access.role,
            "requires_second_factor": access.org.requires_second_factor,
            "member_count": counts.get(access.org.id, 0),
        }
        for access in accesses
    ]


class RealmReply(Reply):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    org_slug = serializers.CharField(source="org.slug")
    qualified_slug = serializers.CharField()
    name = serializers.CharField()
    is_default = serializers.BooleanField()
    is_restricted = serializers.BooleanField()
    is_private = serializers.BooleanField()
    user_ids = serializers.ListField(child=serializers.UUIDField())
    token_ids = serializers.ListField(child=serializers.UUIDField())
    monthly_budget_usd = serializers.FloatField(allow_null=True)
    spent_this_month_usd = serializers.SerializerMethodField(help_text="The costs that are known.")
    has_unpriced_usage = serializers.SerializerMethodField(help_text="In this month.")

    def get_spent_this_month_usd(self, realm: Realm) -> float:
        return float(spend_of(realm).known_cost_usd)

    def get_has_unpriced_usage(self, realm: Realm) -> bool:
        return not spend_of(realm).is_priced


class RealmFilter(PagedBody):
    slug: Text | None = None


@endpoint(page_of(RealmReply))
def get_realms(call: Call, body: RealmFilter) -> Page[Realm]:
    """List an org's realms"""
    realms = with_spending(queries.realms_with_members(call.authorize(Permission.READ)))
    return body.page_of(realms.filter(slug=body.slug) if body.slug else realms)


class Restriction(OrgBody):
    is_restricted: Boolean | None = None
    is_private: Boolean | None = Field(
        None, description="Restrict it, and hide it from all who may not use it."
    )
    user_ids: list[Uuid] | None = Field(
        None,
        max_length=MAX_NAMED_MEMBERS,
        description="All who may use it while it is restricted, besides admins and owners.",
    )
    token_ids: list[Uuid] | None = Field(
        None,
        max_length=MAX_NAMED_MEMBERS,
        description="The service tokens that may use it while it is restricted.",
    )


class RealmTerms(Restriction):
    monthly_budget_usd: Dollars | None = Field(
        None,
        validation_alias=AliasChoices(*_BUDGET_NAMES),
        description="What its runs may cost in a calendar month, in UTC.",
    )


class NewRealm(RealmTerms):
    slug: Text
    name: Text


@endpoint(None, extra={"realm": RealmReply()})
def create_realm(call: Call, body: NewRealm) -> Result:
    """Create a realm"""
    access = call.authorize(Permission.MANAGE_REALMS)
    with transaction.atomic():
        realm = actions.create_realm(
            access,
            slug=body.slug,
            name=body.name,
            is_restricted=body.is_restricted,
            is_private=body.is_private,
            user_ids=body.user_ids or (),
            token_ids=body.token_ids or (),
        )
        realm = set_monthly_budget(access, realm.id, body.monthly_budget_usd)
    return Result(None, extra={"realm": realm})


class RealmChange(RealmTerms, RealmRef):
    remove_monthly_budget: Boolean = False
    slug: Text | None = None
    name: Text | None = None


@endpoint(RealmReply())
def update_realm(call: Call, body: RealmChange) -> Realm:
    """Rename a realm, restrict it, make it private, or set its monthly budget"""
    access = call.authorize(Permission.MANAGE_REALMS)
    if body.remove_monthly_budget and body.monthly_budget_usd is not None:
        raise InvalidError("Either set the budget or remove it.", field="remove_monthly_budget")
    with transaction.atomic():
        realm = actions.update_realm(
            access,
            body.realm_id,
            slug=body.slug,
            name=body.name,
            is_restricted=body.is_restricted,
            is_private=body.is_private,
            user_ids=body.user_ids,
            token_ids=body.token_ids,
        )
        # Here a null is not absent: it is how `realms/get` says that there is no budget.
        if body.remove_monthly_budget or any(name in call.request.data for name in _BUDGET_NAMES):
            realm = set_monthly_budget(access, realm.id, body.monthly_budget_usd)
    return realm


class RealmMembers(RealmRef):
    user_ids: list[Uuid] = Field(default_factory=list, max_length=MAX_NAMED_MEMBERS)
    token_ids: list[Uuid] = Field(default_factory=list, max_length=MAX_NAMED_MEMBERS)


@endpoint(RealmReply())
def add_realm_members(call: Call, body: RealmMembers) -> Realm:
    """Name more people and service tokens in a realm"""
    access, ids = call.authorize(Permission.MANAGE_REALMS), (body.user_ids, body.token_ids)
    return actions.change_realm_members(access, body.realm_id, *ids, add=True)


@endpoint(RealmReply())
def remove_realm_members(call: Call, body: RealmMembers) -> Realm:
    """Take people and service tokens off a realm's lists"""
    access, ids = call.authorize(Permission.MANAGE_REALMS), (body.user_ids, body.token_ids)
    return actions.change_realm_members(access, body.realm_id, *ids, add=False)


@endpoint(DependantsReply(many=True))
def get_realm_dependants(call: Call, body: RealmRef) -> list[Dependants]:
    """Say what deleting a realm would take with it"""
    access = call.authorize(Permission.MANAGE_REALMS)
    return dependants_of(queries.get_realm(access, id=body.realm_id))


@endpoint(flag("deleted"))
def delete_realm(call: Call, body: RealmRef) -> dict[str, bool]:
    """Delete a realm other than the default"""
    actions.delete_realm(call.authorize(Permission.MANAGE_REALMS), body.realm_id)
    return {"deleted": True}
