"""A shared secret goes through every kind of phase on a real daemon, and shows nowhere."""

import re
from html import unescape
from types import SimpleNamespace

import httpx
import pytest

from cliq.machine.agents_path import AgentsPath
from cliq.machine.environments import environments_of
from tests.catalog.settings.test_secrets import everything_stored
from tests.cliq.daemon.conftest import ENDED, Site
from tests.cliq.engine.test_clearideas import MODEL, define
from tests.runs.test_handoffs import add
from tests.support.agents import Bench
from tests.support.clio import Experts, child
from tests.support.engine import sh
from tests.support.fence import FENCE
from tests.support.formats import CENDRIIX, blueprint
from tests.support.manifests import ROOT
from tests.support.model_apis import Say, refusal
from tests.support.receiver import Receiver
from tests.support.servers import eventually
from tests.sweep.test_every_route import ROUTES
from tools.local_daemon import LocalDaemon

pytestmark = [pytest.mark.database, pytest.mark.slow]

CANARY = "Zq81x7-shared-value-Kp39w4"
PIECES = re.compile(rb"(?:Zq81x7|Kp39w4).{0,80}", re.IGNORECASE)
MANY = f"{CANARY} " * 400  # wherever it is cut short, a piece is likely to be left

BOSS = """
    key = ctx.settings["api_key"]
    ctx.cortex.write(f"note {key}", {"id": key, key: [key]})
    said = [ctx.handoff("tally", {"given": key, key: 1}), ctx.cortex.query({})]
    for agent in ("tally", key):
        try:
            ctx.handoff(agent, {"fails": key})
        except HandoffError as error:
            said.append(str(error))
    return ctx.output(said)
"""
TALLY = """
    key = ctx.settings["api_token"]
    many = f"{key} " * 400
    with ctx.step(many, kind=f"a kind of {key}", id=key) as step:
        step.log.info(many)
        if "fails" in ctx.inputs:
            raise ValueError(many)
        step.report_usage({"model": f"model {key}", "tokens_in": 1})
        ctx.wait_for_budget()
    return {"text": key, "data": {key: ctx.inputs}}
"""
BRIEF = """
    - {id: say, type: prompt, prompt: Tell, outputVariable: said}
    - {id: ask, type: approval, prompt: "Send {{ said }}?"}
    - {id: again, type: prompt, prompt: "Repeat {{ said }}"}
"""
LINKS = {"boss": "api_key", "tally": "api_token", "brief": "MODELS_KEY", "crew": "api_key"}
PAGES = re.compile(r"/v1/artifacts/|/orgs/acme/(?!agents/(?!boss|tally|brief|crew)|mcp/|teams/@)")


def scripts():
    calls = [
        ("shell_bash", {"command": f"echo {MANY}"}),
        ("ask_user", {"question": f"Is it {CANARY}?"}),
        ("aide", {"question": MANY}),
        (CANARY, {CANARY: MANY}),
    ]
    return {
        "Tell": [Say(CANARY)],
        "Repeat": [refusal(401, MANY)],
        "Do the job": [Say(calls=calls), Say(CANARY)],
        "Be aide": [Say(MANY)],
    }


def install(folder, model):
    """Put an agent of each format on the path. Gives the bodies that register them."""
    rig, agents = SimpleNamespace(agents=Bench(folder)), folder / "agents"
    tally = rig.agents.add_python(TALLY, settings={"required": [{"key": "api_token"}]}, inputs={})
    add(rig, "boss", BOSS, ["tally"])
    define(rig, model.url, BRIEF)
    files = blueprint(boss={"tools": ["shell_bash", "ask_user"]}, more=child("aide"))
    for name, text in files.items():
        (agents / "crew" / name).parent.mkdir(parents=True, exist_ok=True)
        (agents / "crew" / name).write_text(text)
    brief, config = (file.read_text() for file in sorted((agents / "brief").iterdir())[::-1])
    return [
        {"manifest": tally.with_name("manifest.json").read_text()},
        {"manifest": {**CENDRIIX, "id": "boss", "handoffs": ["tally"]}, "format": "cendriix"},
        {"manifest": brief, "config": config, "format": "clearideas"},
        {"manifest": {"files": files}, "format": "clio"},
    ]


@pytest.fixture
def model():
    with Experts() as model:
        model.scripts = scripts()
        yield model


@pytest.fixture
def site(new_hub, tmp_path, model, clear_ideas_runtime, monkeypatch):
    env = {
        "PATH": clear_ideas_runtime.path(tmp_path),
        "PYTHONPATH": str(ROOT),
        "CLIQ_HOME": str(tmp_path / "home"),
        "CLIQ_AGENTS_PATH": str(tmp_path / "agents"),
    }
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    bodies = install(tmp_path, model)
    [runtime] = environments_of(AgentsPath.configured(print).resolve("brief"))
    with runtime.locked():
        runtime.path.symlink_to(clear_ideas_runtime.folder)
    with new_hub(tmp_path / "hub", HUB_WEBHOOK_ALLOWED_NETWORKS="127.0.0.1/32") as hub:
        hub.start()
        owner = hub.bootstrap("acme", "ada")
        for body in bodies:
            owner.data("agents/register", **body)
        with LocalDaemon({**env, **FENCE, "CLIQ_TOKEN": owner.token}, "--hub", hub.url) as daemon:
            yield Site(tmp_path, hub, owner, None, daemon)


