"""CLIO blueprints as phases: through the real engine, to a stand-in model."""

import json
import shutil
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from cliq.core.budgets import Budget
from cliq.core.formats import check as check_manifest
from cliq.core.formats import clio
from cliq.runners.clio.routes import routes_of
from tests.support.clio import Experts, ask, child, install
from tests.support.engine import assert_gone, sh, team
from tests.support.fence import FENCE
from tests.support.formats import CLIO, FORMAT_EXAMPLES, blueprint
from tests.support.model_apis import KEY, Model, Say, refusal

ECHO = Path(__file__).parents[2] / "support" / "mcp_echo.py"


@pytest.fixture
def model():
    with Experts() as model:
        yield model


def run(rig, model, agent="crew", settings=(), **fields):
    given = model.settings | dict(settings)
    return rig.agents.run(agent, fields={"role": "Count"}, hub_settings=given, **fields)


def test_the_example_runs_with_its_server_and_skill_and_hands_on_typed_data(rig, model, tmp_path):
    shutil.copytree(FORMAT_EXAMPLES / "field-survey", tmp_path / "agents" / "field-survey")
    looks = [("records_search", {"text": "mill"}), ("load_skill", {"name": "reconcile-counts"})]
    whole = {"answer": "Six grebes.", "left_out": ["b.csv"]}
    model.scripts = {
        "You lead": [ask("checker"), Say('{"answer": 6}'), Say(json.dumps(whole | {"more": 1}))],
        "Compare": [Say(calls=looks), Say("b.csv is torn.")],
    }
    survey = "name: survey, agent: field-survey, role: Sum up, depends_on: first"
    after = sh("after", "echo {{phases.survey.data.left_out.0}}", "survey")

    rig.play(
        team(sh("first", "echo spring"), survey, after), settings={"field-survey": model.settings}
    )

    assert rig.output("survey") == {"text": "Six grebes.", "data": whole}
    assert rig.output("after")["text"].strip() == "b.csv"
    question = model.asked("You lead")[0]["messages"][1]["content"]
    assert "Sum up" in question
    assert "spring" in question
    records, skill = model.results("Compare")
    assert records.splitlines()[1:] == ["Mill Pond,2025,Little grebe,6"]
    prompt = model.asked("Compare")[0]["messages"][0]["content"]
    assert "reconcile-counts: Settle two" in prompt
    assert "take the lower" in skill
    assert "take the lower" not in prompt


def test_children_run_at_once_as_a_tree_and_only_within_it(rig, model):
    react = {"module": {"kind": "react"}}
    more = child("a", tools=["fs_read_file"], **react) | child("b.2") | child("deep", "a")
    install(rig, blueprint(more=more | child("off", enabled=False)))
    both = threading.Barrier(2, timeout=20)

    def together(say):
        return lambda: (both.wait(), say)[1]

    model.scripts = {
        "Do the job": [ask("a", "b_2", "deep", "off"), Say("All done.")],
        "Be a": [together(ask("deep", "b_2")), Say("From a.")],
        "Be b": [together(Say("Half", ending="long"))],
        "Be deep": [Say(f"From deep, {KEY}.")],
    }
    rig.agents.budget = Budget(max_total_tokens=400)

    result = run(rig, model)

    assert (result.text, result.data) == ("All done.", {"answer": "All done."})
    assert [model.tools(each) for each in model.scripts] == [
        *(["a", "b_2"], ["fs_read_file", "deep"], [], [])
    ]
    from_a, cut, *outside = model.results("Do the job")
    assert from_a == "From a."
    assert "The expert `b.2` failed. The reply was cut off" in cut
    assert all("There is no tool" in each for each in [*outside, model.results("Be a")[1]])
    assert model.asked("Be deep")[0]["messages"][1:] == [
        {"role": "user", "content": "Over to deep"}
    ]
    steps = {each.name: each for each in rig.agents.steps}
    assert {name: each.parent for name, each in steps.items() if name != "boss"} == {
        **dict.fromkeys(["a", "b.2"], steps["boss"].id),
        "deep": steps["a"].id,
    }
    assert (steps["a"].status, steps["b.2"].status) == ("done", "failed")
    charged = [step.name for step in rig.agents.steps if step.usage]
    assert sorted(charged) == ["a", "a", "b.2", "boss", "boss", "deep"]
    assert "Says: From deep" in rig.agents.transcripts[steps["deep"].id]
    assert KEY not in rig.agents.logged
    assert (rig.agents.held_at.tokens, rig.agents.spent.tokens) == (4 * 107, 6 * 107)


