import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from tests.support.cast import PASSWORD, Api
from tests.support.sign_in import account_changes, link_in, reauthenticated, sign_in, who_is

RESET = "/accounts/password/reset/"
NEW = "a different staple"
TWICE = {"password1": NEW, "password2": NEW}


def choose_password(link):
    client = Client()
    return client.post(client.get(link)["Location"], TWICE)


def test_changing_the_password_signs_other_browsers_out(cast, client):
    sign_in(client, "member")

    cast.member.browser.post("/accounts/password/change/", {"oldpassword": PASSWORD, **TWICE})

    assert (who_is(cast.member.browser), who_is(client)) == ("member", None)
    assert account_changes() == ["password changed"]


def test_the_forms_speak_in_the_hubs_words(cast, client):
    browser = cast.member.browser

    page = browser.post("/accounts/password/change/", {"oldpassword": "wrong", **TWICE})

    labels = [field.label for field in page.context["form"]]
    assert labels == ["Current password", "New password", "New password again"]
    assert page.context["form"].errors == {"oldpassword": ["That is not your current password."]}
    assert "At least 8 characters." in page.text
    again = browser.post("/accounts/reauthenticate/", {"password": "wrong"})
    assert "That is not your password." in again.text
    for name in ("member", "nobody"):
        assert "The username or the password is wrong." in sign_in(client, name, "wrong").text


def test_a_mailed_link_resets_the_password_once_and_ends_every_other_way_in(
    cast, client, mail, settings
):
    settings.HUB_URL = "http://testserver"
    api, browser = cast.member.api, cast.member.browser
    client.post(RESET, {"email": "Member@example.test"}, headers={"Host": "localhost:81"})
    link = link_in(mail[0])
    assert link.startswith("http://testserver/")

    choose_password(link)

    assert Api().data("session/create", username="member", password=NEW)["token"]
    assert Client().get(link).context["token_fail"]
    assert who_is(browser) is None
    api.error("session/get", 401)


def test_an_unknown_address_and_one_being_changed_to_reset_nothing(cast, client, mail):
    reauthenticated(cast.member).post("/accounts/email/", {"email": "typo@example.test"})
    mail.clear()

    names = ("member", "nobody", "typo")
    pages = {client.post(RESET, {"email": f"{name}@example.test"})["Location"] for name in names}

    assert len(pages) == 1
    assert ["/reset/key/" in message.body for message in mail] == [True, False, False]


@pytest.mark.parametrize("name", ["member", "nobody"])
def test_a_mail_server_that_is_down_is_named_for_any_address(cast, client, mail_is_down, name):
    page = client.post(RESET, {"email": f"{name}@example.test"}, follow=True)

    assert "The mail could not be sent." in page.text


def test_without_mail_the_page_names_a_command_that_works(cast, client):
    assert "cliq-hub password_reset_link USERNAME" in client.get(RESET).text

    choose_password(call_command("password_reset_link", "Member"))

    sign_in(client, "member", NEW)
    assert who_is(client) == "member"
    with pytest.raises(CommandError, match="no account named nobody"):
        call_command("password_reset_link", "nobody")


def test_wrong_passwords_count_together_on_the_form_and_the_api(cast, client):
    for login in ("member", "MEMBER", "member@example.test"):
        sign_in(client, login, "wrong")
    for _ in range(2):
        Api().error("session/create", 401, username="member", password="wrong")

    refused = client.post(
        "/v1/session/create",
        {"username": "member", "password": PASSWORD},
        content_type="application/json",
        headers={"Host": "localhost:81"},
    )

    assert (refused.status_code, refused["Retry-After"]) == (429, "300")
    assert "Too many failed" in sign_in(client, "member").text
    assert Api().data("session/create", username="owner", password=PASSWORD)["token"]


def test_one_client_cannot_try_a_password_on_everyone(cast):
    tries = (Api().post("session/create", username=f"u{n}", password="guess") for n in range(11))

    assert [reply.status_code for reply in tries] == [401] * 10 + [429]


def test_a_flood_of_sign_ins_gets_a_page_in_the_hubs_look(cast, client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}
    sign_in(client, "member", "wrong")

    page = sign_in(client, "member")

    assert (page.status_code, "hub.css" in page.text) == (429, True)
