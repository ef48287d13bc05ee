"""The `hubspot` agent, against a stand-in that is held to HubSpot's own client."""

import re
from urllib.parse import unquote

import hubspot_sdk
import pytest
from hubspot_sdk.types.crm import CrmFilterParam
from pydantic import TypeAdapter

from tests.support.connected import connected
from tests.support.replay import replayed
from tests.support.stand_in import Reply

TOKEN = "pat-right-token"
TIME = "2026-12-01T09:00:00Z"
BATCH = {"status": "COMPLETE", "startedAt": TIME, "completedAt": TIME}
ACCOUNT = {
    "portalId": 4242,
    "accountType": "STANDARD",
    "uiDomain": "app.hubspot.com",
    "timeZone": "UTC",
    "utcOffset": "+00:00",
    "utcOffsetMilliseconds": 0,
    "companyCurrency": "EUR",
    "additionalCurrencies": [],
    "dataHostingLocation": "eu1",
}


def route_of(request):
    return (request.method, *map(unquote, request.path.split("/")[4:]))


def in_snake_case(value):
    if isinstance(value, list):
        return [in_snake_case(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {re.sub("(?=[A-Z])", "_", key).lower(): in_snake_case(v) for key, v in value.items()}


def hold(request, reply):
    given = in_snake_case(request.query | (request.json if request.body else {}))

    def call(http):
        api = hubspot_sdk.HubSpot(
            access_token=TOKEN, http_client=http, _strict_response_validation=True
        )
        if request.path.startswith("/account-info"):
            api.account.get()
        else:
            call_crm(api.crm, route_of(request), given)

    if reply.status < 400:
        replayed(request, reply, call)


def call_crm(crm, route, given):
    objects = crm.objects.generic_objects
    match route:
        case "POST", kind:
            objects.create(kind, **given)
        case "POST", kind, "search":
            for test in (test for group in given["filter_groups"] for test in group["filters"]):
                assert TypeAdapter(CrmFilterParam).validate_python(test) == test
            objects.search(kind, **given)
        case "POST", kind, "batch", "read":
            objects.batch.get(kind, **given)
        case "GET", kind, ref:
            objects.get(ref, object_type=kind, **given)
        case "PATCH", kind, ref:
            objects.update(ref, object_type=kind, **given)
        case "GET", kind, ref, "associations", to:
            crm.associations.list(to, object_type=kind, object_id=ref, **given)
        case "PUT", kind, ref, "associations", "default", to, other:
            names = {"from_object_type": kind, "from_object_id": ref, "to_object_type": to}
            crm.associations.create(other, **names)


class HubSpot:
    def __init__(self):
        self.records, self.links, self.refuses_links = {}, [], False
        self.add("contacts", email="grace@example.com", firstname="Grace")

    def add(self, kind, **properties):
        ref = str(len(self.records) + 1)
        record = {"id": ref, "archived": False, "createdAt": TIME, "updatedAt": TIME}
        self.records[kind, ref] = record | {"properties": properties | {"hs_object_id": ref}}
        return self.records[kind, ref]

    def all(self, kind):
        return [record for (its, _), record in self.records.items() if its == kind]

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply(401, {"message": "Authentication credentials not found."})
        match route_of(request):
            case ("GET",):
                return ACCOUNT
            case "POST", kind:
                return Reply(201, self.add(kind, **request.json["properties"]))
            case "POST", kind, "search":
                found = self.all(kind)
                return page_of(found, request.json["after"]) | {"total": len(found)}
            case "POST", kind, "batch", "read":
                found = [self.records[kind, each["id"]] for each in request.json["inputs"]]
                return BATCH | {"results": found[::-1]}
            case "GET", _, ref, "associations", to:
                ids = [other for one, its, other in self.links if (one, its) == (ref, to)]
                links = [{"toObjectId": each, "associationTypes": []} for each in ids]
                return page_of(links, request.query.get("after", "0"))
            case "PUT", kind, ref, "associations", "default", _, other:
                return self._link(other, kind, ref)
            case _, kind, ref:
                return self._of_record(request, kind, ref)

    def _link(self, *link):
        if self.refuses_links:
            errors = [{"context": {"requiredGranularScopes": ["crm.objects.contacts.write"]}}]
            return Reply(403, {"message": "This app lacks scopes.", "errors": errors})
        self.links.append(link)
        return BATCH | {"results": []}

    def _of_record(self, request, kind, ref):
        name = request.query.get("idProperty", "hs_object_id")
        for record in self.all(kind):
            if record["properties"].get(name) == ref:
                record["properties"] |= request.json["properties"] if request.body else {}
                return record
        return Reply(404, {"message": "resource not found"})


def page_of(items, after):
    end = int(after) + 2
    paging = {"paging": {"next": {"after": str(end)}}} if items[end:] else {}
    return {"results": items[int(after) : end], **paging}


@pytest.fixture
def crm(bench):
    with connected(bench, "hubspot", HubSpot(), hold, {"access_token": TOKEN}) as crm:
        yield crm


def test_a_record_is_read_by_its_id_or_its_email(crm):
    by_email = {"object": "contacts", "ref": "grace@example.com", "properties": ["email", "phone"]}
    result = crm.read("get_record", a={"object": "contacts", "ref": 1}, b=by_email)
    assert result.data["a"] == result.data["b"]
    assert result.data["a"]["properties"] == {"email": "grace@example.com", "firstname": "Grace"}
    assert result.text.endswith("- email: grace@example.com\n- firstname: Grace")
    assert crm.server.requests[1].query["properties"] == "email,phone"


def test_a_search_sends_its_filters_and_reads_every_page(crm):
    for number in range(5):
        crm.service.add("deals", dealname=f"Deal {number}")
    filters = {"hs_is_closed": False, "pipeline": ["a", 2], "amount": {"gte": 5, "exists": True}}
    result = crm.read("search", deals={"object": "deals", "ref": "Deal", "filters": filters})
    assert [each["id"] for each in result.data["deals"]] == list("23456")
    assert result.text.startswith("| id | dealname |\n| --- | --- |\n| 2 | Deal 0 |")
    assert crm.server.requests[0].json["filterGroups"][0]["filters"] == [
        {"propertyName": "hs_is_closed", "operator": "EQ", "value": "false"},
        {"propertyName": "pipeline", "operator": "IN", "values": ["a", "2"]},
        {"propertyName": "amount", "operator": "GTE", "value": "5"},
        {"propertyName": "amount", "operator": "HAS_PROPERTY"},
    ]
    assert "no `ref`" in crm.read("search", all={"object": "deals", "ref": ""}).message
    unsure = {"object": "deals", "filters": {"amount": {"exists": "yes"}}}
    assert "`exists` must be true or false" in crm.read("search", deals=unsure).message


def test_associated_records_and_notes_are_read_to_their_end(crm):
    for day in "123":
        note = {"hs_note_body": f"<p>Call <b>{day}</b></p>", "hs_timestamp": f"2026-12-0{day}"}
        crm.service.links.append(("1", "notes", crm.service.add("notes", **note)["id"]))
    crm.service.links.append(("1", "deals", crm.service.add("deals", dealname="Big")["id"]))
    grace = {"object": "contacts", "ref": "grace@example.com"}
    notes = crm.read("get_notes", notes=grace).data["notes"]
    assert [each["body"] for each in notes] == ["Call **1**", "Call **2**", "Call **3**"]
    (deal,) = crm.read("get_associated", deals=grace | {"to": "deals"}).data["deals"]
    assert deal["properties"] == {"dealname": "Big"}


def test_a_record_is_created_and_updated_from_plain_values(crm):
    values = {"dealname": "Big", "amount": 1500, "tags": ["a", "b"]}
    made = crm.write("create_record", deal={"object": "deals", "properties": values}).data["deal"]
    assert made["properties"] == {"dealname": "Big", "amount": "1500", "tags": "a;b"}
    deal = {"object": "deals", "ref": made["id"]}
    failure = crm.write(
        "update_record", a=deal | {"text": '{"amount": null}'}, b=deal | {"text": "[]"}
    )
    assert crm.service.all("deals")[0]["properties"]["amount"] == ""
    assert failure.message == "`b` failed. The text must be a JSON object."
    assert "line 2 column" in crm.write("update_record", c=deal | {"text": '{\n"a" 1}'}).message


def test_a_note_that_could_not_be_attached_is_not_made_again(crm):
    entry = {"object": "contacts", "ref": "grace@example.com", "text": "**Called** <b>"}
    crm.service.refuses_links = True
    failure = crm.write("add_note", note=entry)
    assert "It needs the scope `crm.objects.contacts.write`" in failure.message
    crm.service.refuses_links = False
    assert crm.write("add_note", note=entry).data["note"] == {"id": "2", "record_id": "1"}
    (note,) = crm.service.all("notes")
    assert note["properties"]["hs_note_body"] == "<p><strong>Called</strong> &lt;b&gt;</p>"
    assert crm.service.links == [("1", "notes", "2")]


def test_a_test_names_the_account_or_the_setting(crm):
    assert crm.run(is_test=True).text == "Signed in to the HubSpot account 4242."
    crm.settings["access_token"] = "pat-wrong-token"
    failure = crm.run(is_test=True)
    assert failure.code == "credentials_refused"
    assert failure.message.endswith("not found. Check the setting `access_token`.")


def test_an_action_that_the_first_manifest_let_through_fails_and_lists_the_real_ones(crm):
    failure = crm.run(fields={"action": "sync_everything"})
    assert failure.code == "bad_input"
    assert "`get_record`" in failure.message
