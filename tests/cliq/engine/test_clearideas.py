"""Clear Ideas agents on their makers' runtime, with the real engine and stand-ins for services."""

import asyncio
import json
import shutil
from types import SimpleNamespace

import pytest
import yaml
from mcp.server.auth.provider import AccessToken

from cliq.core.budgets import Budget
from cliq.engine.invocation import building
from cliq.engine.state import Answer
from cliq.machine.agents_path import AgentsPath
from tests.support.engine import files_holding, team
from tests.support.model_apis import KEY, Say, chat, refusal, streamed
from tests.support.oauth_server import OAuthServer
from tests.support.programs import require
from tests.support.stand_in import StandIn

MODEL = "gpt-4o-mini"
SETTINGS = {"settings": {"brief": {"MODELS_KEY": KEY}}, "secret_keys": {"brief": ["MODELS_KEY"]}}
PHASE = "name: write, agent: brief"
YES, NO = Answer("PASS", "Go on.", "ada"), Answer("REJECT", "Too long.", "ada")


class Echo(StandIn):
    """A model that shouts its prompt back. It first calls a tool, if it is offered one."""

    def __init__(self):
        super().__init__(self._answer)
        self.refused = set()

    @property
    def prompts(self):
        lasts = (each.json["messages"][-1] for each in self.requests if "chat" in each.path)
        return [last["content"] if last["role"] == "user" else "(tool)" for last in lasts]

    def _answer(self, request):
        if "chat" not in request.path:
            return {"heard": request.json}
        assert request.json["stream_options"] == {"include_usage": True}
        first, *later = request.json["messages"]
        if request.headers["Authorization"] != f"Bearer {KEY}" or first["content"] in self.refused:
            return refusal(401, f"{request.headers['Authorization']} is wrong.")
        if request.json.get("tools") and not later:
            return streamed(chat(Say(calls=[(request.json["tools"][0]["function"]["name"], {})])))
        return streamed(chat(Say(later[-1]["content"] if later else first["content"].upper())))


@pytest.fixture
def model():
    with Echo() as model:
        yield model


@pytest.fixture
def runtime(clear_ideas_runtime, tmp_path, monkeypatch):
    """The copy that `make programs` installed, in place of one that the daemon would."""

    async def prepare(agent, say):
        return [SimpleNamespace(path=clear_ideas_runtime.folder)]

    monkeypatch.setattr(building, "prepare", prepare)
    monkeypatch.setenv("PATH", clear_ideas_runtime.path(tmp_path))
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(tmp_path.parent / "node-cache"))


def define(rig, url, steps, config="", head="", name="brief"):
    folder = rig.agents.folder / "agents" / name
    folder.mkdir(exist_ok=True)
    manifest = {"schemaVersion": "1.0", "id": name, "model": {"ref": "usual"}}
    manifest |= {"steps": yaml.safe_load(steps), **(yaml.safe_load(head) or {})}
    (folder / "agent.yaml").write_text(json.dumps(manifest))
    provider = {"driver": "openai-compatible", "baseURL": url, "apiKey": {"env": "MODELS_KEY"}}
    whole = {
        "version": "1.0",
        "providers": {"own": provider},
        "models": {"usual": {"provider": "own", "model": MODEL}},
    }
    text = json.dumps(whole | (yaml.safe_load(config) or {}))
    (folder / "agent-runtime.config.yaml").write_text(text)


def tree(rig):
    """The status of each step of the latest attempt, by its path."""
    changes = [change for _, _, change in rig.events("phase.step")]
    paths, statuses = {"": ""}, {}
    for change in (each for each in changes if each["attempt"] == changes[-1]["attempt"]):
        paths[change["id"]] = f"{paths[change['parent']]}/{change['name']}"
        statuses[paths[change["id"]][1:]] = change["status"]
    return statuses


