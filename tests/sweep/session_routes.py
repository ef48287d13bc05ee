"""The routes that end access, and that require a second factor."""

from dataclasses import replace

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

from tests.support.cast import Person
from tests.sweep.route import SIGNED_IN, api, form, page

TESTED_ELSEWHERE = dict.fromkeys(
    ["accounts/2fa/totp/deactivate/", "accounts/2fa/recovery-codes/generate/"],
    "tests/hub/accounts/test_second_factor.py",
)


def things(cast):
    maker = Person("maker").join(cast.org, "admin")
    daemon = {"type": "realm", "realm_ids": [cast.realm.id], "personal": True}
    return {
        "maker": maker.user.id,
        "made": maker.api.data("auth/generate_token", type="service", role="admin")["id"],
        "as_owner": cast.owner.api.data("auth/generate_token", type="service", role="owner")["id"],
        "of_owner": cast.owner.api.data("auth/generate_token", **daemon)["id"],
    }


def with_a_factor(route):
    def add_one(caller):
        TOTP.activate(caller.user, generate_totp_secret())
        return {}

    return replace(route, prepare=add_one)


def for_owners(token):
    """Those below an admin cannot even see the token."""
    route = api("auth/revoke_token", "owner", writes=True, token_id=token)
    return replace(route, denied={"member": 404, "operator": 404, "admin": 403})


WRITE = {"writes": True, "org_id": "{org}"}

ROUTES = [
    page("/accounts/sessions/", SIGNED_IN),
    form("/accounts/sessions/", SIGNED_IN, all=""),
    api("session/get_all", SIGNED_IN),
    api("session/delete_all", SIGNED_IN, writes=True),
    for_owners("{as_owner}"),
    for_owners("{of_owner}"),
    page("settings/members/{maker}/tokens/", "admin"),
    form("settings/members/{maker}/tokens/", "admin", token_ids=["{made}"]),
    api("members/remove", "admin", **WRITE, user_id="{maker}", revoke_tokens=True),
    api("members/get_tokens", "admin", org_id="{org}", user_id="{maker}"),
    api("members/revoke_tokens", "admin", **WRITE, user_id="{maker}"),
    page("settings/second-factor/", "admin"),
    with_a_factor(form("settings/second-factor/", "admin", required="yes")),
    api("members/get_without_second_factor", "admin", org_id="{org}"),
    with_a_factor(api("orgs/require_second_factor", "admin", **WRITE, required=True)),
]
