import pytest

from hub.accounts.models import User
from tests.support.cast import PASSWORD
from tests.support.sign_in import account_changes, who_is

FORM = {"username": "Nia", "email": "nia@example.test", "password": PASSWORD}


def test_sign_up_is_by_invitation(cast, client):
    reply = client.post("/accounts/signup/", FORM)

    assert (reply.status_code, who_is(client)) == (403, None)
    assert "/accounts/signup/" not in client.get("/accounts/login/").text


def test_open_sign_up_makes_an_account_in_no_org(cast, client, settings):
    settings.OPEN_SIGNUP = True
    assert "/accounts/signup/" in client.get("/accounts/login/").text

    taken = client.post("/accounts/signup/", FORM | {"email": "Owner@example.test"})
    client.post("/accounts/signup/", FORM)

    assert list(taken.context["form"].errors) == ["email"]
    assert User.objects.get(memberships=None).username == who_is(client) == "nia"
    assert account_changes() == ["account created"]


def test_nobody_signs_up_before_the_hub_is_set_up(db, client, settings):
    settings.OPEN_SIGNUP = True

    assert client.post("/accounts/signup/", FORM).status_code == 403


def test_sign_ups_are_limited(cast, client, settings):
    settings.OPEN_SIGNUP = True
    settings.ACCOUNT_RATE_LIMITS = {"signup": "2/m/ip"}

    assert [client.post("/accounts/signup/").status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("action", "address"), [("signup", "/accounts/signup/"), ("login", "/v1/session/create")]
)
def test_a_limit_for_each_minute_asks_to_wait_a_minute(cast, client, settings, action, address):
    settings.OPEN_SIGNUP = True
    settings.ACCOUNT_RATE_LIMITS = {action: "1/m/ip"}

    _, refused = (client.post(address, FORM, "application/json") for _ in range(2))

    assert (refused.status_code, refused["Retry-After"]) == (429, "60")
    assert "Wait a minute" in refused.text