@pytest.mark.slow
def test_variables_go_in_and_its_steps_usage_and_output_come_out(rig, runtime, model):
    steps = f"""
    - id: each
      type: loop
      loop: {{source: towns, itemVariable: town, condition: 'town != "Ely"'}}
      outputVariable: said
      steps:
        - {{id: say, name: Say it, type: prompt, prompt: "hi {{{{ town }}}}"}}
        - {{id: never, type: prompt, prompt: x, when: "false"}}
    - {{id: read, type: prompt, prompt: notes, tools: [notes__read_notes], outputVariable: notes}}
    - {{id: ask, type: approval, prompt: "Send {{{{ said }}}}?", outputVariable: answer}}
    - {{id: post, type: webhook, url: "{model.url}/hook", body: [1], outputVariable: posted}}
    - id: child
      type: sub-run
      includeInFinalOutput: true
      variableMappings: {{what: answer.response}}
      manifest:
        schemaVersion: "1.0"
        model: {{provider: own, model: o3}}
        steps: [{{id: end, type: prompt, prompt: "{{{{ what }}}}"}}]
    """
    head = "{variables: [{key: towns, type: array}], connections: [{ref: notes}]}"
    with OAuthServer() as notes:
        notes.access["t0ken-of-notes"] = AccessToken(
            token="t0ken-of-notes", client_id="x", scopes=["notes"], resource=notes.url
        )
        config = f"""connections: {{notes: {{driver: mcp, url: "{notes.url}", tools: [read_notes],
            readTools: [read_notes], auth: {{type: bearer, token: {{env: NOTES_TOKEN}}}}}}}}"""
        define(rig, model.url, steps, config, head)
        settings = {"brief": {"MODELS_KEY": KEY, "NOTES_TOKEN": "t0ken-of-notes"}}
        phase = f"{PHASE}, variables: {{towns: [Rye, Ely]}}"
        rig.play(team(phase), settings=settings, answers=[YES])

    output = rig.output("write")
    assert output["text"] == "GO ON."
    assert (output["data"]["said"], output["data"]["posted"]) == (["HI RYE"], {"heard": [1]})
    assert "Buy milk." in output["data"]["notes"]
    assert tree(rig) == {
        **dict.fromkeys(["each", "each/Iteration 1", "each/Iteration 1/Say it"], "done"),
        **dict.fromkeys(["each/Iteration 1/never", "each/Iteration 2"], "skipped"),
        **dict.fromkeys(["read", "read/notes__read_notes", "ask", "post"], "done"),
        **dict.fromkeys(["child", "child/end"], "done"),
    }
    changes = [change for _, _, change in rig.events("phase.step")]
    asking = [each["status"] for each in changes if each["name"] == "ask"]
    assert asking == ["running", "waiting", "running", "done"]
    used = [share for each in changes for share in each["usage"]]
    assert [share["model"] for share in used] == [MODEL, MODEL, MODEL, "o3"]
    assert {(u["tokens_in"], u["tokens_cache_read"], u["tokens_out"]) for u in used} == {
        (100, 60, 7)
    }
    assert all(share["is_priced"] for share in used)
    assert files_holding(KEY, rig.home) == []


@pytest.mark.slow
def test_a_resume_repeats_no_finished_step_at_any_depth_unless_it_names_the_phase(
    rig, runtime, model
):
    steps = """
    - {id: first, type: prompt, prompt: first}
    - id: rows
      type: loop
      loop: {maxIterations: 2, itemVariable: row}
      steps:
        - id: cells
          type: loop
          loop: {maxIterations: 2, itemVariable: cell}
          steps:
            - id: child
              type: sub-run
              variableMappings: {row: row, cell: cell}
              manifest:
                schemaVersion: "1.0"
                model: {ref: usual}
                steps:
                  - {id: a, type: prompt, prompt: "a{{ row }}{{ cell }}"}
                  - {id: b, type: prompt, prompt: "b{{ row }}{{ cell }}"}
    """
    define(rig, model.url, steps)
    model.refused = {"b11"}
    ending = rig.play(team(PHASE), **SETTINGS)
    assert "The step `b` failed. HTTP 401: Bearer •••• is wrong." in ending.error
    assert rig.events("phase.error")[0][2]["code"] == "credentials_refused"
    assert len(model.prompts) == 9

    model.refused, model.requests = set(), []
    resume(rig)
    assert model.prompts == ["b11"]
    assert rig.output("write")["text"].split() == ["B00", "B01", "B10", "B11"]
    assert tree(rig)["rows/Iteration 2/cells/Iteration 2/child/b"] == "done"

    model.refused, model.requests = {"first"}, []
    resume(rig, "write")
    assert model.prompts == ["first"]


@pytest.mark.slow
def test_a_sub_run_of_another_agent_has_its_own_settings_and_checkpoint(rig, runtime, model):
    steps = """
    - {id: a, type: prompt, prompt: "a {{ town }}", includeInFinalOutput: true}
    - {id: b, type: prompt, prompt: b, includeInFinalOutput: true}
    """
    head = "variables: [{key: town, type: string, value: Rye}]"
    define(rig, model.url, steps, head=head.replace("Rye", "Ely"), name="helper")
    steps = "[{id: call, type: sub-run, manifestRef: helper, outputVariable: got}]"
    define(rig, model.url, steps, head=head)
    settings = {"brief": {"MODELS_KEY": "not-the-helpers"}, "helper": {"MODELS_KEY": KEY}}

    model.refused = {"b"}
    assert "The step `b` failed." in rig.play(team(PHASE), settings=settings).error
    model.refused = set()
    resume(rig, settings=settings)

    assert model.prompts == ["a Rye", "b", "b"]
    assert rig.output("write")["data"]["got"] == ["A RYE", "B"]
    assert tree(rig) == dict.fromkeys(["call", "call/helper", "call/helper/b"], "done")


def resume(rig, from_phase=None, settings=SETTINGS["settings"]):
    async def rest():
        run = rig.reload()
        run.settings.receive(settings, {})
        run.begin(from_phase)
        return await rig.finish(run)

    return asyncio.run(rest())


