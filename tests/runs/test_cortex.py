"""A realm's Cortex, through the API, the page and `/mcp`."""

import json
import uuid

import pytest
from django.db import connection

from cliq.core.cortex import Selector
from hub.audit.models import AuditEvent
from hub.audit.sentences import sentence_of
from hub.orgs.models import Realm
from runs.cortex.queries import matching
from runs.history.models import Run
from tests.runs.test_mcp_server import call
from tests.support.cast import Api
from tests.support.dispatch import FakeDaemon

pytestmark = pytest.mark.database

SECRET = "hunter2-0a7c3e91d2"
VALUES = [1, "1", True, "true", 0, False, None, "null", "", "a\0b", "A\0b", 1.5, 2**63 - 1]
VALUES += [[1], [True], [1, 2], [2, 1], {}, {"b": 1}, {"b": 1, "c": None}]
KEYS = ["a.b", "a__b", "a__isnull", 'a"b', "a'b", "$", "0", "", "a\0"]


def write(caller, data, entity="note", **more):
    return caller.api.data("cortex/write", entity=entity, data=data, **more)


def found(caller, selector, **more):
    page = caller.api.data("cortex/query", selector=selector, **more)
    return [item["data"] for item in page["items"]]


def test_a_selector_matches_equal_values_and_no_others(cast):
    written = [{"a": value} for value in VALUES] + [{key: 1} for key in KEYS]
    for data in written:
        write(cast.operator, data)

    for data in written:
        assert json.dumps(found(cast.member, data)) == json.dumps([data])
    assert found(cast.member, {"a": 1.0, "entity": "note"}) == [{"a": 1}]
    assert len(found(cast.member, {"a": {"c": None, "b": 1}})) == 1
    assert found(cast.member, {"a": 1, "entity": "Note"}) == []
    assert found(cast.member, {"a": 1, "a.b": 1}) == []


def test_the_same_id_replaces_and_keeps_its_place_among_the_pages(cast):
    first = write(cast.operator, {"id": 1, "old": True})
    write(cast.operator, {"id": "1"})
    write(cast.operator, {"id": 1}, "other")
    page = cast.member.api.data("cortex/query", selector={"entity": "note"}, limit=1)

    assert write(cast.operator, {"id": 1.0, "new": True})["id"] == first["id"]
    assert found(cast.member, {"entity": "note"}, cursor=page["next_cursor"]) == [{"id": "1"}]
    assert found(cast.member, {"old": True}) == []
    assert found(cast.member, {"new": True, "id": 1}) == [{"id": 1, "new": True}]
    assert (
        call(cast.member, "query_cortex", selector={"id": "1"})["items"][0]["data"] == '{"id":"1"}'
    )


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL scans a table this small.")
def test_a_selector_with_fields_starts_from_their_index(cast):
    plan = matching(cast.realm, Selector("note", {"id": 1, "team": "web"})).explain()
    assert "SCAN" not in plan
    assert "realm_id=?" not in plan


def test_a_late_repeat_undoes_neither_a_newer_write_nor_a_deletion(cast, run):
    old = run.body(entity="note", data={"id": 1, "v": 1}, phase="build")
    stored = run.daemon.api.data("cortex/write", **old)
    assert (stored["run_id"], stored["phase"]) == (run.id, "build")

    write(cast.operator, {"id": 1, "v": 2})
    run.daemon.api.data("cortex/write", **old)
    assert found(run.daemon, {}) == [{"id": 1, "v": 2}]

    cast.operator.api.data("cortex/delete", id=stored["id"])
    run.complete()
    assert run.daemon.api.data("cortex/write", **old)["id"] == stored["id"]
    assert found(run.daemon, {}) == []
    events = AuditEvent.objects.filter(action__startswith="cortex.").order_by("created_at")
    assert [str(sentence_of(event)) for event in events] == [
        f"operator {verb} the Cortex entity note 1 in the realm default."
        for verb in ("wrote", "deleted")
    ]


