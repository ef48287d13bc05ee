import re

import pytest

from hub.tokens.models import Token
from hub.tokens.queries import find_live_token
from tests.support.cast import Api, Cast
from tests.support.servers import at_once

PAGE = "/orgs/acme/settings/tokens/"


def pair(person, realm, personal=True):
    body = {"type": "realm", "realm_ids": [realm.id], "personal": personal}
    return person.api.data("auth/generate_token", **body)["token"]


def works(cast, token):
    return cast.member.api.data("auth/validate_token", token=token)["valid"]


def restrict(cast, *people):
    user_ids = [person.user.id for person in people]
    cast.owner.api.data(
        "realms/update", realm_id=cast.realm.id, is_restricted=True, user_ids=user_ids
    )


LOSSES = {
    "leaving": lambda cast: cast.operator.api.data("members/leave", org_id=cast.org.id),
    "removal": lambda cast: cast.admin.api.data("members/remove", user_id=cast.operator.user.id),
    "demotion": lambda cast: cast.admin.api.data(
        "members/update", user_id=cast.operator.user.id, role="member"
    ),
    "restriction": restrict,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_losing_a_realm_ends_only_ones_personal_tokens_in_it(cast, loss):
    cast.operator.join(cast.other_org, "operator")
    personal = pair(cast.operator, cast.realm)
    others = [
        pair(cast.operator, cast.realm, personal=False),
        pair(cast.operator, cast.other_org.realms.get()),
        pair(cast.admin, cast.realm),
        cast.operator.token,
    ]

    LOSSES[loss](cast)

    assert not works(cast, personal)
    assert all(works(cast, token) for token in others)
    assert cast.owner.api.data("audit/get", action="token.revoke")["total"] == 1


def test_an_admin_made_operator_keeps_only_the_realms_that_name_them(cast):
    restrict(cast)
    prod = cast.org.realms.create(slug="prod", name="Prod", is_restricted=True)
    prod.members.add(cast.admin.user.memberships.get())
    tokens = [pair(cast.admin, realm) for realm in (cast.realm, prod)]

    cast.owner.api.data("members/update", user_id=cast.admin.user.id, role="operator")

    assert [works(cast, token) for token in tokens] == [False, True]


@pytest.mark.parametrize("personal", [True, False])
def test_only_those_let_into_a_realm_get_its_tokens(cast, personal):
    restrict(cast)
    body = {"type": "realm", "realm_ids": [cast.realm.id], "personal": personal}
    assert "restricted" in cast.operator.api.error("auth/generate_token", 403, **body)["message"]

    restrict(cast, cast.operator)

    assert works(cast, pair(cast.operator, cast.realm, personal))


def test_a_token_issued_at_the_moment_of_removal_does_not_survive(transactional_db):
    cast = Cast.assemble()
    operator, admin = cast.operator.api, cast.admin.api
    body = {"type": "realm", "realm_ids": [cast.realm.id], "personal": True}

    for _ in range(5):
        issue, _ = at_once(
            lambda: operator.post("auth/generate_token", **body),
            lambda: admin.data("members/remove", user_id=cast.operator.user.id),
        )

        assert issue.status_code == 404 or not find_live_token(issue.json()["data"]["token"])
        cast.operator.join(cast.org, "operator")


def test_the_page_shows_a_service_token_once_and_revokes_it(cast):
    form = {"type": "service", "service-name": "ci", "service-role": "operator"}
    secret = re.search(r"cliq_tok_\w+", cast.admin.browser.post(PAGE, form).text)[0]
    assert Api(secret).data("orgs/get")["orgs"][0]["role"] == "operator"

    page = cast.admin.browser.get(PAGE).text
    cast.admin.browser.post(re.search(rf"{PAGE}[\w-]+/revoke/", page)[0])

    assert secret not in page
    assert not works(cast, secret)


def test_the_page_makes_a_shared_realm_token_with_its_command(cast):
    form = {"type": "realm", "realm-name": "fleet", "realm-realm": "default"}

    page = cast.operator.browser.post(PAGE, form).text

    token = find_live_token(re.search(r"CLIQ_DAEMON_TOKEN=(\w+) cliqd", page)[1])
    assert (token.realm, token.user) == (cast.realm, None)


def test_the_page_refuses_a_role_or_realm_out_of_reach(cast):
    restrict(cast)
    as_owner = {"type": "service", "service-name": "root", "service-role": "owner"}
    in_realm = {"type": "realm", "realm-name": "root", "realm-realm": "default"}

    assert 'value="root"' in cast.admin.browser.post(PAGE, as_owner).text
    assert "Every realm is restricted" in cast.operator.browser.post(PAGE, in_realm).text
    assert not Token.objects.filter(name="root").exists()


def test_the_page_makes_a_fixed_number_of_queries(cast, same_queries):
    def add_rows():
        for slug in "abc":
            pair(cast.admin, cast.org.realms.create(slug=slug, name=slug, is_restricted=True))
            pair(cast.operator, cast.realm)

    pair(cast.operator, cast.realm)
    same_queries(lambda: cast.operator.browser.get(PAGE), add_rows)
