import pytest
from django.test import Client
from openapi_spec_validator import validate

from tests.support.manifests import manifest, register, sample

ACTIONS = "orgs/acme/agents/tracker/actions"


def test_every_document_is_valid_and_its_examples_pass_at_its_own_routes(cast):
    odd = {name: {"direction": "source"} for name in ("a/b", "two words", "{x}", "é?#%")}
    register(cast.operator, sample("tracker"))
    register(cast.operator, manifest("odd", agent_type="connector", actions=odd))

    for agent in cast.member.api.data("agents/get"):
        document = cast.member.api.get(f"orgs/acme/agents/{agent['name']}/openapi.json").json()
        validate(document)
        for path, item in document["paths"].items():
            example = item["post"]["requestBody"]["content"]["application/json"]["example"]
            reply = cast.member.api.post(path.removeprefix("/v1/"), **example)
            assert reply.status_code == (422 if agent["agent_type"] == "notify" else 200), path


def test_a_valid_phase_comes_back_as_yaml(cast):
    register(cast.operator, sample("tracker"))

    checked = cast.member.api.data(f"{ACTIONS}/get_ticket", sources=[{"name": "t", "ref": "1.10"}])

    assert checked == {
        "phase_yaml": "- name: get_ticket\n  agent: tracker\n  action: get_ticket\n"
        '  sources:\n    - name: t\n      ref: "1.10"\n',
        "problems": [],
    }


def test_an_invalid_phase_gets_all_its_problems(cast):
    register(cast.operator, sample("tracker"))

    error = cast.member.api.error(f"{ACTIONS}/search", 422, sources=[{"limit": "9"}], depend_on=[])

    paths = {problem["path"] for problem in error["details"]["problems"]}
    assert paths == {"sources.0.name", "sources.0.query", "sources.0.limit", "depend_on"}


def test_an_older_version_has_its_own_document_and_checks(cast):
    register(cast.operator, sample("tracker"))
    register(cast.operator, sample("tracker", version="3.0.0", actions={}))

    old = cast.member.api.get("orgs/acme/agents/tracker/openapi.json", version="2.1.0").json()

    assert [tag["name"] for tag in old["tags"]] == ["source", "target", "phase"]
    cast.member.api.data(f"{ACTIONS}/close_milestone?version=2.1.0", milestone="Spring")
    cast.member.api.error(f"{ACTIONS}/close_milestone", 404, milestone="Spring")


@pytest.mark.parametrize("with_csrf_token", [True, False])
def test_a_browser_session_needs_its_csrf_token(cast, with_csrf_token):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(cast.member.user)
    token = browser.get("/orgs/acme/agents/echo/explorer/").context["csrf_token"]

    reply = browser.post(
        "/v1/orgs/acme/agents/echo/actions/phase",
        {},
        content_type="application/json",
        headers={"X-CSRFToken": str(token)} if with_csrf_token else {},
    )

    assert reply.status_code == (200 if with_csrf_token else 403)


@pytest.mark.parametrize(
    "route", [f"{ACTIONS}/search", "agents/get", "agents/validate", "agent-blueprints/validate"]
)
def test_an_empty_form_is_read_as_an_empty_object(cast, route):
    register(cast.operator, sample("tracker"))
    api, form = cast.member.api, "application/x-www-form-urlencoded"

    reply = api.client.generic("POST", f"/v1/{route}", CONTENT_TYPE=form)

    assert reply.json() == api.post(route).json()