def test_a_childs_refused_key_fails_the_phase(rig, model):
    install(rig, blueprint(more=child("a")))
    model.scripts = {"Do the job": [ask("a")], "Be a": [refusal(401, "Wrong key.")]}
    result = run(rig, model)
    assert result.code == "credentials_refused"
    assert result.message.startswith("The expert `a` failed.")


def test_a_workflow_runs_in_order_until_a_condition_is_unmet(rig, model):
    steps = [
        {"child": "a", "task": "Fetch it"},
        {"child": "b", "when_state": {"file.status": {"equals": "here"}}},
        {"child": "c", "when_state": {"file.size": {"exists": True}}},
    ]
    install(
        rig,
        blueprint(boss={"workflow": {"steps": steps}}, more=child("a") | child("b") | child("c")),
    )
    found = {"answer": "Fetched.", "workflow_state": {"file": {"status": "here"}}}
    model.scripts = {
        "Be a": [Say(json.dumps(found))],
        "Be b": [Say('{"answer": "Read."}')],
        "Do the job": [Say("Partly done.")],
    }

    assert run(rig, model).text == "Partly done."

    first, second, last = (each.json["messages"][1]["content"] for each in model.requests)
    assert "Fetch it" in first
    assert "Fetched." in second
    assert "Read." in last
    assert "`file.size` is not set" in last
    assert {each.name: each.status for each in rig.agents.steps}["c"] == "skipped"


def test_a_workflows_step_is_held_to_its_time(rig, model):
    workflow = {"steps": [{"child": "a", "timeout_s": 1e-9}]}
    install(rig, blueprint(boss={"workflow": workflow}, more=child("a")))
    assert (run(rig, model).code, model.requests) == ("step_timeout", [])


def test_the_tools_work_within_limits_and_a_gate_only_reads(rig, model, monkeypatch):
    monkeypatch.setenv("UNDER_ANOTHER_NAME", f"Bearer {KEY}")
    tools = ["shell_bash", "fs_apply_edit_write", "fs_propose_edit", "fs_read_file", "ask_user"]
    line = f"'{sys.executable}' '{ECHO}' ${{TOKEN}} ${{MODE:-a b}}"
    install(rig, blueprint(boss={"tools": [*tools, "notes_echo"]}, mcp_servers={"notes": line}))
    calls = [
        ("fs_apply_edit_write", {"filepath": "a.txt", "new_content": "old"}),
        ("fs_propose_edit", {"path": "a.txt", "content": "new"}),
        ("shell_bash", {"command": "cat a.txt; echo $UNDER_ANOTHER_NAME; exit 3"}),
        ("shell_bash", {"command": "sleep 600 & echo $! > pid; seq 100000"}),
        ("shell_bash", {"command": "sleep 600", "timeout_s": 0.05}),
        ("fs_read_file", {"path": "../agents/crew/AGENT.md"}),
        ("ask_user", {"question": "Which colour?"}),
        ("notes_echo", {}),
    ]
    model.scripts = {"Do the job": [Say(calls=calls), Say("Done."), Say("Fine.\nVERDICT: PASS")]}
    token = {"TOKEN": "two words"}

    assert run(rig, model, settings=token).text == "Done."

    _, diff, shown, long, slow, outside, answer, echoed = model.results("Do the job")
    assert diff.endswith("-old\n+new")
    assert shown == "old\n[exit code 3]"
    assert "bytes are left out" in long
    assert long.endswith("100000\n[exit code 0]")
    assert_gone((rig.workspace / "pid").read_text())
    assert "stopped after 0.05 s" in slow
    assert "root_expert" not in outside
    assert (rig.agents.questions[0].message, answer) == ("Which colour?", "Use blue.")
    assert json.loads(echoed)["args"] == ["two words", "a b"]

    model.requests.clear()
    assert run(rig, model, settings=token, is_gate=True).action == "PASS"
    assert model.tools("Do the job") == tools[2:]


