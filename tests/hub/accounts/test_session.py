import pytest
from django.core.management import CommandError, call_command

from tests.support.cast import PASSWORD, Api
from tests.support.sign_in import account_changes, who_is


@pytest.mark.parametrize(
    "login",
    [{"username": "Member"}, {"username": "member@example.test"}, {"email": "MEMBER@example.test"}],
)
def test_a_password_buys_a_working_token(cast, login):
    session = Api().data("session/create", **login, password=PASSWORD)

    assert session["user"]["username"] == "member"
    assert session["scopes"] == session["org_slugs"] == ["acme"]
    assert session["default_realm_id"] == str(cast.realm.id)
    assert session["orgs"][0]["default_realm_slug"] == "default"
    assert Api(session.pop("token")).data("session/get") == session


def test_a_wrong_password_and_an_unknown_person_get_the_same_answer(cast):
    wrong = Api().error("session/create", 401, username="member", password="nope")
    unknown = Api().error("session/create", 401, username="nobody", password="nope")

    assert wrong == unknown


def test_deleting_the_session_revokes_the_bearer(cast):
    assert cast.member.api.data("session/delete") == {"deleted": True}
    assert cast.member.api.error("session/get", 401)["code"] == "unauthorized"


def test_a_deactivated_person_is_shut_out_until_that_is_undone(cast):
    api, browser = cast.member.api, cast.member.browser
    call_command("deactivate", "member")

    api.error("session/get", 401)
    Api().error("session/create", 401, username="member", password=PASSWORD)
    assert who_is(browser) is None
    for link in ("sign_in_link", "password_reset_link"):
        with pytest.raises(CommandError, match="deactivate member --undo"):
            call_command(link, "member")

    call_command("deactivate", "member", "--undo")

    api.data("session/get")
    assert len(account_changes()) == 2


def test_the_sign_in_form_leads_back_to_the_page_that_was_asked_for(cast, client):
    login = client.get("/orgs/acme/agents/?type=llm")["Location"]

    reply = client.post(login, {"login": "member@example.test", "password": PASSWORD})

    assert reply["Location"] == "/orgs/acme/agents/?type=llm"
