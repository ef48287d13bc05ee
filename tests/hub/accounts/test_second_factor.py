import pytest
from allauth.mfa.models import Authenticator
from django.core.management import CommandError, call_command
from django.test import Client

from hub.accounts.actions import issue_link
from tests.support.cast import PASSWORD, Api
from tests.support.sign_in import (
    account_changes,
    code_for,
    reauthenticated,
    sign_in,
    turn_on_second_factor,
    who_is,
)

ASK = "/accounts/2fa/authenticate/"


@pytest.fixture
def factor(cast):
    """The member's secret and recovery codes."""
    return turn_on_second_factor(reauthenticated(cast.member))


def admits(code):
    client = Client()
    assert sign_in(client, "member")["Location"] == ASK
    assert who_is(client) is None
    client.post(ASK, {"code": code})
    return who_is(client) == "member"


def test_each_code_signs_in_once(factor):
    secret, (recovery, *_) = factor
    code = code_for(secret)

    tries = ["abcdef", code, code, recovery, recovery]

    assert [admits(each) for each in tries] == [False, True, False, True, False]


def test_guessing_codes_is_limited(factor):
    assert not any(admits("guess") for _ in range(5))
    assert not admits(code_for(factor[0]))


@pytest.mark.parametrize("form", [{}, {"code": "\0"}, {"code": "é"}, {"credential": "{}"}])
def test_a_strange_answer_is_only_wrong(factor, client, form):
    sign_in(client, "member")

    assert client.post(ASK, form).status_code < 500
    assert who_is(client) is None


def test_a_password_buys_no_token(factor):
    error = Api().error("session/create", 403, username="member", password=PASSWORD)

    assert "http://testserver/accounts/tokens/" in error["message"]
    Api().error("session/create", 401, username="member", password="wrong")


def test_a_sign_in_link_still_asks_for_a_code(cast, factor):
    browser = cast.owner.browser

    assert browser.get(issue_link(cast.member.user))["Location"] == ASK
    assert who_is(browser) is None
    browser.post(ASK, {"code": code_for(factor[0])})
    assert who_is(browser) == "member"


def test_the_secret_is_never_stored_plain(cast):
    browser = reauthenticated(cast.member)
    waiting = browser.get("/accounts/2fa/totp/activate/").context["form"].secret
    assert waiting not in str(dict(browser.session))
    retry = browser.post("/accounts/2fa/totp/activate/", {"code": "wrong"})
    assert retry.context["form"].secret == waiting

    secret, _ = turn_on_second_factor(browser)

    assert secret not in str([*Authenticator.objects.values(), dict(browser.session)])


def test_both_kinds_of_code_outlive_a_rotation(factor, settings):
    secret, (spent, fresh, *_) = factor
    assert admits(spent)
    settings.ENCRYPTION_KEYS = ["n" * 32, *settings.ENCRYPTION_KEYS]

    call_command("rotate_keys")
    settings.ENCRYPTION_KEYS = ["n" * 32]

    assert [admits(code) for code in (code_for(secret), spent, fresh)] == [True, False, True]


def test_with_the_wrong_key_it_stays_shut_until_the_command_removes_it(factor, client, settings):
    settings.ENCRYPTION_KEYS = ["w" * 32]
    sign_in(client, "member")

    refused = client.post(ASK, {"code": code_for(factor[0])})
    assert (refused.status_code, "remove_second_factor" in refused.text) == (403, True)

    call_command("remove_second_factor", "member")
    assert Api().data("session/create", username="member", password=PASSWORD)["token"]
    with pytest.raises(CommandError, match="member has no second factor"):
        call_command("remove_second_factor", "member")


def test_turning_it_on_takes_the_password(cast):
    reply = cast.member.browser.get("/accounts/2fa/totp/activate/")

    assert reply["Location"].startswith("/accounts/reauthenticate/")


def test_each_change_is_audited(transactional_db, cast, factor):
    cast.member.browser.post("/accounts/2fa/reauthenticate/", {"code": factor[1][1]})
    cast.member.browser.post("/accounts/2fa/recovery-codes/generate/")
    assert not admits(factor[1][0])
    cast.member.browser.post("/accounts/2fa/totp/deactivate/")

    changes = ["second factor added", "recovery codes replaced", "second factor removed"]
    assert account_changes() == changes


def test_the_pages_that_change_it_mark_their_side_link(cast, factor):
    cast.member.browser.post("/accounts/2fa/reauthenticate/", {"code": factor[1][1]})

    for page in ("totp/deactivate", "recovery-codes/generate"):
        text = cast.member.browser.get(f"/accounts/2fa/{page}/").text
        assert 'aria-current="page">Second factor' in text


def test_a_password_neither_removes_the_factor_nor_shows_its_codes(cast, factor, client):
    sign_in(client, "member")
    client.post(ASK, {"code": factor[1][0]})
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    changes = ["totp/deactivate", "recovery-codes/generate"]

    replies = [
        *(client.get(f"/accounts/2fa/recovery-codes/{page}") for page in ("", "download/")),
        *(client.post(f"/accounts/2fa/{page}/") for page in changes),
        *(cast.member.browser.post(f"/accounts/2fa/{page}/") for page in changes),
    ]

    assert {reply["Location"].partition("?")[0] for reply in replies} == {
        "/accounts/2fa/reauthenticate/"
    }
    assert admits(factor[1][1])
