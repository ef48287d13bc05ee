import json
from functools import partial

import pytest

from catalog.agents.models import Agent, AgentVersion
from hub.audit.models import AuditEvent
from tests.support.cast import Api
from tests.support.manifests import cases, manifest, register
from tests.support.servers import at_once


def latest(person, name="tally"):
    return person.api.data("agents/get_details", name=name)["version"]


def test_every_case_gets_its_verdict(cast):
    for case in cases("manifests.jsonl"):
        verdict = cast.member.api.data("agents/validate", manifest=case["text"])

        errors = sorted(p["path"] for p in verdict["problems"] if p["severity"] == "error")
        assert verdict["valid"] == case["valid"], case["name"]
        assert case["paths"] is None or errors == sorted(case["paths"]), case["name"]
        assert not case.get("warns") or len(errors) < len(verdict["problems"]), case["name"]
        assert all(p["line"] and p["column"] and p["hint"] for p in verdict["problems"])
    assert not cast.org.agents.exists()


def test_a_new_version_is_stored_whole_and_in_order(cast):
    sent = manifest(zebra={"b": 1, "a": [1.5, "é"]}, apple=None)

    reply = cast.operator.api.post("agents/register", manifest=sent)

    agent = reply.json()["data"]
    assert reply.status_code == 201
    assert json.dumps(agent["manifest"]) == json.dumps(sent)
    assert (agent["is_system"], agent["format"], agent["problems"]) == (False, "cliq", [])
    event = AuditEvent.objects.get(action="agent.register")
    assert (event.actor, event.target, event.org) == ("operator", "tally@1.0.0", cast.org)


def test_yaml_keeps_what_was_typed(cast):
    text = "name: no\nversion: 1.10\ndescription: 2026-01-01\nentry: x\nagent_type: exec\n"

    agent = register(cast.operator, text)

    assert (agent["name"], agent["manifest"]["version"]) == ("no", "1.10")
    assert [problem["code"] for problem in agent["problems"]] == ["version_not_semver"]


def test_fields_of_the_request_fill_in_and_override(cast):
    agent = register(cast.operator, manifest(name=None), name="counter", version="2.0.0")

    assert (agent["name"], agent["manifest"]["version"]) == ("counter", "2.0.0")


def test_all_problems_come_in_one_refusal(cast):
    text = json.dumps(manifest(entry="", agent_type="conector"), indent=2)

    error = cast.operator.api.error("agents/register", 422, manifest=text)

    assert error["code"] == "invalid_manifest"
    places = [(p["path"], p["line"], p["column"]) for p in error["details"]["problems"]]
    assert places == [("entry", 5, 12), ("agent_type", 6, 17)]
    assert "entry" in error["message"]
    assert "conector" in error["message"]


def test_the_same_manifest_again_is_fine_but_another_needs_force(cast):
    send = partial(cast.operator.api.post, "agents/register")
    first = register(cast.operator, manifest(flag=1))
    reordered = json.dumps(manifest(flag=1), sort_keys=True, indent=4)

    assert send(manifest=reordered).status_code == 200
    assert send(manifest=manifest(flag=True)).status_code == 409
    forced = send(manifest=manifest(description="Changed"), force=True)

    assert (forced.status_code, forced.json()["data"]["id"]) == (200, first["id"])
    assert cast.member.api.data("agents/get", query="changed")[0]["id"] == first["id"]
    deeds = AuditEvent.objects.filter(action__startswith="agent").values_list("action", flat=True)
    assert sorted(deeds) == ["agent.overwrite", "agent.register"]


@pytest.mark.parametrize(
    "versions",
    [
        ["1.10.0", "1.9.0"],
        ["2.0.0-rc.10", "2.0.0-rc.2"],
        ["1.0.0", "2.0.0-rc.1", "nightly"],
        ["1.0.0-a", "1.0.0-B.1", "1.0.0-B", "1.0.0-9"],
    ],
)
def test_the_highest_version_is_the_latest_and_the_next_takes_over(cast, versions):
    for version in versions:
        register(cast.operator, manifest(version=version))

    for version in versions:
        assert latest(cast.member) == version
        assert cast.operator.api.data("agents/deregister", name="tally", version=version) is True
    assert not cast.org.agents.exists()


def test_names_that_differ_in_case_are_one_name(cast):
    register(cast.operator, manifest("Jira"))

    cast.operator.api.error("agents/register", 409, manifest=manifest("jira", "2.0.0"), force=True)

    assert [a["name"] for a in cast.member.api.data("agents/get", names=["JIRA"])] == ["Jira"]


@pytest.mark.parametrize(
    ("manifests", "statuses", "rows"),
    [
        ([manifest()] * 6, [200] * 5 + [201], 1),
        ([manifest("Tally"), manifest("tally", "2.0.0")], [201, 409], 1),
        ([manifest(version=f"1.{minor}.0") for minor in range(6)], [201] * 6, 6),
    ],
    ids=["the same", "two cases", "six versions"],
)
def test_registering_at_once_keeps_one_agent(transactional_db, cast, manifests, statuses, rows):
    token = cast.operator.token

    replies = at_once(*(partial(Api(token).post, "agents/register", manifest=m) for m in manifests))

    assert sorted(reply.status_code for reply in replies) == statuses
    versions = AgentVersion.objects.filter(agent__org=cast.org).order_by("-rank")
    assert versions.count() == rows
    assert Agent.objects.get(org=cast.org).latest == versions[0]


@pytest.mark.parametrize("character", ["\x00", "\ud800"])
@pytest.mark.parametrize("encode", [dict, json.dumps, partial(json.dumps, ensure_ascii=False)])
def test_an_unstorable_character_is_refused_at_its_place(cast, character, encode):
    sent = encode(manifest(extra={f"k{character}": f"v{character}"}))

    error = cast.operator.api.error("agents/register", 422, manifest=sent)

    assert {problem["code"] for problem in error["details"]["problems"]} == {"invalid_character"}
    assert cast.operator.api.data("agents/validate", manifest=sent)["valid"] is False


@pytest.mark.parametrize("encode", [dict, json.dumps])
def test_a_manifest_past_the_limit_is_too_large(cast, encode):
    error = cast.operator.api.error(
        "agents/register", 413, manifest=encode(manifest(x="x" * 2**20))
    )

    assert "1 MB" in error["message"]


@pytest.mark.parametrize(
    "text", ["# 5%\nname: x\na: !%c0%80 b", "# Tags\n\n%TAG ! tag:%c0%80\n---\na: b"]
)
def test_a_yaml_tag_that_is_not_utf_8_is_a_syntax_problem(cast, text):
    [problem] = cast.member.api.data("agents/validate", manifest=text)["problems"]

    assert (problem["code"], problem["line"]) == ("syntax", 3)


def test_a_pin_in_the_name_deregisters_nothing(cast):
    register(cast.operator, manifest())

    assert cast.operator.api.data("agents/deregister", name="tally@1.0.0") is False
    assert latest(cast.member) == "1.0.0"
