"""CLIO blueprints as phases: from dispatch, through the real engine, to a stand-in model."""

import json
import shutil
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from cliq.core.budgets import Budget
from cliq.core.formats import Submission, clio
from cliq.core.formats import check as check_manifest
from cliq.protocol.features import Feature
from cliq.runners.clio.routes import routes_of
from runs.connections.choosing import UntestableError, choose
from tests.runs.test_check import check, codes, one_phase
from tests.runs.test_runners import lacks, taken
from tests.support.dispatch import publish
from tests.support.engine import assert_gone, sh, team
from tests.support.fence import FENCE
from tests.support.formats import CLIO, FORMAT_EXAMPLES, blueprint, page
from tests.support.model_apis import KEY, Model, Say, chat, refusal, streamed
from tests.support.run_pages import words
from tests.support.stand_in import StandIn

ECHO = Path(__file__).parents[1] / "support" / "mcp_echo.py"


class Experts(StandIn):
    """A model with a script for each expert, which it knows by the start of its prompt."""

    def __init__(self):
        super().__init__(self._answer)
        self.scripts = {}
        self.settings = {"provider": "openai", "model": "small", "api_key": KEY}
        self.settings["base_url"] = f"{self.url}/v1"

    def _answer(self, request):
        prompt = request.json["messages"][0]["content"]
        say = next(s for start, s in self.scripts.items() if prompt.startswith(start)).pop(0)
        say = say() if callable(say) else say
        return streamed(chat(say)) if isinstance(say, Say) else say

    def asked(self, start):
        bodies = (request.json for request in self.requests)
        return [body for body in bodies if body["messages"][0]["content"].startswith(start)]

    def tools(self, start):
        return [each["function"]["name"] for each in self.asked(start)[0].get("tools", ())]

    def results(self, start):
        return [m["content"] for m in self.asked(start)[-1]["messages"] if m["role"] == "tool"]


@pytest.fixture
def model():
    with Experts() as model:
        yield model


@pytest.fixture
def install(rig, tmp_path):
    def install(files, newline="\n"):
        for name, text in files.items():
            path = tmp_path / "agents" / "crew" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, newline=newline)
        [found] = clio.FORMAT.gather(tmp_path / "agents" / "crew")
        return found.source

    return install


def child(name, parent="boss", **meta):
    return {f"experts/{name}.md": page(f"Be {name}.", id=name, parent=parent, **meta)}


def ask(*names):
    return Say(calls=[(name, {"question": f"Over to {name}"}) for name in names])


def run(rig, model, agent="crew", settings=(), **fields):
    given = model.settings | dict(settings)
    return rig.agents.run(agent, fields={"role": "Count"}, hub_settings=given, **fields)


def spec_of(files):
    checked = check_manifest(Submission({"files": files}), "clio")
    assert checked.spec, checked.problems
    return checked.spec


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


def test_children_run_at_once_as_a_tree_and_only_within_it(rig, model, install):
    react = {"module": {"kind": "react"}}
    more = child("a", tools=["fs_read_file"], **react) | child("b.2") | child("deep", "a")
    install(blueprint(more=more | child("off", enabled=False)))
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


def test_a_childs_refused_key_fails_the_phase(rig, model, install):
    install(blueprint(more=child("a")))
    model.scripts = {"Do the job": [ask("a")], "Be a": [refusal(401, "Wrong key.")]}
    result = run(rig, model)
    assert result.code == "credentials_refused"
    assert result.message.startswith("The expert `a` failed.")