def test_a_connection_test_tries_each_model_once(rig, model):
    install(rig, blueprint(more=child("a") | child("b", model="large")))
    model.scripts = {"Say OK": [Say("OK"), Say("OK")]}
    assert "Signed in to 127.0.0.1" in run(rig, model, is_test=True).text
    assert [each.json["model"] for each in model.requests] == ["small", "large"]


def test_an_agent_under_test_cannot_leave_this_machine(rig, model):
    install(rig, blueprint())
    result = run(rig, model, settings={"base_url": "https://models.invalid"}, is_test=True)
    assert f"Through the proxy {FENCE['HTTPS_PROXY']}" in result.message


def test_a_key_goes_only_where_it_was_set_for():
    more = (
        child("same", api_base="https://gate.example/v1/")
        | child("far", provider="ollama", api_base="https://far.example/v1", model="tiny")
        | child("other", provider="anthropic", model="big")
        | child("crossed", provider="anthropic", api_base="https://gate.example/v1")
    )
    hierarchy = clio.FORMAT.outline({"files": blueprint(more=more)}).hierarchy
    settings = {"provider": "openai", "base_url": "https://gate.example/v1"}
    settings["anthropic_api_key"] = "theirs"
    log = SimpleNamespace(warn=lambda text: None)
    ctx = SimpleNamespace(settings=settings, api_key=KEY, model="small", log=log)

    routes = {name: (r.model, r.base_url, r.key) for name, r in routes_of(hierarchy, ctx).items()}

    assert routes == {
        **dict.fromkeys(["boss", "same"], ("small", "https://gate.example/v1", KEY)),
        "far": ("tiny", "https://far.example/v1", None),
        "other": ("big", "", "theirs"),
        "crossed": ("small", "https://gate.example/v1", None),
    }


def test_a_recorded_blueprint_runs_without_its_expert_that_is_off(rig, model, tmp_path):
    shutil.copytree(CLIO / "switched-off", tmp_path / "agents" / "any-folder")
    [found] = clio.FORMAT.gather(CLIO / "switched-off")
    model.scripts = {"": [Say("Done.")]}
    assert run(rig, model, check_manifest(found, "clio").spec.name).text == "Done."
    assert "aide" not in model.tools("")


@pytest.mark.parametrize("provider", ["anthropic", "gemini"])
def test_an_expert_and_its_child_speak_the_other_makers_formats(rig, provider):
    typed = {"outputs": {"count": {"type": "optional[int]"}}}
    more = child("a", signature=typed)
    install(rig, blueprint(boss={"tools": ["fs_read_file", "shell_bash"]}, more=more))
    with Model() as model:
        model.script = [ask("a"), Say('{"count": 6}'), Say("Six.")]
        model.settings = {"provider": provider, "model": "small", "api_key": KEY}

        assert run(rig, model, settings={"base_url": model.url}).text == "Six."

    first, second, last = (json.dumps(each.json) for each in model.requests)
    assert ["Do the job" in each for each in (first, second, last)] == [True, False, True]
    assert "Be a" in second
    assert "count" in last
    assert rig.agents.spent.tokens == 3 * 107