def publish(site, model):
    site.owner.data("secrets/set", name="SHARED", value=CANARY)
    route = {"provider": "openai", "model": MODEL, "base_url": f"{model.url}/v1"}
    values = {"boss": {"model": MODEL}, "crew": route}
    for name, key in LINKS.items():
        settings = {"links": {key: "SHARED"}, "values": values.get(name, {})}
        site.owner.data("agents/update_settings", name=name, settings=settings)
    given = ", env: {KEY: '{{secrets.SHARED}}'}"
    failing = sh("work", 'echo {{inputs.key}} "$KEY"; exit 1', more=given)
    inner = site.publish(failing, head="inputs: [{name: key}]\n")
    return site.publish(
        "name: lead, agent: boss",
        "name: write, agent: brief, depends_on: lead, continue_on_error: true",
        "name: consult, agent: crew, role: Count, depends_on: write",
        sh("find", """echo '{"keys": ["'$KEY'"]}' > $CLIQ_OUTPUT""", "consult", given),
        f"name: each, type: map, team: '{inner}', depends_on: find, "
        "over: '{{phases.find.data.keys}}', args: {key: '{{item}}'}",
        head="budget: {max_cost_usd: 1}\ninputs: [{name: size, type: number}]\n",
    )


def fire(site, team):
    """With one event that is refused for its secret, and one that only carries it."""
    about = {"kind": "webhook", "name": "hook", "inputs": {"size": "{{event.size}}"}}
    trigger = site.owner.data("triggers/create", team=team, **about)
    headers = {"Authorization": f"Bearer {trigger['secret']}", "X-Token": CANARY}
    for size in (CANARY, 1):
        httpx.post(trigger["url"], json={"size": size, "token": CANARY}, headers=headers)
    [run] = site.owner.data("runs/get")["items"]
    return trigger["id"], run["run_id"]


def attend(site, run_id):
    """Say yes to whatever the run waits for. Whether it has ended."""
    state = site.run(run_id)["state"]
    if site.owner.data("reviews/get", status="pending")["items"]:
        site.decide("PASS")
    elif state == "awaiting_input":
        raised = {"run_id": run_id, "budget": {"max_cost_usd": 2}}
        site.owner.http.post("runs/resume", json=raised)
    return state in ENDED


def replies(site, trigger_id, webhook_id):
    """To each route that only reads, asked about each run."""
    reads = re.compile(r"/v1/\w+/(get\w*|query|export|check)$")
    paths = sorted({route.path[4:] for _, route in ROUTES if reads.match(route.path)})
    paths += ["artifacts/get", "cortex/query"]
    [root] = site.owner.data("runs/get")["items"][-1:]
    items = site.owner.data("runs/get", parent_run_id=root["run_id"])["items"]
    bodies = [{}, {"trigger_id": trigger_id, "webhook_id": webhook_id}]
    bodies += [{"run_id": run["run_id"], "run_ids": [run["run_id"]]} for run in (root, *items)]
    for path in paths:
        yield path, b"".join(site.owner.http.post(path, json=body).content for body in bodies)
    for group in ("team", "agent", "model", "trigger"):
        yield f"by {group}", site.owner.http.post("insights/get", json={"group_by": group}).content
    pruning = {"org_file": "version: 1", "prune": True}
    written_out = {"org_file": f"version: 1\nsettings: {{boss: {{api_key: {CANARY}}}}}"}
    for name, body in (("a plan", pruning), ("a refusal", written_out)):
        yield name, site.owner.http.post("orgs/apply", json={**body, "dry_run": True}).content


def pages(site):
    """All that links lead to."""
    browser, seen = site.hub.sign_in("ada"), set()
    waiting = ["/orgs/acme/", "/orgs/acme/insights/csv/?by=model"]
    while waiting:
        if (path := waiting.pop()) not in seen and PAGES.match(path):
            seen.add(path)
            yield path, (page := browser.get(path, follow_redirects=True)).content
            links = re.findall(r'(?:href|hx-get)="(/v1/[^"#]*|/[^"?#]*)', page.text)
            waiting += map(unescape, links)


def test_it_is_in_no_reply_page_webhook_table_or_log(site, model):
    with Receiver() as receiver:
        made = site.owner.data("webhooks/create", name="all", url=receiver.url)
        trigger_id, run_id = fire(site, publish(site, model))
        eventually(lambda: attend(site, run_id), patience=180)
        eventually(lambda: any(b"run.finished" in each.body for each in receiver.received))

    statuses = {phase: status for phase, (status, _) in site.statuses(run_id).items()}
    failed = {"write": "failed", "each": "failed"}
    assert statuses == dict.fromkeys(["lead", "consult", "find"], "done") | failed, site.run(run_id)
    seen = {
        **dict(replies(site, trigger_id, made["webhook"]["id"])),
        **dict(pages(site)),
        "webhooks": b"".join(each.body for each in receiver.received),
        "tables": b"".join(everything_stored(site.hub)),
        "logs": (site.hub.log + site.daemon.log).encode(),
        "run logs": b"".join(file.read_bytes() for file in site.home.glob("logs/**/*.log")),
    }
    found = {place: PIECES.findall(content)[:2] for place, content in seen.items()}
    assert {place: pieces for place, pieces in found.items() if pieces} == {}

    # It did get to each of these.
    reached = ["runs/get_steps", "runs/get_usage", "runs/get_logs", "reviews/get", "cortex/query"]
    reached += ["by model", "/orgs/acme/insights/csv/?by=model", "/orgs/acme/cortex/", "run logs"]
    reached += ["webhooks", f"/orgs/acme/runs/{run_id}/"]
    masks = re.compile("••••|(\\\\u2022){4}".encode())
    assert [place for place in reached if not masks.search(seen[place])] == []
    assert (b"SHARED" in seen["orgs/export"], b"remove" in seen["a plan"]) == (True, True)
    assert b"a2a.handoff" in seen["audit/get"]
    assert not any(model.scripts.values())
