import re
from datetime import timedelta

import pytest
from django.utils import timezone

from hub.audit.models import AuditEvent
from hub.tokens.models import Token
from tests.support.cast import Api
from tests.support.manifests import manifest


def test_a_token_is_stored_only_as_a_digest(cast):
    issued = cast.member.api.data("auth/generate_token", name="laptop")

    assert issued["token"].startswith("cliq_tok_")
    stored = [*Token.objects.values(), *AuditEvent.objects.values()]
    assert issued["token"][9:] not in str(stored) + str(cast.member.api.data("auth/get_tokens"))


def test_a_revoked_token_stops_at_once(cast):
    issued = cast.member.api.data("auth/generate_token")
    Api(issued["token"]).data("session/get")

    assert cast.member.api.data("auth/revoke_token", token_id=issued["id"]) == {"revoked": True}

    Api(issued["token"]).error("session/get", 401)
    assert cast.member.api.data("auth/validate_token", token=issued["token"]) == {"valid": False}


def test_a_token_stops_when_it_expires(cast):
    issued = cast.member.api.data("auth/generate_token", expires_in_days=2)
    token = Token.objects.filter(id=issued["id"])
    assert (token.get().expires_at - timezone.now()).days == 1

    token.update(expires_at=timezone.now() - timedelta(seconds=1))

    Api(issued["token"]).error("session/get", 401)


def test_not_even_an_owner_manages_another_persons_token(cast):
    issued = cast.member.api.data("auth/generate_token", name="private")

    cast.owner.api.error("auth/revoke_token", 404, token_id=issued["id"])
    assert "private" not in str(cast.owner.api.data("auth/get_tokens"))


def test_the_list_shows_when_a_token_was_last_used(cast):
    cast.member.api.data("auth/generate_token", name="unused")

    listed = cast.member.api.data("auth/get_tokens")

    used = {token["name"]: bool(token["last_used_at"]) for token in listed["tokens"]}
    assert (used, listed["total"]) == ({"unused": False, "tests": True}, 2)


def test_a_service_token_has_its_role_and_outlives_its_maker(cast):
    issued = cast.admin.api.data("auth/generate_token", type="service", role="operator", name="ci")
    cast.admin.user.delete()
    service = Api(issued["token"])

    service.data("agents/register", manifest=manifest())

    assert AuditEvent.objects.get(action="agent.register").actor == "ci (service token)"
    assert service.data("session/get")["user"] is None
    service.error("realms/create", 403, slug="prod", name="Prod")
    service.error("auth/generate_token", 403)
    service.error("agents/get", 404, org_id=cast.other_org.id)


@pytest.mark.parametrize("personal", [True, False])
def test_a_realm_token_names_its_realm_and_if_personal_its_person(cast, personal):
    realm = str(cast.realm.id)
    issued = cast.operator.api.data(
        "auth/generate_token", type="realm", realm_ids=[realm], personal=personal
    )

    verdict = cast.member.api.data("auth/validate_token", token=issued["token"])

    assert issued["token"].startswith("cliq_dt_")
    assert (verdict["type"], verdict["realm_id"]) == ("realm", realm)
    assert verdict.get("user_id") == (str(cast.operator.user.id) if personal else None)


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({"type": "realm"}, "realm_ids"),
        ({"type": "service"}, "role"),
        ({"expires_in_days": 10**9}, "expires_in_days"),
    ],
)
def test_an_incomplete_request_names_the_field(cast, body, path):
    error = cast.owner.api.error("auth/generate_token", 422, **body)

    assert [problem["path"] for problem in error["details"]["problems"]] == [path]


def test_the_page_shows_a_new_token_once(cast):
    reply = cast.member.browser.post("/accounts/tokens/", {"name": "laptop"})
    secret = re.search(r"cliq_tok_\w+", reply.text)[0]

    assert Api(secret).data("session/get")["user"]["username"] == "member"
    assert "no-store" in reply["Cache-Control"]
    assert secret not in cast.member.browser.get("/accounts/tokens/").text