def test_a_workflow_runs_in_order_until_a_condition_is_unmet(rig, model, install):
    steps = [
        {"child": "a", "task": "Fetch it"},
        {"child": "b", "when_state": {"file.status": {"equals": "here"}}},
        {"child": "c", "when_state": {"file.size": {"exists": True}}},
    ]
    install(
        blueprint(boss={"workflow": {"steps": steps}}, more=child("a") | child("b") | child("c"))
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


def test_a_workflows_step_is_held_to_its_time(rig, model, install):
    workflow = {"steps": [{"child": "a", "timeout_s": 1e-9}]}
    install(blueprint(boss={"workflow": workflow}, more=child("a")))
    assert (run(rig, model).code, model.requests) == ("step_timeout", [])


def test_the_tools_work_within_limits_and_a_gate_only_reads(rig, model, install, monkeypatch):
    monkeypatch.setenv("UNDER_ANOTHER_NAME", f"Bearer {KEY}")
    tools = ["shell_bash", "fs_apply_edit_write", "fs_propose_edit", "fs_read_file", "ask_user"]
    line = f"'{sys.executable}' '{ECHO}' ${{TOKEN}} ${{MODE:-a b}}"
    install(blueprint(boss={"tools": [*tools, "notes_echo"]}, mcp_servers={"notes": line}))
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


def test_a_connection_test_tries_each_model_once(rig, model, install):
    install(blueprint(more=child("a") | child("b", model="large")))
    model.scripts = {"Say OK": [Say("OK"), Say("OK")]}
    assert "Signed in to 127.0.0.1" in run(rig, model, is_test=True).text
    assert [each.json["model"] for each in model.requests] == ["small", "large"]


def test_an_agent_under_test_cannot_leave_this_machine(rig, model, install):
    install(blueprint())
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


def test_a_recorded_blueprint_runs_without_its_expert_that_is_off(rig, model, tmp_path):
    shutil.copytree(CLIO / "switched-off", tmp_path / "agents" / "any-folder")
    [found] = clio.FORMAT.gather(CLIO / "switched-off")
    model.scripts = {"": [Say("Done.")]}
    assert run(rig, model, check_manifest(found, "clio").spec.name).text == "Done."
    assert "aide" not in model.tools("")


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


def test_dispatch_knows_the_settings_programs_prices_and_copy(cast, pair, install):
    files = blueprint(
        more=child("a", provider="anthropic", model="house") | {"data.csv": "a\nb\n"},
        mcp_servers={"s": "no-such-server ${TOKEN}"},
    )
    api = cast.admin.api
    api.data("agents/register", format="clio", manifest=install(files))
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

    install(files | {".DS_Store": "x", "experts/a.md~": "x"}, newline="\r\n")
    assert lacks(cast, daemon) == ["binary_missing"]
    install({"data.csv": "c\n"})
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


@pytest.mark.parametrize("provider", ["anthropic", "gemini"])
def test_an_expert_and_its_child_speak_the_other_makers_formats(rig, install, provider):
    typed = {"outputs": {"count": {"type": "optional[int]"}}}
    more = child("a", signature=typed)
    install(blueprint(boss={"tools": ["fs_read_file", "shell_bash"]}, more=more))
    with Model() as model:
        model.script = [ask("a"), Say('{"count": 6}'), Say("Six.")]
        model.settings = {"provider": provider, "model": "small", "api_key": KEY}

        assert run(rig, model, settings={"base_url": model.url}).text == "Six."

    first, second, last = (json.dumps(each.json) for each in model.requests)
    assert ["Do the job" in each for each in (first, second, last)] == [True, False, True]
    assert "Be a" in second
    assert "count" in last
    assert rig.agents.spent.tokens == 3 * 107


def test_the_hub_sees_a_daemons_copy_and_has_it_test_the_connection(cast, pair, install, model):
    api = cast.admin.api
    api.data("agents/register", format="clio", manifest=install(blueprint()))
    api.data("agents/update_settings", name="crew", settings={"values": model.settings})
    daemon = pair(features=list(Feature), inventory=taken())

    assert api.data("agents/get_status", names=["crew"])[0]["status"] == "not_tested"
    api.data("agents/test", name="crew")
    assert daemon.receive()["body"]["agent_settings"]["crew"]["api_key"] == KEY

    install(blueprint(boss={"body": "Do another job."}))
    daemon.heartbeat(inventory=taken())
    with pytest.raises(UntestableError, match="Its copy of `crew` differs"):
        choose(cast.org.agents.get(name="crew").latest, cast.realm, None)