def test_a_write_is_redacted_and_outlives_its_run(cast, run):
    cast.admin.api.data("secrets/set", name="KEY", value=SECRET)
    run.report("cortex/write", entity=SECRET, data={SECRET: [f"is {SECRET}"]}, phase=SECRET)
    write(cast.operator, {"id": SECRET})
    name = Run.objects.get().name
    Run.objects.all().delete()

    items = cast.member.api.data("cortex/query")["items"]
    assert [(each["written_by"], each["run_id"]) for each in items] == [
        (name, None),
        ("operator", None),
    ]
    assert SECRET not in f"{items}{list(AuditEvent.objects.values())}"


def test_who_may_read_and_write(cast, run, pair):
    note = {"entity": "note", "data": {"id": 1}}
    prod = cast.owner.api.data("realms/create", slug="prod", name="Prod", is_restricted=True)
    there = {"realm_id": prod["realm"]["id"]}
    entity = write(cast.admin, {"id": 1}, **there)

    cast.member.api.error("cortex/write", 403, **note)
    cast.operator.api.error("cortex/write", 403, **note, **there)
    cast.operator.api.error("cortex/delete", 403, id=entity["id"])
    cast.operator.api.error("cortex/write", 422, **note, run_id=run.id)
    for route in ("cortex/write", "cortex/query"):
        Api().error(route, 401, **note, **there)
        cast.outsider.api.error(route, 404, **note, **there)
        run.daemon.api.error(route, 404, **note, **there)
    assert found(cast.member, {"id": 1}, **there) == [{"id": 1}]
    assert found(FakeDaemon(cast.admin, Realm(id=there["realm_id"])), {}) == [{"id": 1}]

    pair().api.error("cortex/write", 403, **note, run_id=run.id)
    run.refused("cortex/write", 403, **note, lease_id=uuid.uuid4())
    run.complete()
    run.refused("cortex/write", 403, **note)
    assert found(run.daemon, {"id": 1}) == []


def test_each_limit_is_named(cast, monkeypatch):
    def refusal(route, status=422, **body):
        return cast.operator.api.error(f"cortex/{route}", status, **body)["message"]

    for data, words in [
        ([], "JSON object"),
        ({"a": "x" * 70_000}, "64 KB"),
        (dict.fromkeys(map(str, range(201))), "200 fields"),
        ({"a": json.loads("[" * 40 + "]" * 40)}, "32 levels"),
        ({"a": 2**63}, "64 bits"),
    ]:
        assert words in refusal("write", entity="note", data=data)
    assert "one line" in refusal("write", entity="a\0", data={})
    assert "one line" in refusal("query", selector={"entity": 1})
    assert "20 fields" in refusal("query", selector=dict.fromkeys(map(str, range(21))))

    monkeypatch.setattr("runs.cortex.actions.MAX_ENTITIES", 1)
    for version in (1, 2):
        write(cast.operator, {"id": 1, "v": version})
    assert "at most 1 entities" in refusal("write", 409, entity="note", data={"id": 2})


def test_the_page_searches_and_shows_who_wrote(cast, run, same_queries):
    def page(person=cast.member, **query):
        return person.browser.get("/orgs/acme/cortex/", query).text

    assert "cliq cortex write" in page()
    run.report("cortex/write", entity="rule", data={"id": "tabs", "text": "<b>École</b>"})
    write(cast.operator, {"id": "spaces"})

    for query in ({"q": "éCOLE"}, {"q": '{"id": "tabs"}'}, {"entity": "rule"}, {"run": run.id}):
        shown = page(**query)
        assert f"/runs/{run.id}/" in shown
        assert "spaces" not in shown
        assert "<b>École" not in shown
    assert "A selector is JSON" in page(q="{oops")
    assert "/delete/" not in page()
    assert "/delete/" in page(cast.operator)
    same_queries(
        lambda: cast.member.browser.get("/orgs/acme/cortex/"),
        lambda: run.report("cortex/write", entity="more", data={}),
    )
