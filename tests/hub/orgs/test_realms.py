import pytest


def test_orgs_come_with_the_callers_role_and_their_size(cast):
    cast.member.join(cast.other_org, "admin")

    orgs = cast.member.api.data("orgs/get")["orgs"]

    summary = [(org["slug"], org["role"], org["member_count"]) for org in orgs]
    assert summary == [("acme", "member", 4), ("globex", "admin", 2)]


def test_a_new_realm_stands_beside_the_default(cast):
    reply = cast.admin.api.data("realms/create", slug="prod", name="Production")

    assert reply["realm"]["qualified_slug"] == "acme.prod"
    page = cast.member.api.data("realms/get")
    assert ([realm["slug"] for realm in page["items"]], page["total"]) == (["default", "prod"], 2)
    assert cast.member.api.data("realms/get", slug="prod")["items"] == [reply["realm"]]


@pytest.mark.parametrize(("slug", "status"), [("default", 409), ("Prod", 422), ("x" * 65, 422)])
def test_a_taken_or_malformed_slug_is_refused(cast, slug, status):
    cast.admin.api.error("realms/create", status, slug=slug, name="Name")


def test_a_page_continues_by_offset_or_cursor(cast):
    for slug in ("a", "b"):
        cast.admin.api.data("realms/create", slug=slug, name=slug)

    first = cast.member.api.data("realms/get", limit=2)
    by_cursor = cast.member.api.data("realms/get", limit=2, cursor=first["next_cursor"])
    by_offset = cast.member.api.data("realms/get", limit=2, offset=2)

    assert [realm["slug"] for realm in by_cursor["items"]] == ["default"]
    assert by_offset["items"] == by_cursor["items"]
    assert by_cursor["next_cursor"] is None
    assert cast.member.api.data("realms/get", limit=1000)["limit"] == 200