@pytest.mark.slow
def test_an_approval_outlasts_a_restart_and_a_rejection_is_not_retried(rig, runtime, model):
    steps = """
    - {id: draft, type: prompt, prompt: draft}
    - {id: optional, type: approval, prompt: Frills, onReject: continue}
    - {id: vital, type: approval, prompt: Send}
    """
    define(rig, model.url, steps)

    async def whole():
        await rig.until_parked(rig.start(team(f"{PHASE}, retries: 2"), **SETTINGS))
        run = rig.reload()
        run.settings.receive(*SETTINGS.values())
        return await rig.finish(run, [NO, NO])

    ending = asyncio.run(whole())
    assert "The step `vital` was not approved. ada rejected it. Too long." in ending.error
    assert model.prompts == ["draft"]
    assert tree(rig) == {"draft": "done", "optional": "done", "vital": "failed"}


@pytest.mark.slow
def test_a_budget_holds_it_before_a_call_through_a_proxy_or_a_private_authority(
    rig, runtime, model, tmp_path, monkeypatch
):
    with Echo().use_tls(tmp_path / "authority.pem") as private:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        for name, value in {"http": model.url, "https": model.url, "no": "127.0.0.0/8"}.items():
            monkeypatch.setenv(f"{name}_proxy", value)
        named = model.url.replace("127.0.0.1", "localhost")
        steps = f"""
        - {{id: one, type: prompt, prompt: one}}
        - {{id: post, type: webhook, url: "{named}/hook", body: 1}}
        - {{id: two, type: prompt, prompt: two}}
        """
        define(rig, private.url, steps)
        rig.agents.budget = Budget(max_total_tokens=100)
        output = rig.agents.run("brief", hub_settings={"MODELS_KEY": KEY}, checkpoints=rig.home)

    assert (output.text, rig.agents.held_at.tokens) == ("TWO", 107)
    assert [each.target for each in model.requests] == [f"{named}/hook"]


@pytest.mark.slow
def test_code_runs_in_its_sandbox_without_the_settings(rig, runtime, model):
    require("bubblewrap", shutil.which("bwrap"))
    see = "import os; print(open(os.environ['AGENT_VARIABLES_FILE']).read(), dict(os.environ))"
    steps = [
        {"id": "see", "type": "code", "language": "python", "code": see, "outputVariable": "seen"},
        {"id": "fall", "type": "code", "language": "python", "code": "1 / 0"},
    ]
    head = "{variables: [{key: town, type: string, value: Rye}], policies: {onError: continue}}"
    define(rig, model.url, json.dumps(steps), "sandbox: {driver: bubblewrap}", head)

    rig.play(team(PHASE), **SETTINGS)

    assert "Rye" in (seen := rig.output("write")["data"]["seen"])
    assert "MODELS_KEY" not in seen
    assert "ZeroDivisionError" in rig.output("write")["text"]
    assert tree(rig) == {"see": "done", "fall": "failed"}


CODE = "[{id: a, type: code, language: %s, code: x}]"
HOOK = "[{id: a, type: webhook, url: 'http://%slocalhost/', %s}]"
OAUTH = """connections: {wiki: {driver: mcp, url: 'http://localhost/', auth: {type: oauth},
    tools: [read], readTools: [read]}}"""


@pytest.mark.parametrize(
    ("steps", "config", "head", "code"),
    [
        (CODE % "python", "", "", "missing_sandbox"),
        (CODE % "ruby", "sandbox: {driver: bubblewrap}", "", "language_unsupported"),
        (CODE % "python", "sandbox: {driver: host}", "", "sandbox_unsupported"),
        (HOOK % ("", "method: GET, body: 1"), "", "", "invalid_value"),
        (HOOK % ("", "retries: 11"), "", "", "over_limit"),
        ("[{id: a, type: sub-run, manifestRef: ./b.yaml}]", "", "", "invalid_name"),
        (HOOK % ("me:pw@", ""), "", "", "invalid_url"),
        (
            "[{id: a, type: prompt, prompt: x, tools: [wiki__read]}]",
            OAUTH,
            "connections: [{ref: wiki}]",
            "oauth_unsupported",
        ),
        (
            "[]",
            "{workspaces: {docs: {driver: host}}, sandbox: {driver: bubblewrap}}",
            "workspaces: [{ref: docs}]",
            "workspace_unsupported",
        ),
    ],
)
def test_what_a_daemon_cannot_supply_is_an_obstacle(rig, steps, config, head, code):
    define(rig, "http://localhost/", steps, config, head)
    spec = AgentsPath.configured(print).resolve("brief").spec
    assert [each.code for each in spec.obstacles] == [code]


def test_only_a_sandbox_that_is_used_needs_its_program(rig):
    for steps, programs in (("[]", ()), (CODE % "python", ("docker",))):
        define(rig, "http://localhost/", steps, "sandbox: {driver: docker, image: python}")
        assert AgentsPath.configured(print).resolve("brief").spec.binaries == programs


@pytest.mark.slow
def test_it_runs_with_the_config_that_was_checked_however_that_is_spelled(rig, runtime, model):
    steps = "[{id: a, type: prompt, prompt: hi}]"
    define(rig, model.url, steps)
    config = rig.agents.folder / "agents" / "brief" / "agent-runtime.config.yaml"
    config.with_suffix(".json").write_text(config.read_text(), encoding="utf-8-sig")
    config.unlink()

    rig.play(team(PHASE), **SETTINGS)

    assert rig.output("write")["text"] == "HI"
