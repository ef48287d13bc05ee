"""Connection tests with a real Hub and cliqd, and a custom agent in each SDK."""

import json
import shutil
import signal
from pathlib import Path

import pytest

from tests.cliq.conftest import Machine
from tests.support.engine import files_holding
from tests.support.formats import blueprint
from tests.support.manifests import manifest
from tests.support.model_apis import KEY, Model, Say
from tests.support.servers import eventually

pytestmark = pytest.mark.database

RIGHT, WRONG = "right-5f1e9c0d7b", "wrong-0a7c3e91d2"
PYTHON = """
import os, pathlib, time
from cliq.sdk import AgentError, StandardAgent

class Agent(StandardAgent):
    def on_test(self, ctx):
        while os.path.exists(ctx.settings.get("hold", "")):
            time.sleep(0.02)
        if not ctx.settings["api_token"].startswith("right"):
            token = ctx.settings["api_token"]
            raise AgentError("credentials_refused", f"{token} was refused. Check `api_token`.")
        return f"Signed in as Ada in {os.getcwd()}"

    on_invoke = on_test

Agent().start()
"""
NODE = """
import { AgentError, StandardAgent } from '@getcliqio/cliq-sdk';

class Agent extends StandardAgent {
  async on_test({ settings: { api_token } }) {
    if (api_token.startsWith('right')) return `Signed in as Ada in ${process.cwd()}`;
    throw new AgentError('credentials_refused', `${api_token} was refused. Check \\`api_token\\`.`);
  }

  async on_invoke(ctx) {
    if (ctx.remembered.tried) return this.on_test(ctx);
    await ctx.remember('tried', true);
    throw new Error('Not at the first attempt.');
  }
}

await new Agent().start();
"""


def add_agent(site, name, entry="agent.py", source=PYTHON):
    settings = {"required": ["api_token"], "optional": ["hold"]}
    written = manifest(name=name, entry=entry, test=True, settings=settings)
    (folder := site.folder / "agents" / name).mkdir()
    (folder / entry).write_text(source)
    (folder / "manifest.json").write_text(json.dumps(written))
    site.owner.data("agents/register", manifest=written)
    site.daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: name in (each["name"] for each in site.inventory()["agents"]))


def set_values(site, name, **values):
    site.owner.data("agents/update_settings", name=name, settings={"values": values})


def status(site, name):
    return site.owner.data("agents/get_status", names=[name])[0]


@pytest.fixture
def cliq(site):
    return Machine(site.folder, site.daemon.env | {"CLIQ_API_URL": site.hub.url})


@pytest.mark.parametrize(
    ("name", "entry", "source"),
    [("snake", "agent.py", PYTHON), ("knot", "index.mjs", NODE)],
    ids=["python", "node"],
)
def test_a_wrong_token_is_caught_by_a_test_and_by_a_run(site, cliq, name, entry, source):
    if entry.endswith(".mjs") and not shutil.which("node"):
        pytest.skip("Node is not installed.")
    add_agent(site, name, entry, source)
    set_values(site, name, api_token=WRONG)
    why = "•••• was refused. Check `api_token`."

    site.until(site.enqueue(f"name: call, agent: {name}, retries: 1"), "failed")
    assert (status(site, name)["status"], status(site, name)["message"]) == ("failing", why)
    assert f"failing: {why}" in cliq.run("agent", "list", "--on-hub").stdout
    assert cliq.run("agent", "test", name, exits=1).stdout.endswith(f"\n{why}\n")

    set_values(site, name, api_token=RIGHT)
    assert "is set up, but not tested" in cliq.run("doctor", name).stdout
    passed = cliq.json("agent", "test", name, "--realm", "default")
    greeting, _, scratch = passed["message"].partition(" in /")
    assert (passed["state"], greeting) == ("passed", "Signed in as Ada")
    assert not Path("/", scratch).exists()
    assert status(site, name)["status"] == "works"
    assert f"works on {passed['daemon']}. Signed" in cliq.run("doctor", "--test", name).stdout
    assert files_holding(RIGHT, site.folder) == files_holding(WRONG, site.folder) == []


def test_a_clio_blueprint_is_tested_and_then_answers_a_requirement(site, cliq):
    text = {"description": "Some text.", "type": "string"}
    root = {
        "role": "orchestrator",
        "signature": {"inputs": {"question": text}, "outputs": {"answer": text}},
        "tools": ["shell_bash", "fs_read_file", "fs_propose_edit", "fs_apply_edit_write"],
    }
    header = {"blueprint": {"format": "agent-blueprint-v1"}, "experts": ["experts/boss.md"]}
    (folder := site.folder / "agents" / "crew").joinpath("experts").mkdir(parents=True)
    for name, content in blueprint(boss=root, version="0.1.0", **header).items():
        (folder / name).write_text(content)
    cliq.run("agent", "register", str(folder))
    site.daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: site.inventory()["definitions"])

    with Model() as model:
        looks = Say(calls=[("shell_bash", {"command": "env"})])
        model.script = [Say("OK"), looks, Say("Six.")]
        given = {"provider": "openai", "model": "small", "base_url": f"{model.url}/v1"}
        set_values(site, "crew", api_key=KEY, **given)
        assert cliq.json("agent", "test", "crew")["state"] == "passed"
        run_id = site.enqueue("name: ask, agent: crew", requirement="How many?")
        site.until(run_id, "completed")

    assert site.outputs(run_id) == {"ask": "Six."}
    conversation = json.dumps(model.requests[-1].json)
    assert "How many?" in conversation
    assert KEY not in conversation
    assert files_holding(KEY, site.folder) == []


def test_a_secret_on_the_machine_is_tested_and_its_change_is_noticed(site, cliq):
    add_agent(site, "own")
    cliq.run("settings", "set", "agents.own.api_token", stdin="wrong-local-71c9")
    site.daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: status(site, "own")["status"] == "not_tested")
    cliq.run("agent", "test", "own", exits=1)
    assert status(site, "own")["status"] == "failing"

    cliq.run("settings", "set", "agents.own.api_token", stdin="right-local-71c9")
    cliq.run("agent", "test", "own")  # before the daemon has looked again by itself
    assert status(site, "own")["status"] == "works"

    cliq.run("settings", "set", "agents.own.api_token", stdin="other-local-71c9")
    site.daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: status(site, "own")["status"] == "not_tested")


def test_runs_go_on_beside_a_test_and_a_killed_daemon_fails_it(site):
    def result():
        return site.owner.data("agents/get_test", **started)

    add_agent(site, "slow")
    site.touch("hold")
    set_values(site, "slow", api_token=RIGHT, hold=str(site.folder / "repo/hold"))
    started = site.owner.data("agents/test", name="slow")
    site.until(site.enqueue("name: say, agent: echo"), "completed")
    assert result()["state"] == "pending"

    site.daemon.process.kill()
    site.daemon.process.wait()
    site.daemon.start()
    assert result()["state"] == "failed"
    assert status(site, "slow")["status"] == "not_tested"
