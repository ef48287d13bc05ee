"""Handing off to a built-in LLM agent, to a Clear Ideas agent and to a CLIO blueprint."""

import json
import shutil

import pytest

from cliq.engine.state import Answer
from tests.cliq.engine.test_clearideas import SETTINGS, Echo, define, runtime, tree  # noqa: F401
from tests.runs.test_handoffs import BOSS, add
from tests.support.clio import Experts, ask
from tests.support.engine import team
from tests.support.formats import FORMAT_EXAMPLES
from tests.support.model_apis import KEY, Model, Say

pytestmark = pytest.mark.slow


def test_a_model_reads_the_bindings_and_they_replace_no_setting(rig):
    body = "return ctx.handoff('openai-api', {'role': 'Name it.', 'model': 'dear'})['text']"
    add(rig, "boss", body, ["openai-api"])
    with Model() as model:
        model.script.append(Say("Rye"))
        own = {"api_key": KEY, "base_url": f"{model.url}/v1", "model": "small"}
        rig.play(team(f"{BOSS}, inputs: {{county: Sussex}}"), settings={"openai-api": own})

    assert rig.output("lead")["data"] == "Rye"
    [asked] = (each.json for each in model.requests)
    assert asked["model"] == "small"
    assert all(words in str(asked) for words in ("Name it.", "Sussex"))


@pytest.mark.usefixtures("runtime")
def test_clear_ideas_gets_its_variables_asks_for_approval_and_starts_anew_each_time(rig):
    steps = """
    - {id: ask, type: approval, prompt: "Greet {{ town }}?"}
    - {id: say, type: prompt, prompt: "hi {{ town }}", includeInFinalOutput: true}
    """
    (rig.agents.folder / "agents/boss").mkdir()
    (rig.agents.folder / "agents/boss/a.mjs").write_text("""
        export default { id: 'boss', description: 'D', handoffs: ['brief'], async execute(ctx) {
          const greet = async (town) => (await ctx.handoff('brief', { town })).text;
          return ctx.output([await greet('Rye'), await greet('Ely')]);
        } };
    """)
    with Echo() as model:
        define(rig, model.url, steps, head="{variables: [{key: town, type: string}]}")
        rig.play(team(f"{BOSS}, inputs: {{other: 1}}"), answers=[Answer("PASS")] * 2, **SETTINGS)

    assert rig.output("lead")["data"] == ["HI RYE", "HI ELY"]
    assert tree(rig) == dict.fromkeys(["brief", "brief/ask", "brief/say"], "done")


def test_a_blueprints_experts_show_under_the_handoff(rig):
    shutil.copytree(FORMAT_EXAMPLES / "field-survey", rig.agents.folder / "agents/field-survey")
    add(rig, "boss", "return ctx.handoff('field-survey', {'pond': 'Mill'})", ["field-survey"])
    whole = {"answer": "Six grebes.", "left_out": []}
    with Experts() as model:
        model.scripts = {
            "You lead": [ask("checker"), Say(json.dumps(whole))],
            "Compare": [Say("Fine.")],
        }
        rig.play(team(BOSS), settings={"field-survey": model.settings})

    assert rig.output("lead")["data"] == {"text": "Six grebes.", "data": whole}
    assert "Mill" in model.asked("You lead")[0]["messages"][1]["content"]
    assert {path.partition("/")[0] for path in tree(rig)} == {"field-survey"}
    assert any(path.endswith("/checker") for path in tree(rig))
