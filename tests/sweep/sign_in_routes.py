"""The routes of invitations and of signing in."""

from tests.support.cast import PASSWORD
from tests.sweep.route import ANYONE, api, form, page

TESTED_ELSEWHERE = {
    "accounts/signup/": "tests/hub/accounts/test_sign_up.py",
    "accounts/email/": "tests/hub/accounts/test_email.py",
    "accounts/oidc/<provider_id>/login/": "tests/hub/accounts/test_sso.py",
    "accounts/oidc/<provider_id>/login/callback/": "tests/hub/accounts/test_sso.py",
    "v1/invitations/accept": "tests/hub/accounts/test_invitations.py",
}


def things(cast):
    invited = cast.owner.api.data("invitations/create", email="new@example.test")
    return {"invitation": invited["id"], "secret": invited["link"].partition("=")[2]}


INVITE = {"writes": True, "org_id": "{org}", "email": "other@example.test"}
ACCOUNT = {"token": "{secret}", "username": "new", "password": PASSWORD}

ROUTES = [
    api("invitations/create", "admin", **INVITE, role="admin"),
    api("invitations/create", "owner", **INVITE, role="owner"),
    api("invitations/get", "admin", org_id="{org}"),
    api("invitations/revoke", "admin", writes=True, org_id="{org}", invitation_id="{invitation}"),
    api("invitations/sign_up", ANYONE, writes=True, **ACCOUNT),
    page("settings/invitations/", "admin"),
    form("settings/invitations/", "admin", email="other@example.test", role="member"),
    form("settings/invitations/{invitation}/revoke/", "admin"),
    page("/invitations/accept/?token={secret}", ANYONE),
]
