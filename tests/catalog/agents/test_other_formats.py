import json

import pytest

from cliq.core.documents import to_yaml
from cliq.core.spec import AgentSpec
from hub.audit.models import AuditEvent
from tests.support.formats import CENDRIIX, blueprint, case, clear_ideas
from tests.support.manifests import manifest, register
from tools.demo import other_formats

AGENTS = {
    "clio": {"files": blueprint("guest", mcp_servers={"wiki": "wiki ${WIKI_TOKEN}"})},
    "clearideas": clear_ideas({"prompt": "<script>Ask</script>"}, id="guest"),
    "cendriix": {**CENDRIIX, "id": "guest"},
}
REGISTER = "/orgs/acme/agents/-/register/"


def test_a_cendriix_agent_gets_a_version_for_each_change(cast):
    def post(**fields):
        reply = cast.operator.api.post("agents", **{**CENDRIIX, **fields})
        return reply.status_code, reply.json().get("data", {}).get("version")

    assert post() == (201, "1.0.0")
    assert post(unknown="ignored") == (200, "1.0.0")
    assert post(runtime="typescript") == (201, "1.0.1")
    assert post(version="3.0.0") == (201, "3.0.0")
    assert post() == (200, "3.0.0")
    assert post(version="3.0.0", entry="other.py") == (409, None)
    assert AuditEvent.objects.filter(action="agent.register").count() == 3
    assert cast.member.api.data("agents/get_details", name="sorter")["manifest"] == CENDRIIX


def test_a_faulty_cendriix_agent_gets_all_its_problems(cast):
    error = cast.operator.api.error("agents", 422, id="a b", runtime="go", entry=["x"])

    paths = {problem["path"] for problem in error["details"]["problems"]}
    assert (error["code"], paths) == ("invalid_manifest", set(CENDRIIX))


def test_someone_in_several_orgs_can_name_one_in_the_query(cast):
    cast.operator.join(cast.other_org, "operator")

    cast.operator.api.error("agents", 422, **CENDRIIX)
    cast.operator.api.data(f"agents?org_id={cast.other_org.id}", **CENDRIIX)

    assert cast.outsider.api.data("agents/get_details", name="sorter")["format"] == "cendriix"


def test_a_clear_ideas_agent_is_named_and_numbered_by_the_hub(cast):
    text, options = case("target.agent.yaml"), {"format": "clearideas"}

    assert cast.member.api.data("agents/validate", manifest=text, **options)["valid"]
    assert (
        "name"
        in cast.operator.api.error("agents/register", 422, manifest=text, **options)["message"]
    )
    first = register(cast.operator, text, file="a/tea.agent.yaml", version="2.1.0", **options)
    second = register(cast.operator, text.replace("hello", "more"), name="tea", **options)

    assert (first["name"], second["version"]) == ("tea", "2.1.1")
    changes = cast.member.api.data(
        "agents/diff", name="tea", from_version="2.1.0", to_version="2.1.1"
    )
    assert [change["path"] for change in changes["changes"]] == ["steps.greet.prompt"]
    assert len(cast.member.api.data("agents/get", query="greet", format="clearideas")) == 2


def test_a_config_and_a_run_manifest_are_checked_but_are_no_agents(cast):
    body = {"format": "clearideas", "name": "x", "manifest": case("cfg-elevates-mode.agent.yaml")}
    companions = {
        "config": case("host.config.yaml"),
        "run_manifest": case("concurrency-64.run.yaml"),
    }

    problems = cast.operator.api.error("agents/register", 422, **body, **companions)["details"][
        "problems"
    ]

    errors = [(each.get("file"), each["code"]) for each in problems if each["severity"] == "error"]
    assert errors == [(None, "mode_raised"), ("run_manifest", "undeclared_override")]
    body["manifest"] = companions["config"]
    assert cast.member.api.data("agents/validate", **body)["valid"]
    assert "runtime config" in cast.operator.api.error("agents/register", 422, **body)["message"]


def test_the_api_says_when_a_manifest_looks_like_another_format(cast):
    verdict = cast.member.api.data("agents/validate", manifest=AGENTS["clearideas"])

    assert not verdict["valid"]
    assert verdict["problems"][0]["hint"] == "Set the format to `clearideas`."


