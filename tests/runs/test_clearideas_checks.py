"""A Clear Ideas agent and its config, from the register to the dispatch check."""

import json
import shutil

import pytest

from cliq.cli.agent.drafts import Options, find
from cliq.core.documents import to_yaml
from cliq.core.formats import check_manifest, load_spec
from cliq.protocol.features import Feature
from tests.runs.test_check import check, codes, one_phase
from tests.runs.test_runners import lacks
from tests.support.dispatch import publish
from tests.support.formats import CLEAR_IDEAS, case, clear_ideas
from tests.support.manifests import register
from tests.support.run_pages import words

AGENT, CONFIG = case("rich/agent.yaml"), case("rich/agent-runtime.config.yaml")
HOME = "/orgs/acme/agents/archivist/"
ASK = {"prompt": "Why?"}


def add(cast, manifest=AGENT, **fields):
    return register(cast.operator, manifest, format="clearideas", **fields)


def test_the_config_gives_settings_and_is_part_of_the_version_but_stays_unread(cast):
    versions = [add(cast, config=text)["version"] for text in (CONFIG, f"# Same.\n{CONFIG}")]
    versions += [add(cast, config=CONFIG.replace("literal-3", "literal-9"))["version"]]

    assert versions == ["1.0.0", "1.0.0", "1.0.1"]
    details = cast.member.api.data("agents/get_details", name="archivist")
    spec = load_spec(details["manifest"], "clearideas")
    assert spec.obstacles == ()
    assert {each.key: (each.required, each.secret) for each in spec.settings} == {
        **dict.fromkeys(["MODELS_KEY", "TEAM", "INDEX_TOKEN", "SIGNING"], (True, True)),
        **dict.fromkeys(["GROQ_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"], (True, True)),
        **dict.fromkeys(["MODELS_URL", "SHELF"], (True, False)),
        **dict.fromkeys(["POST_ID", "POST_SECRET"], (False, True)),
        "POST_URL": (False, False),
    }
    pages = [cast.member.browser.get(HOME + tab) for tab in ("", "manifest/", "versions/")]
    assert "literal-" not in json.dumps([details, *(page.text for page in pages)])
    assert all(text in words(pages[0]) for text in ("Workspaces books", "What to look up"))
    assert "files.config.checksum" in words(pages[2])
    again = check_manifest(details["manifest"], format="clearideas")
    assert "ignored_field" in [problem.code for problem in again.problems]
    assert "extensions" not in again.manifest


def test_the_register_page_keeps_the_config(cast):
    form = {"manifest": AGENT, "config": CONFIG}
    assert cast.operator.browser.post("/orgs/acme/agents/-/register/", form).url == HOME
    assert "MODELS_KEY" in cast.member.browser.get(f"{HOME}settings/").text


def test_a_key_is_asked_for_at_dispatch_and_can_be_set(cast):
    add(cast, clear_ideas(ASK, id="asker"))
    publish(cast.operator, one_phase("asker"))
    assert "OPENAI_API_KEY" in json.dumps(check(cast.operator)["problems"])

    values = {"values": {"OPENAI_API_KEY": "sk-123456"}}
    cast.admin.api.data("agents/update_settings", name="asker", settings=values)

    assert "OPENAI_API_KEY" not in json.dumps(check(cast.operator)["problems"])


def test_a_phases_variables_are_checked_at_publish(cast):
    add(cast, config=CONFIG)

    def faults(variables):
        files = {"team.yml": one_phase("archivist", variables and f"variables: {variables}")}
        return codes(cast.member.api.data("teams/validate", files=files))

    assert faults("{topic: 'On {{inputs.a}}', depth: '{{inputs.n}}', filter: [1]}") == []
    assert faults("") == faults("{depth: 1}") == ["missing_field"]
    assert faults("{topic: a, Depth: 1}") == ["unknown_field"]
    assert faults("{topic: [a], depth: deep, filter: 3}") == ["wrong_type"] * 3


def test_what_would_stop_a_run_is_accepted_and_then_refused_by_name(cast):
    steps = {**ASK, "when": "a ==", "model": {"ref": "gone"}}, {**ASK, "tools": ["a__b"]}
    agent = clear_ideas(*steps, id="asker", limits={"maxSteps": 1})
    agent["connections"] = [{"ref": "wiki", "tools": [""]}]
    del agent["model"]
    reasons = {"invalid_condition", "unknown_model", "missing_model", "unavailable_tool"}
    reasons |= {"over_limit", "unknown_connection", "runtime_refuses", "extra_document"}

    assert set(codes(add(cast, f"{to_yaml(agent)}---\n"), "warning")) >= reasons
    assert set(codes(publish(cast.operator, one_phase("asker")), "warning")) >= reasons
    assert set(codes(check(cast.operator))) >= reasons


