import pytest
from django.db import models

from hub.tokens.models import Token
from tests.support.cast import Api

PAGE = "/orgs/acme/settings/realms/"


@pytest.fixture
def prod(cast):
    return cast.admin.api.data("realms/create", slug="prod", name="Prod")["realm"]["id"]


def pair(cast, realm_id):
    return cast.admin.api.data("auth/generate_token", type="realm", realm_ids=[realm_id])


def test_an_update_changes_only_what_is_sent(cast, prod):
    operator = str(cast.operator.user.id)
    cast.admin.api.data("realms/update", realm_id=prod, is_restricted=True, user_ids=[operator])

    realm = cast.admin.api.data("realms/update", realm_id=prod, slug="live", name="Live")

    assert (realm["slug"], realm["is_restricted"], realm["user_ids"]) == ("live", True, [operator])
    events = cast.admin.api.data("audit/get", action="realm.update")["items"]
    assert [event["details"] for event in events] == [
        {"slug": "live", "name": "Live"},
        {"is_restricted": True, "added": ["operator"]},
    ]


def test_a_realm_can_be_restricted_from_its_start(cast):
    realm = cast.admin.api.data("realms/create", slug="a", name="A", is_restricted=True)["realm"]

    cast.operator.api.error("auth/generate_token", 403, type="realm", realm_ids=[realm["id"]])


def test_a_refused_update_changes_nothing(cast, prod):
    before = cast.admin.api.data("realms/get")
    stranger = [cast.outsider.user.id]

    cast.admin.api.error("realms/update", 409, realm_id=prod, name="New", slug="default")
    cast.admin.api.error("realms/update", 422, realm_id=prod, name="New", user_ids=stranger)
    cast.admin.api.error("realms/update", 422, realm_id=prod, name="x" * 101)

    assert cast.admin.api.data("realms/get") == before


def test_someone_who_comes_back_is_no_longer_named(cast, prod):
    cast.admin.api.data("realms/update", realm_id=prod, user_ids=[cast.operator.user.id])

    cast.operator.api.data("members/leave")
    cast.operator.join(cast.org, "operator")

    assert cast.admin.api.data("realms/get", slug="prod")["items"][0]["user_ids"] == []


def test_the_form_names_members_and_shows_them_again(cast, prod):
    operator = cast.operator.user.id
    form = {"slug": "prod", "name": "Prod", "is_restricted": "on", "user_ids": [operator]}

    cast.admin.browser.post(f"{PAGE}prod/", form)

    assert "Open to admins, owners and operator" in cast.member.browser.get(PAGE).text
    assert cast.admin.browser.get(f"{PAGE}prod/").text.count(" checked") == 2
    taken = cast.admin.browser.post(f"{PAGE}prod/", {**form, "slug": "default"})
    assert "There is already a realm" in taken.text


def test_the_default_realm_stays(cast):
    cast.owner.api.error("realms/delete", 409, realm_id=cast.realm.id)

    assert "Delete the realm</button>" not in cast.owner.browser.get(f"{PAGE}default/delete/").text


def test_deletion_first_says_what_goes_with_the_realm(cast, prod):
    live, revoked = pair(cast, prod), pair(cast, prod)
    cast.admin.api.data("auth/revoke_token", token_id=revoked["id"])
    cast.admin.api.data("realms/update", realm_id=prod, user_ids=[cast.operator.user.id])

    dependants = cast.admin.api.data("realms/get_dependants", realm_id=prod)
    page = cast.admin.browser.get(f"{PAGE}prod/delete/").text
    cast.admin.api.data("realms/delete", realm_id=prod)

    assert dependants == [{"kind": "tokens", "count": 1, "fate": "deleted"}]
    assert "<dd>1 token</dd>" in page
    Api(live["token"]).error("session/get", 401)


@pytest.mark.parametrize("rule", [models.PROTECT, models.RESTRICT])
def test_a_protecting_relation_refuses_the_deletion_by_name(cast, prod, monkeypatch, rule):
    monkeypatch.setattr(Token._meta.get_field("realm").remote_field, "on_delete", rule)
    pair(cast, prod)
    pair(cast, prod)

    error = cast.admin.api.error("realms/delete", 409, realm_id=prod)

    assert error["message"] == "`prod` cannot be deleted while it has 2 tokens."
    assert "Delete the realm</button>" not in cast.admin.browser.get(f"{PAGE}prod/delete/").text
    assert cast.admin.api.data("audit/get", action="realm.delete")["items"] == []


@pytest.mark.parametrize("through", ["page", "api"])
def test_the_list_makes_a_fixed_number_of_queries(cast, same_queries, through):
    def add_rows():
        restriction = {"is_restricted": True, "user_ids": [cast.operator.user.id]}
        for slug in "abc":
            cast.admin.api.data("realms/create", slug=slug, name=slug, **restriction)

    loads = {
        "page": lambda: cast.admin.browser.get(PAGE),
        "api": lambda: cast.admin.api.post("realms/get"),
    }
    same_queries(loads[through], add_rows)