def test_an_agent_changes_its_format_only_with_force(cast):
    register(cast.operator, manifest("sorter"))

    assert "is a Cliq agent" in cast.operator.api.error("agents", 409, **CENDRIIX)["message"]
    assert cast.operator.api.data("agents", **CENDRIIX, force=True)["version"] == "1.0.1"


def test_a_blueprints_variables_are_write_only_settings(cast):
    register(cast.operator, AGENTS["clio"], format="clio")
    assert cast.member.api.data("agents/get_settings", name="guest")["missing_required"] == [
        *("provider", "model", "api_key", "WIKI_TOKEN")
    ]

    cast.admin.api.data(
        "agents/update_settings", name="guest", settings={"values": {"WIKI_TOKEN": "s3cret"}}
    )

    values = cast.member.api.data("agents/get_settings", name="guest")["values"]
    assert values["WIKI_TOKEN"] == "••••"


@pytest.mark.parametrize("format", AGENTS)
def test_an_agent_of_a_format_without_a_runner_is_shown_but_is_no_phase(cast, format, monkeypatch):
    monkeypatch.setattr(AgentSpec, "is_runnable", property(lambda spec: not spec.product))
    register(cast.operator, AGENTS[format], format=format)
    team = to_yaml({"phases": [{"name": "work", "agent": "guest@1.0.0"}]})

    [problem] = cast.member.api.data("teams/validate", files={"team.yml": team})["problems"]

    assert (problem["severity"], problem["code"], problem["line"]) == (
        "error",
        "agent_not_runnable",
        3,
    )
    get, home = cast.member.browser.get, "/orgs/acme/agents/guest/"
    overview = get(home).text
    assert "cannot be a phase" in overview
    assert not any(text in overview for text in ("team.yml", f"{home}actions/", "<script>Ask"))
    assert {get(home + tab).status_code for tab in ("settings/", "versions/", "manifest/")} == {200}
    assert {get(home + tab).status_code for tab in ("actions/", "explorer/")} == {404}
    assert get("/v1/orgs/acme/agents/guest/openapi.json").status_code == 404
    phase = get("/v1/orgs/acme/team.schema.json").json()["definitions"]["phase"]
    assert "guest" not in phase["properties"]["agent"]["anyOf"][0]["enum"]
    assert home in get(f"/orgs/acme/agents/?format={format}").text


def test_the_deepest_loops_that_can_be_read_can_be_drawn(cast):
    step = {"id": "s", "type": "approval", "prompt": "Go?"}
    for _ in range(62):
        step = {"id": "s", "type": "loop", "loop": {}, "steps": [step]}
    register(cast.operator, clear_ideas(step, id="deep"), format="clearideas")

    assert cast.member.browser.get("/orgs/acme/agents/deep/").text.count('class="node"') == 63


def test_the_register_form_recognises_the_format(cast):
    post, nameless = cast.operator.browser.post, case("target.agent.yaml")

    assert post(REGISTER, {"manifest": json.dumps(CENDRIIX)}).url.endswith("/sorter/")
    assert "does not name the agent" in post(REGISTER, {"manifest": nameless}).text
    assert post(REGISTER, {"manifest": nameless, "name": "tea"}).url.endswith("/tea/")
    assert "is a folder" in post(REGISTER, {"manifest": blueprint()["AGENT.md"]}).text
    faulty = post(
        REGISTER, {"manifest": nameless, "config": case("literal-secret.config.yaml")}
    ).text
    assert "Runtime config line" in faulty


def test_the_demo_shows_an_agent_of_each_format(cast):
    other_formats.fill(cast.owner.api)

    own = [row for row in cast.member.api.data("agents/get") if not row["is_system"]]
    listed = cast.member.browser.get("/orgs/acme/agents/?origin=custom").text
    assert sorted(row["format"] for row in own) == sorted(AGENTS)
    assert all(f"/agents/{row['name']}/" in listed for row in own)
    assert [run["state"] for run in cast.member.api.data("runs/get")["items"]] == ["completed"]