@pytest.mark.parametrize(
    ("before", "after", "obstacles"),
    [
        ("", "", []),
        ("{env: MODELS_KEY}", "sk-literal-7", ["config_invalid"]),
        ("scopes: [send]", "scopes: [' ']", ["config_invalid"]),
        ("9000}\n", "9000}\n---\n", ["extra_document"]),
        ("  brief:", "  short:", ["unknown_model"]),
        ("{env: MODELS_URL}", "https://me:literal-7@a.test", ["invalid_url"] * 2),
        ("https://index.example", "index.example", ["invalid_url"]),
        ("modes: [read_write]", "modes: [read]", ["unavailable_tool"]),
        ("SIGNING", "S" * 300, ["too_long"]),
    ],
)
def test_the_config_beside_it_is_sent_and_its_faults_only_stop_runs(
    cast, tmp_path, before, after, obstacles
):
    folder = shutil.copytree(CLEAR_IDEAS / "rich", tmp_path / "rich")
    (folder / "agent-runtime.config.yaml").write_text(CONFIG.replace(before, after))

    [draft] = find(str(folder / "agent.yaml"), Options(None, None, None, {}), skip_invalid=True)
    reply = cast.operator.api.data("agents/register", **draft.body)

    stored = cast.org.agents.get(name="archivist").latest
    assert [each.code for each in stored.spec.obstacles] == obstacles
    assert bool(reply["problems"]) == bool(obstacles)
    assert stored.spec.checksum == draft.checked.spec.checksum
    assert "literal-" not in stored.manifest_json + json.dumps(reply)


def test_the_agent_that_a_sub_run_names_is_checked_at_dispatch(cast):
    call = {"type": "sub-run", "manifestRef": "helper", "variableMappings": {}}
    add(cast, clear_ideas(call, id="caller"))
    publish(cast.operator, one_phase("caller"))
    assert "agent_not_registered" in codes(check(cast.operator))

    town = {"key": "town", "type": "string", "requiresOverride": True}
    add(cast, clear_ideas(ASK, id="helper", variables=[town]))
    assert "missing_field" in codes(check(cast.operator))

    add(cast, clear_ideas(call | {"variableMappings": {"town": "place"}}, id="caller"))
    checked = check(cast.operator)
    assert "missing_field" not in codes(checked)
    assert "agents.helper.OPENAI_API_KEY" in json.dumps(checked["problems"])


def test_a_cost_limit_needs_a_price_for_each_model_that_a_step_calls(cast):
    idle, used = ({"provider": "openai", "model": name} for name in ("idle-9", "homemade-9"))
    add(cast, clear_ideas(ASK | {"model": used}, id="asker", model=idle))
    publish(cast.operator, one_phase("asker"))

    problems = check(cast.operator, budget={"max_cost_usd": 1})["problems"]

    [unpriced] = (each for each in problems if each["code"] == "price_unknown")
    assert "homemade-9" in unpriced["message"]


def test_a_fault_that_only_the_daemons_copy_has_is_named_too(cast, pair, rig, tmp_path):
    add(cast, clear_ideas(id="asker"))
    values = {"values": {"OPENAI_API_KEY": "sk-123456"}}
    cast.admin.api.data("agents/update_settings", name="asker", settings=values)
    publish(cast.operator, one_phase("asker"))
    daemon, copy = pair(features=list(Feature)), tmp_path / "agents" / "asker.agent.yaml"

    copy.write_text(to_yaml(clear_ideas()))
    assert set(lacks(cast, daemon)) <= {"node_outdated"}
    copy.write_text(f"{to_yaml(clear_ideas())}---\n")
    assert "extra_document" in lacks(cast, daemon)


def test_a_daemons_copy_may_differ_unless_it_needs_what_the_run_lacks(
    cast, pair, rig, tmp_path, clear_ideas_runtime, monkeypatch
):
    monkeypatch.setenv("PATH", clear_ideas_runtime.path(tmp_path))
    config = "version: '1.0'\nproviders: {openai: {driver: openai, baseURL: 'http://a.test'}}\n"
    add(cast, clear_ideas(ASK, id="asker"), config=config)
    values = {"values": {"OPENAI_API_KEY": "sk-123456"}}
    cast.admin.api.data("agents/update_settings", name="asker", settings=values)
    publish(cast.operator, one_phase("asker"))
    daemon = pair(features=list(Feature))

    def refusal(config, *steps, **fields):
        manifest = to_yaml(clear_ideas(ASK, *steps, **fields))
        (tmp_path / "agents" / "asker.agent.yaml").write_text(manifest)
        (tmp_path / "agents" / "agent-runtime.config.yaml").write_text(config, newline="\r\n")
        assert set(lacks(cast, daemon)) <= {"agent_copy_differs"}
        return " ".join(each["message"] for each in check(cast.operator)["daemons"][0]["problems"])

    assert refusal("# Ours.\n" + config.replace("a.test", "b.test"), ASK) == ""
    own_address = config.replace("'http://a.test'", "{env: OUR_URL}")
    assert "the setting `OUR_URL`" in refusal(own_address)
    town = {"key": "town", "type": "string", "requiresOverride": True}
    assert "`variables.town`" in refusal(config, variables=[town])
    assert "the agent `aide`" in refusal(config, {"type": "sub-run", "manifestRef": "aide"})

    rig.home.mkdir(exist_ok=True)
    own = {"agents.asker.OUR_URL": "http://c.test"}
    (rig.home / "settings.json").write_text(json.dumps(own))
    assert refusal(own_address) == ""
