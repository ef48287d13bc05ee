from importlib import import_module

import pytest
from allauth.usersessions.models import UserSession
from django.apps import apps
from django.core.management import call_command
from django.test import Client

from hub.accounts.actions import create_user, issue_link, password_reset_link
from hub.audit.models import AuditEvent
from hub.common.errors import InvalidError, UnauthorizedError
from hub.tokens.actions import issue_user_token
from hub.tokens.models import Token
from hub.tokens.queries import find_bearer
from tests.support.cast import PASSWORD, Api, Person
from tests.support.sign_in import link_in, reauthenticated, sign_in, turn_on_second_factor, who_is

PAGE = "/accounts/sessions/"
NEW = {"password1": "a different staple", "password2": "a different staple"}


def change_password(person):
    return person.browser.post("/accounts/password/change/", {"oldpassword": PASSWORD, **NEW})


def add_factor(person):
    return turn_on_second_factor(reauthenticated(person))


def end_through_the_api(person):
    person.api.data("session/delete_all")


def log_in(username):
    return Api().data("session/create", username=username, password=PASSWORD)["token"]


@pytest.mark.parametrize("shut", [change_password, add_factor, end_through_the_api])
def test_no_earlier_way_in_works_but_the_tokens_made_by_hand(cast, commits, mail, shut):
    person, login = cast.operator, log_in("operator")
    daemon = {"type": "realm", "realm_ids": [cast.realm.id], "personal": True}
    minted = Api(login).data("auth/generate_token")["token"]
    paired = Api(minted).data("auth/generate_token", **daemon)["token"]
    browser, from_before_the_upgrade = Client(), Client()
    sign_in(browser, "operator")
    from_before_the_upgrade.force_login(person.user)
    browser.post("/accounts/reauthenticate/", {"password": PASSWORD})
    browser.post("/accounts/email/", {"email": "intruder@example.test"})
    confirmation, kept = link_in(mail[-1]), person.api
    assert who_is(person.browser)
    person.user.refresh_from_db()
    sign_in_link, reset_link = issue_link(person.user), password_reset_link(person.user)
    assert Client().get(reset_link).status_code == 302

    shut(person)

    assert [find_bearer(token) for token in (login, minted, paired)] == [None] * 3
    assert [who_is(browser), who_is(from_before_the_upgrade)] == [None, None]
    assert Client().get(sign_in_link).status_code == 404
    assert Client().get(reset_link).context["token_fail"]
    Client().post(confirmation)
    assert kept.data("session/get")["user"]["email"] == "operator@example.test"
    assert who_is(person.browser) == (None if shut is end_through_the_api else "operator")


def test_a_sign_in_that_waits_for_its_code_is_ended_too(cast, client):
    _, codes = add_factor(cast.member)
    sign_in(client, "member")

    cast.member.browser.post(PAGE, {"all": ""})

    client.post("/accounts/2fa/authenticate/", {"code": codes[0]})
    assert (who_is(client), who_is(cast.member.browser)) == (None, "member")


def test_a_request_that_was_under_way_mints_no_token(cast):
    under_way = find_bearer(log_in("member"))

    change_password(cast.member)

    with pytest.raises(UnauthorizedError):
        issue_user_token(under_way, name="late")


def test_a_password_change_offers_to_revoke_the_rest(cast):
    api, browser = cast.admin.api, cast.admin.browser
    service = api.data("auth/generate_token", type="service", role="admin", name="deploys")

    offer = browser.get(change_password(cast.admin)["Location"])
    assert [token.name for token in offer.context["tokens"]] == ["deploys", "tests"]
    assert "still works" in offer.text

    browser.post(PAGE, {"all": ""})
    api.error("session/get", 401)
    assert find_bearer(service["token"])
    browser.post(PAGE, {"token": service["id"]})
    assert not find_bearer(service["token"])


def test_a_person_sees_and_ends_only_their_own_browsers(cast):
    phone = Client(headers={"User-Agent": "<Phone>"})
    sign_in(phone, "member")
    ending = {"browser": UserSession.objects.get(user_agent="<Phone>").pk}
    assert "&lt;Phone&gt;" in cast.member.browser.get(PAGE).text
    assert len(cast.member.api.data("session/get_all")["browsers"]) == 2

    cast.owner.browser.post(PAGE, ending)
    assert who_is(phone) == "member"
    cast.member.browser.post(PAGE, ending)
    assert who_is(phone) is None


def test_a_browser_from_before_the_upgrade_is_listed_once_it_is_used(cast, client):
    client.force_login(cast.member.user)

    assert [browser.user for browser in client.get(PAGE).context["browsers"]] == [cast.member.user]


def test_the_first_releases_logins_are_told_from_other_tokens(cast):
    for name in ("Password sign-in", "script"):
        cast.member.api.data("auth/generate_token", name=name)

    import_module("hub.migrations.0004_ending_access").mark_logins(apps, None)

    assert Token.objects.get(from_login=True).name == "Password sign-in"


def test_each_change_is_mailed_and_a_new_address_to_the_old_one_too(cast, commits, mail):
    reauthenticated(cast.member).post("/accounts/email/", {"email": "new@example.test"})
    cast.member.browser.post(link_in(mail.pop()))
    add_factor(cast.member)
    change_password(cast.member)
    call_command("remove_second_factor", "member")

    assert [(each.to[0], each.subject.removeprefix("Your Cliq Hub ")) for each in mail] == [
        ("member@example.test", "email address was changed"),
        ("new@example.test", "email address was changed"),
        ("new@example.test", "second factor was added"),
        ("new@example.test", "password was changed"),
        ("new@example.test", "second factor was removed by whoever runs the Hub"),
    ]
    assert "from member@example.test to new@example.test" in mail[0].body


def test_the_door_shuts_even_if_mail_is_down(cast, commits, mail_is_down):
    login = log_in("member")

    assert change_password(cast.member)["Location"].startswith(PAGE)
    assert not find_bearer(login)


def test_sign_ins_are_audited(cast):
    sign_in(Client(), "member", "wrong")
    sign_in(Client(), "member")
    Client().get(issue_link(cast.member.user))
    log_in("member")

    events = AuditEvent.objects.filter(org=cast.org, action="account.sign_in")
    assert {(event.target, event.details["ip"]) for event in events} == {
        (method, "127.0.0.1")
        for method in ("a password", "a one-time link", "a password, through the API")
    }


def test_a_password_is_never_the_username(db, client):
    person, same = Person("ada.lovelace"), dict.fromkeys(NEW, "Ada.Lovelace")

    changing = person.browser.post("/accounts/password/change/", {"oldpassword": PASSWORD, **same})
    person.user.refresh_from_db()
    resetting = client.post(client.get(password_reset_link(person.user))["Location"], same)

    for page in (changing, resetting):
        assert "cannot be your username" in str(page.context["form"].errors)
    with pytest.raises(InvalidError, match="cannot be your username"):
        create_user(username="grace.hopper", email="g@example.test", password="grace.hopper")
