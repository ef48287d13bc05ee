"""What the Hub knows of a CLIO blueprint before it runs: obstacles, needs and outputs."""

import pytest

from cliq.core.formats import Submission
from cliq.core.formats import check as check_manifest
from cliq.protocol.features import Feature
from runs.connections.choosing import UntestableError, choose
from tests.runs.test_check import check, codes, one_phase
from tests.runs.test_runners import lacks, taken
from tests.support.clio import Experts, child, install
from tests.support.dispatch import publish
from tests.support.engine import sh, team
from tests.support.formats import blueprint
from tests.support.model_apis import KEY
from tests.support.run_pages import words


@pytest.fixture
def model():
    with Experts() as model:
        yield model


def spec_of(files):
    checked = check_manifest(Submission({"files": files}), "clio")
    assert checked.spec, checked.problems
    return checked.spec


REFINED = {"variant": "refine", "n": 2, "reward": {"instructions": "Short"}}
OFF_STEP = {"boss": {"workflow": {"steps": [{"child": "a"}]}}, "more": child("a", enabled=False)}
TWO_MAKERS = {"boss": {"provider": "openai"}, "more": child("a", provider="gemini")}


@pytest.mark.parametrize(
    ("parts", "code", "name"),
    [
        ({"boss": {"tools": ["view_pdf"]}}, "tool_unsupported", "view_pdf"),
        ({"boss": {"tools": ["mine"]}, "host_tools": ["mine"]}, "tool_unsupported", "mine"),
        ({"boss": {"enabled": False}}, "expert_disabled", "boss"),
        (OFF_STEP, "expert_disabled", "a"),
        ({"defaults": {"provider": "argonne"}}, "provider_unsupported", "argonne"),
        (TWO_MAKERS, "model_missing", "gemini"),
        ({"boss": {"module": REFINED}}, "module_unsupported", "refine"),
        ({"boss": {"body": "", "prompt_id": "clio.main"}}, "prompt_unsupported", "clio.main"),
        ({"mcp_servers": {"s": "serve 'open"}}, "server_unsupported", "s"),
        ({"mcp_servers": {"s": "serve ${api_key}"}}, "server_unsupported", "api_key"),
        (
            {"mcp_servers": {"s": {"url": "http://s", "auth": "oauth"}}},
            "server_unsupported",
            "auth",
        ),
    ],
)
def test_what_the_runner_lacks_is_named(parts, code, name):
    [obstacle] = spec_of(blueprint(**parts)).obstacles
    assert obstacle.code == code
    assert f"`{name}`" in obstacle.message


def test_a_signature_becomes_a_schema():
    outputs = {
        "note": "Any text",
        "state": {"type": 'optional[Literal["a b", c]]'},
        "box": {"fields": {"at": "list[float]", "ok": {"type": "bool", "default": False}}},
    }
    schema = spec_of(blueprint(boss={"signature": {"outputs": outputs}})).output.schema
    note, state, box = schema["properties"].values()
    assert (schema["required"], box["required"]) == (["note", "box"], ["at"])
    assert note == {"type": "string", "description": "Any text"}
    assert state == {"type": ["string", "null"], "enum": ["a b", "c", None]}
    assert box["properties"]["at"] == {"type": "array", "items": {"type": "number"}}


def test_dispatch_knows_the_settings_programs_prices_and_copy(cast, pair, rig):
    files = blueprint(
        more=child("a", provider="anthropic", model="house") | {"data.csv": "a\nb\n"},
        mcp_servers={"s": "no-such-server ${TOKEN}"},
    )
    api = cast.admin.api
    api.data("agents/register", format="clio", manifest=install(rig, files))
    publish(cast.operator, one_phase("crew", "role: Go"))
    daemon = pair(features=list(Feature))

    def missing():
        daemon.heartbeat(inventory=taken())
        found = check(cast.operator)
        problems = [*found["problems"], *found["daemons"][0]["problems"]]
        problems = [each for each in problems if each["code"] == "setting_missing"]
        return {each["message"].split("`")[1] for each in problems}

    def set_(**values):
        api.data("agents/update_settings", name="crew", settings={"values": values})

    assert missing() == {"provider", "model", "api_key", "TOKEN"}
    set_(provider="openai", model="gpt-6.2-sol", api_key=KEY, TOKEN=KEY)
    assert missing() == {"anthropic_api_key"}
    set_(anthropic_api_key=KEY)
    assert lacks(cast, daemon) == ["binary_missing"]
    problems = check(cast.operator, budget={"max_cost_usd": 1})["problems"]
    [unpriced] = (each for each in problems if each["code"] == "price_unknown")
    assert "`house`" in unpriced["message"]

    install(rig, files | {".DS_Store": "x", "experts/a.md~": "x"}, newline="\r\n")
    assert lacks(cast, daemon) == ["binary_missing"]
    install(rig, {"data.csv": "c\n"})
    assert "agent_copy_differs" in lacks(cast, daemon)
    assert "A phase's data answer string" in words(
        cast.member.browser.get("/orgs/acme/agents/crew/")
    )


def test_publishing_checks_what_is_read_of_the_roots_outputs(cast):
    signature = {"outputs": {"count": {"type": "int"}}}
    manifest = {"files": blueprint(boss={"signature": signature})}
    cast.operator.api.data("agents/register", format="clio", manifest=manifest)

    def faults(key, more=""):
        reader = sh("b", f"echo {{{{phases.a.data.{key}}}}}", "a")
        files = {"team.yml": team(f"name: a, agent: crew, role: Go{more}", reader)}
        return codes(cast.operator.api.data("teams/validate", files=files))

    assert (faults("count"), faults("cuont")) == ([], ["unknown_data"])
    assert faults("own", ", output: {type: object, properties: {own: {type: string}}}") == []


def test_the_hub_sees_a_daemons_copy_and_has_it_test_the_connection(cast, pair, rig, model):
    api = cast.admin.api
    api.data("agents/register", format="clio", manifest=install(rig, blueprint()))
    api.data("agents/update_settings", name="crew", settings={"values": model.settings})
    daemon = pair(features=list(Feature), inventory=taken())

    assert api.data("agents/get_status", names=["crew"])[0]["status"] == "not_tested"
    api.data("agents/test", name="crew")
    assert daemon.receive()["body"]["agent_settings"]["crew"]["api_key"] == KEY

    install(rig, blueprint(boss={"body": "Do another job."}))
    daemon.heartbeat(inventory=taken())
    with pytest.raises(UntestableError, match="Its copy of `crew` differs"):
        choose(cast.org.agents.get(name="crew").latest, cast.realm, None)
