"""The Hub as an MCP server."""

import asyncio
import json

import httpx2
import jsonschema
import pytest
from django.test import Client as Browser
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from cliq.protocol.features import Feature
from hub.audit.models import AuditEvent
from runs.mcp_server.messages import TOOLS
from tests.support.cast import Api
from tests.support.dispatch import TWO_STEPS, FakeDaemon, enqueue, publish

MODERN = "2026-07-28"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def send(client, message, **headers):
    return client.post("/mcp", message, content_type="application/json", headers=headers)


def attempt(person, tool, arguments):
    message = {**PING, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return send(person.api.client, message).json()["result"]


def call(person, tool, /, **arguments):
    result = attempt(person, tool, arguments)
    assert not result.get("isError"), result
    jsonschema.validate(arguments, TOOLS[tool].description["inputSchema"])
    jsonschema.validate(result["structuredContent"], TOOLS[tool].description["outputSchema"])
    assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
    return result["structuredContent"]


def refusal(person, tool, /, **arguments):
    result = attempt(person, tool, arguments)
    assert result["isError"]
    return json.loads(result["content"][0]["text"])


def test_the_official_client_works_in_both_eras_of_the_protocol(live_server, cast):
    publish(cast.operator)
    FakeDaemon(cast.admin, cast.realm)
    headers = {"Authorization": f"Bearer {cast.operator.token}"}

    async def use(mode):
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            transport = streamable_http_client(f"{live_server.url}/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                tools = (await client.list_tools()).tools
                started = await client.call_tool("start_run", {"team": "ship", "tx_id": "once"})
                run_id = started.structured_content["run_id"]
                run = await client.call_tool("get_run", {"run_id": run_id})
                assert [t.name for t in tools if not t.annotations.read_only_hint] == ["start_run"]
                assert run.structured_content["state"] == "queued"
                assert (await client.call_tool("get_agent", {"name": "nobody"})).is_error
                return client.protocol_version, run_id

    (new, run_id), (old, same_run_id) = asyncio.run(use("auto")), asyncio.run(use("legacy"))

    assert (new, old, run_id) == (MODERN, "2025-11-25", same_run_id)


def test_only_the_token_of_a_person_or_a_service_gets_in(cast, settings):
    service = cast.admin.api.data("auth/generate_token", type="service", name="ci", role="member")
    daemon, member = FakeDaemon(cast.admin, cast.realm), cast.member.api.client

    for stranger in (Browser(), cast.owner.browser, Api("cliq_tok_unknown").client):
        reply = send(stranger, PING)
        assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
    assert send(daemon.api.client, PING).status_code == 403
    assert send(Api(service["token"]).client, PING).json()["result"] == {}
    assert send(member, PING, Origin="http://testserver").status_code == 200
    assert send(member, PING, Origin="https://elsewhere.example").status_code == 403
    assert [member.get("/mcp").status_code, member.delete("/mcp").status_code] == [405, 405]
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert send(member, PING).json()["error"]["code"] == "too_large"


def modern(method, version=MODERN, **params):
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": method}
    return {**PING, "method": method, "params": {"_meta": meta, **params}}, headers


def test_a_bad_message_gets_the_error_that_the_protocol_names(cast):
    for message, headers, expected in [
        ("{", {}, (400, -32700)),
        ('{"jsonrpc": "2.0", "id": "\\ud800", "method": "ping"}', {}, (400, -32700)),
        ([PING], {}, (400, -32600)),
        ({**PING, "id": None}, {}, (400, -32600)),
        ({**PING, "method": "prompts/list"}, {}, (200, -32601)),
        ({**PING, "method": "tools/call", "params": {"name": []}}, {}, (200, -32602)),
        ({**PING, "method": "tools/call", "params": {"name": "nothing"}}, {}, (200, -32602)),
        (PING, {"MCP-Protocol-Version": "1999-01-01"}, (400, -32022)),
        ({**PING, "method": "tools/list"}, modern("tools/list")[1], (400, -32602)),
        (modern("tools/list")[0], {}, (400, -32020)),
        (*modern("tools/call", name="start_run"), (400, -32020)),
        (*modern("tools/list", "2099-01-01"), (400, -32022)),
        (*modern("ping"), (404, -32601)),
    ]:
        reply = send(cast.member.api.client, message, **headers)
        assert (reply.status_code, reply.json()["error"]["code"]) == expected, message
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    reply = send(cast.member.api.client, notice)
    assert (reply.status_code, reply.content) == (202, b"")


@pytest.mark.parametrize(("asked", "agreed"), [("2025-03-26",) * 2, ("2030-01-01", "2025-11-25")])
def test_the_handshake_agrees_on_a_version_and_makes_no_session(cast, asked, agreed):
    hello = {
        "protocolVersion": asked,
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }

    reply = send(cast.member.api.client, {**PING, "method": "initialize", "params": hello})

    assert reply.json()["result"]["protocolVersion"] == agreed
    assert "Mcp-Session-Id" not in reply


def test_a_member_finds_an_agent_and_writes_a_valid_team_from_its_example(cast):
    publish(cast.operator)
    member = cast.member

    page = call(member, "search_catalog", limit=2)
    rest = call(member, "search_catalog", kind="agents", cursor=page["next_agents_cursor"])
    agent = call(member, "get_agent", name="jira", action="get_issue")
    text = "name: mine\nversion: 1.0.0\nphases:\n" + agent["example_phase"]
    misspelt = text.replace("action: get_issue", "action: get_isue")
    wrong = call(member, "validate_team", files={"team.yml": misspelt})

    assert page["agents"][-1]["name"] < rest["agents"][0]["name"]
    assert call(member, "search_catalog", query="ship")["teams"][0]["team"] == "@acme/ship"
    assert call(member, "get_team", team="@acme/ship")["team_yml"] == TWO_STEPS
    assert "get_issue" in agent["actions"]
    assert "agent: echo" in call(member, "get_agent", name="echo")["example_phase"]
    assert "example_phase" not in call(member, "get_agent", name="slack")  # it only sends notices
    assert call(member, "validate_team", files={"team.yml": text})["valid"]
    assert (wrong["valid"], wrong["problems"][0]["file"]) == (False, "team.yml")
    assert "get_issue" in wrong["problems"][0]["hint"]
    assert refusal(member, "get_agent", nme="jira")["problems"][1]["path"] == "nme"
    assert refusal(member, "get_agent", name="a\0b")["code"] == "invalid_params"


def test_a_run_is_checked_started_and_read_with_the_rights_of_the_token(cast):
    publish(cast.operator)
    verdict = call(cast.member, "check_run", team="ship")
    refused = refusal(cast.operator, "start_run", team="ship")
    assert not verdict["dispatchable"]
    assert (refused["code"], refused["problems"]) == ("dispatch_refused", verdict["problems"])

    daemon = FakeDaemon(cast.admin, cast.realm)
    assert refusal(cast.member, "start_run", team="ship")["code"] == "forbidden"
    assert refusal(cast.operator, "start_run", team="ship", realm="moon")["code"] == "not_found"
    recorded = AuditEvent.objects.count()
    run_id = call(cast.operator, "start_run", team="ship", realm="default")["run_id"]
    assert AuditEvent.objects.count() == recorded + 1

    held = daemon.start()
    held.status("build", "failed", error="No room")
    held.complete("failed", error="`build` failed.")
    run = call(cast.member, "get_run", run_id=run_id)
    assert (run["state"], run["has_ended"], run["started_by"]) == ("failed", True, "operator")
    assert run["phases"][0]["error"] == "No room"
    assert call(cast.member, "list_runs", state="failed")["items"][0]["run_id"] == run_id
    for tool in ("get_run", "get_run_steps", "get_run_logs"):
        assert refusal(cast.outsider, tool, run_id=run_id)["code"] == "not_found"
    assert refusal(cast.outsider, "search_catalog", org="acme")["code"] == "not_found"


def test_a_runs_steps_are_listed_and_each_has_its_transcript(cast, run):
    failed = {"attempt": 1, "id": "ask", "status": "failed", "error": "No idea"}
    run.event("phase.step", failed, phase="build")
    run.log("Outside\n")
    run.report("runs/append_logs", phase="build", step="ask", chunk="Inside\n")

    [step] = call(cast.member, "get_run_steps", run_id=run.id)["items"]
    assert failed.items() <= step.items()
    [line] = call(cast.member, "get_run_logs", run_id=run.id, step="ask")["lines"]
    assert line["message"] == "Inside"


def test_a_long_log_comes_in_bounded_parts(cast):
    publish(cast.operator)
    daemon, run_id = FakeDaemon(cast.admin, cast.realm), enqueue(cast.operator)
    daemon.start().log("".join(f"{number} {'x ' * 2500}\n" for number in range(30)))

    def read(**arguments):
        log = call(cast.member, "get_run_logs", run_id=run_id, **arguments)
        assert len(json.dumps(log)) < 45_000
        return [int(line["message"].split()[0]) for line in log["lines"]], log

    numbers, log = read()
    assert (numbers, log["left_out"]) == (list(range(9)), 21)
    assert read(after_id=log["lines"][-1]["id"], limit=2)[0] == [9, 10]
    assert read(tail=True, limit=20)[0] == list(range(21, 30))


def test_someone_in_two_orgs_is_told_how_to_say_which(cast):
    publish(cast.operator)
    FakeDaemon(cast.admin, cast.realm)
    person = cast.operator.join(cast.other_org, "member")

    assert "`org` to one of these: acme, globex" in refusal(person, "search_catalog")["message"]
    assert call(person, "list_orgs")["orgs"] == [
        {"slug": "acme", "role": "operator", "realms": ["default"]},
        {"slug": "globex", "role": "member", "realms": ["default"]},
    ]
    assert call(person, "search_catalog", org="globex", query="ship")["teams"] == []
    run_id = call(person, "start_run", team="@acme/ship", realm="default")["run_id"]
    assert call(person, "get_run", run_id=run_id)["team_label"] == "@acme/ship"


def test_a_run_is_started_with_a_budget(cast, daemon, pair):
    pair(features=list(Feature))
    budget = {"max_total_tokens": 9, "max_cost_usd": 0.5}
    run_id = call(cast.operator, "start_run", team="ship", budget=budget)["run_id"]
    assert cast.member.api.data("runs/get_by_id", run_id=run_id)["budget"] == budget
