from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.test import Client
from django.utils import timezone

from hub.accounts.models import User
from hub.audit.models import AuditEvent
from hub.invitations.models import Invitation
from hub.invitations.tasks import forget_expired
from tests.support.cast import PASSWORD, Api, Person
from tests.support.servers import at_once
from tests.support.sign_in import link_in, sign_in, who_is

PAGE = "/orgs/acme/settings/invitations/"
ACCOUNT = {"username": "nia", "password": PASSWORD}


def invite(api, email="nia@example.test", **body):
    invited = api.data("invitations/create", email=email, **body)
    return invited | {"token": invited["link"].partition("=")[2]}


def role_of(cast, username):
    return cast.org.memberships.filter(user__username=username).values_list("role").first()


def test_the_link_on_the_page_makes_an_account_with_the_role(cast, client):
    page = cast.admin.browser.post(PAGE, {"email": " Nia@Example.test ", "role": "operator"})
    link = page.context["invited"].link
    assert link in page.text

    landed = client.post(link, ACCOUNT, follow=True)

    assert landed.redirect_chain[-1][0] == "/orgs/acme/agents/"
    assert (who_is(client), role_of(cast, "nia")) == ("nia", ("operator",))
    joined = AuditEvent.objects.get(action="member.join")
    assert joined.details == {"invitation": "nia@example.test", "invited_by": "admin"}


@pytest.mark.parametrize("by_mail", [True, False])
def test_only_the_mailed_link_proves_the_address(cast, client, mail, by_mail):
    invited = invite(cast.admin.api)
    assert (invited["mailed"], mail[0].to) == (True, ["nia@example.test"])
    copied, mailed = invited["link"], link_in(mail[0])

    client.post(mailed if by_mail else copied, ACCOUNT)

    assert EmailAddress.objects.get(email="nia@example.test").verified is by_mail
    assert [Client().get(link).status_code for link in (copied, mailed)] == [404, 404]


def test_no_link_is_stored_or_listed(cast, mail):
    secrets = [invite(cast.admin.api)["token"], link_in(mail[0]).partition("=")[2]]

    kept = [*Invitation.objects.values(), *AuditEvent.objects.values()]
    shown = [cast.admin.api.data("invitations/get"), cast.admin.browser.get(PAGE).text]

    assert all("nia@example.test" in str(each) for each in shown)
    assert not any(secret in str(kept + shown) for secret in secrets)


def test_with_the_mail_server_down_there_is_still_a_link(cast, client, mail_is_down, caplog):
    page = cast.admin.browser.post(PAGE, {"email": "nia@example.test", "role": "member"})
    invited = invite(cast.admin.api)

    assert "The mail could not be sent." in page.text
    assert "Mail to nia@example.test was not sent" in caplog.text
    assert invited["mailed"] is False
    assert client.post(invited["link"], ACCOUNT).status_code == 302


def test_someone_with_an_account_signs_in_and_joins(cast, client):
    link = invite(cast.admin.api, "outsider@example.test")["link"]
    assert "Sign in to accept" in client.get(link).text
    sign_in(client, "outsider")

    assert "Join as outsider" in client.get(link).text
    assert role_of(cast, "outsider") is None
    client.post(link)
    assert role_of(cast, "outsider") == ("member",)


def test_the_api_accepts_for_a_person_only(cast):
    token = invite(cast.admin.api, role="admin")["token"]
    service = cast.outsider.api.data("auth/generate_token", type="service", role="admin")

    Api().error("invitations/accept", 401, token=token)
    Api(service["token"]).error("invitations/accept", 403, token=token)
    joined = cast.outsider.api.data("invitations/accept", token=token)

    assert joined == {"org_id": str(cast.org.id), "org_slug": "acme", "role": "admin"}


def test_a_member_neither_spends_a_link_nor_gains_its_role(cast):
    invited = invite(cast.admin.api, role="admin")

    assert cast.member.browser.post(invited["link"]).status_code == 409
    assert role_of(cast, "member") == ("member",)
    assert Api().data("invitations/sign_up", token=invited["token"], **ACCOUNT)["role"] == "admin"


def use(cast, invited):
    Person("first").api.data("invitations/accept", token=invited["token"])


def revoke(cast, invited):
    cast.admin.api.data("invitations/revoke", invitation_id=invited["id"])


