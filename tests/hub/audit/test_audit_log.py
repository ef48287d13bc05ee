import html
import re
from datetime import UTC, datetime

import pytest

from hub.audit.models import AuditEvent
from tests.support.cast import Api

PAGE = "/orgs/acme/settings/audit/"
LAST_OF_MAY = datetime(2024, 5, 31, 23, 59, 59, 999_500, UTC)


@pytest.fixture
def history(cast):
    token = cast.owner.api.data("auth/generate_token", type="service", role="admin", name="ci")
    cast.admin.api.data("realms/create", slug="old-prod", name="Prod")
    Api(token["token"]).data("realms/create", slug="staging", name="Staging")
    cast.owner.api.data("members/update", user_id=cast.member.user.id, role="operator")
    cast.outsider.api.data("realms/create", slug="their-prod", name="Prod")
    AuditEvent.objects.filter(target="old-prod").update(created_at=LAST_OF_MAY)


def targets(cast, **filters):
    return [event["target"] for event in cast.admin.api.data("audit/get", **filters)["items"]]


def shown(page):
    return re.findall(r'<span class="strong">(.*?)</span>', page)


def test_the_page_and_the_api_filter_alike(cast, history):
    for filters, expected in [
        ({"actor": "CI"}, ["staging"]),
        ({"actor": "adm"}, []),
        ({"action": "realm"}, ["staging", "old-prod"]),
        ({"action": "member.update"}, ["member"]),
        ({"action": "realm", "actor": "admin"}, ["old-prod"]),
        ({"target": "PROD"}, ["old-prod"]),
        ({"target": "%"}, []),
    ]:
        assert targets(cast, **filters) == expected
        assert shown(cast.admin.browser.get(PAGE, filters).text) == expected


def test_both_ends_of_a_span_are_included(cast, history):
    def on_page(since, until):
        return shown(cast.admin.browser.get(PAGE, {"since": since, "until": until}).text)

    moment = cast.admin.api.data("audit/get", target="old-prod")["items"][0]["created_at"]

    assert targets(cast, since_ms=moment, until_ms=moment) == ["old-prod"]
    assert targets(cast, until_ms=moment - 1) == []
    assert on_page("2024-05-31", "2024-05-31") == ["old-prod"]
    assert on_page("2024-06-01", "2024-06-30") == []
    assert "old-prod" in on_page("0001-01-01", "9999-12-31")


def test_a_bad_filter_is_named_and_shows_nothing(cast):
    for field, value in {"action": "nonsense", "since_ms": 10**20, "actor": "\ud800"}.items():
        error = cast.admin.api.error("audit/get", 422, **{field: value})
        assert error["details"]["problems"][0]["path"] == field
    for query in ({"until": "soon"}, {"since": "2024-06-02", "until": "2024-06-01"}):
        page = cast.admin.browser.get(PAGE, query).text
        assert 'id="id_until_error"' in page
        assert shown(page) == []


def test_the_next_page_keeps_the_filter_and_repeats_nothing_as_the_log_grows(cast):
    def add(names):
        shared = {"org": cast.org, "action": "agent.remove", "created_at": LAST_OF_MAY}
        AuditEvent.objects.bulk_create(AuditEvent(target=name, **shared) for name in names)

    names = {f"agent-{number}" for number in range(60)}
    add(names)
    first = cast.admin.browser.get(PAGE, {"target": "agent-"}).text
    add(["other"])
    cast.admin.api.data("realms/create", slug="agent-new", name="New")

    link = html.unescape(re.search(r'rel="next" href="(.*?)"', first)[1])
    second = cast.admin.browser.get(PAGE + link).text

    assert sorted(shown(first) + shown(second)) == sorted(names)


def test_a_saved_secret_appears_by_its_key_and_never_its_value(cast):
    values = {"api_token": "canary-7f3a"}
    cast.admin.api.data("agents/update_settings", name="jira", settings={"values": values})

    for text in (cast.admin.browser.get(PAGE).text, cast.admin.api.post("audit/get").text):
        assert "api_token" in text
        assert "canary-7f3a" not in text


def test_the_page_makes_a_fixed_number_of_queries(cast, same_queries):
    same_queries(
        lambda: cast.admin.browser.get(PAGE),
        lambda: [cast.owner.api.data("realms/create", slug=slug, name=slug) for slug in "abc"],
    )
