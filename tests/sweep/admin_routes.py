"""The routes of org administration."""

from dataclasses import replace

from hub.audit.models import AuditEvent
from hub.orgs.models import Org, Realm, Role
from tests.support.cast import Person
from tests.sweep.route import SIGNED_IN, api, form, page

TESTED_ELSEWHERE = {}


def things(cast):
    spare = Org.objects.create(slug="spare", name="Spare")
    for role in Role.values:
        getattr(cast, role).join(spare, role)
    fleet = cast.operator.api.data("auth/generate_token", type="realm", realm_ids=[cast.realm.id])
    lab = Realm.objects.create(org=cast.org, slug="lab", name="Lab")
    chemist = Person("chemist").join(cast.org, "operator")
    lab.members.add(cast.org.memberships.get(user=chemist.user))
    return {
        "fleet": fleet["id"],
        "spare": spare.id,
        "lab": lab.id,
        "chemist": chemist.user.id,
        "prod": Realm.objects.create(org=cast.org, slug="prod", name="Prod").id,
        "colleague": Person("colleague").join(cast.org, "operator").user.id,
        "partner": Person("partner").join(cast.org, "owner").user.id,
    }


def deleting_spare(route):
    """An org's log goes with it, so only an empty one lets the sweep see the new audit row."""

    def empty_its_log(caller):
        AuditEvent.objects.filter(org__slug="spare").delete()
        return {}

    return replace(route, prepare=empty_its_log)


def write(route, least, **body):
    return api(route, least, writes=True, org_id="{org}", **body)


ROUTES = [
    api("orgs/create", SIGNED_IN, writes=True, slug="initech"),
    write("orgs/update", "admin", display_name="Acme Ltd"),
    api("orgs/get_dependants", "owner", org_id="{org}"),
    deleting_spare(api("orgs/delete", "owner", writes=True, org_id="{spare}", confirm="spare")),
    api("realms/update", "admin", writes=True, realm_id="{prod}", is_restricted=True),
    api("realms/add_members", "admin", writes=True, realm_id="{prod}", user_ids=["{colleague}"]),
    api("realms/remove_members", "admin", writes=True, realm_id="{lab}", user_ids=["{chemist}"]),
    api("realms/get_dependants", "admin", realm_id="{prod}"),
    api("realms/delete", "admin", writes=True, realm_id="{prod}"),
    api("members/get", "member", org_id="{org}"),
    write("members/update", "admin", user_id="{colleague}", role="admin"),
    write("members/update", "owner", user_id="{colleague}", role="owner"),
    write("members/update", "owner", user_id="{partner}", role="admin"),
    write("members/remove", "admin", user_id="{colleague}"),
    write("members/remove", "owner", user_id="{partner}"),
    write("members/leave", "member"),
    api("audit/get", "admin", org_id="{org}"),
    page("/orgs/-/new/", SIGNED_IN),
    form("/orgs/-/new/", SIGNED_IN, slug="initech"),
    page("settings/"),
    form("settings/", "admin", name="Acme Ltd"),
    page("settings/delete/", "owner"),
    deleting_spare(form("/orgs/spare/settings/delete/", "owner", confirm="spare")),
    page("settings/members/"),
    form("settings/members/{colleague}/role/", "admin", role="member"),
    page("settings/members/{partner}/remove/", "owner"),
    form("settings/members/{colleague}/remove/", "admin"),
    page("settings/members/leave/"),
    form("settings/members/leave/", "member"),
    page("settings/realms/"),
    form("settings/realms/", "admin", slug="staging", name="Staging"),
    page("settings/realms/prod/", "admin"),
    form("settings/realms/prod/", "admin", slug="prod", name="Production"),
    page("settings/realms/prod/delete/", "admin"),
    form("settings/realms/prod/delete/", "admin"),
    page("settings/tokens/", "operator"),
    form(
        "settings/tokens/",
        "admin",
        **{"type": "service", "service-name": "ci", "service-role": "member"},
    ),
    form(
        "settings/tokens/",
        "operator",
        **{"type": "realm", "realm-name": "fleet", "realm-realm": "prod"},
    ),
    form("settings/tokens/{fleet}/revoke/", "operator"),
    page("settings/audit/", "admin"),
    page("settings/audit/export/", "admin"),
    page("/v1/audit/export?org_id={org}", "admin"),
]