def expire(cast, invited):
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def replace(cast, invited):
    invite(cast.admin.api)


def demote_the_inviter(cast, invited):
    cast.admin.user.memberships.update(role="operator")


def remove_the_inviter(cast, invited):
    cast.admin.user.memberships.all().delete()


@pytest.mark.parametrize(
    "end", [use, revoke, expire, replace, demote_the_inviter, remove_the_inviter]
)
def test_an_invitation_that_has_ended_admits_nobody(cast, client, end):
    invited = invite(cast.admin.api)
    end(cast, invited)

    assert client.post(invited["link"], ACCOUNT).status_code == 404
    assert cast.outsider.browser.post(invited["link"]).status_code == 404
    Api().error("invitations/sign_up", 404, token=invited["token"], **ACCOUNT)
    assert not User.objects.filter(username="nia").exists()
    assert invited["id"] not in str(cast.owner.api.data("invitations/get"))


def test_a_service_invites_until_its_token_is_revoked(cast, client):
    service = cast.owner.api.data("auth/generate_token", type="service", role="admin", name="hr")
    link = invite(Api(service["token"]))["link"]
    assert "hr invited nia@example.test" in client.get(link).text

    cast.owner.api.data("auth/revoke_token", token_id=service["id"])

    assert client.get(link).status_code == 404


def test_an_invitation_ends_when_its_services_token_expires(cast, client):
    service = cast.owner.api.data("auth/generate_token", type="service", role="admin", name="hr")
    link = invite(Api(service["token"]))["link"]

    cast.org.tokens.filter(id=service["id"]).update(expires_at=timezone.now())

    assert client.get(link).status_code == 404


def test_an_invitation_lasts_a_week_and_is_then_forgotten(cast):
    invited = invite(cast.admin.api)
    assert round((invited["expires_at"] / 1000 - timezone.now().timestamp()) / 3600) == 7 * 24

    expire(cast, invited)
    invite(cast.admin.api, "later@example.test")
    forget_expired()

    assert Invitation.objects.get().email == "later@example.test"


def test_of_several_who_accept_at_once_one_gets_in(transactional_db, cast):
    invited, outsider = invite(cast.admin.api), cast.outsider.api

    replies = at_once(
        lambda: outsider.post("invitations/accept", token=invited["token"]),
        lambda: Client().post(invited["link"], ACCOUNT),
        lambda: Client().post(invited["link"], ACCOUNT | {"username": "twin"}),
    )

    assert sorted(reply.status_code for reply in replies)[1:] == [404, 404]
    assert cast.org.memberships.count() == 5
    assert not User.objects.filter(memberships=None).exists()


def test_an_admin_has_no_say_over_an_owners_invitation(cast):
    page = cast.admin.browser.post(PAGE, {"email": "nia@example.test", "role": "owner"})
    assert list(page.context["form"].errors) == ["role"]
    invited = invite(cast.owner.api, role="owner")

    cast.admin.api.error("invitations/revoke", 403, invitation_id=invited["id"])
    cast.admin.api.error("invitations/create", 403, email="nia@example.test")
    assert Api().data("invitations/sign_up", token=invited["token"], **ACCOUNT)["role"] == "owner"


@pytest.mark.parametrize(
    ("email", "status"),
    [
        ("MEMBER@example.test", 409),
        ("nia", 422),
        ("nia@example.test\nBcc: x@example.test", 422),
        ("n" * 250 + "@example.test", 422),
        ("nia\0@example.test", 422),
        (["nia@example.test"], 422),
    ],
)
def test_a_bad_address_is_refused(cast, mail, email, status):
    cast.admin.api.error("invitations/create", status, email=email)

    assert mail == []


@pytest.mark.parametrize(
    ("field", "value"), [("username", "Member"), ("username", "a b"), ("password", "password")]
)
def test_a_mistake_shows_at_its_field_and_keeps_the_invitation(cast, client, field, value):
    link = invite(cast.admin.api)["link"]

    assert list(client.post(link, ACCOUNT | {field: value}).context["form"].errors) == [field]
    assert client.post(link, ACCOUNT).status_code == 302


def test_the_list_makes_a_fixed_number_of_queries(cast, same_queries):
    invite(cast.admin.api)

    same_queries(
        lambda: cast.admin.browser.get(PAGE),
        lambda: [invite(cast.owner.api, f"{n}@example.test") for n in range(3)],
    )
