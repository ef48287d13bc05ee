"""One agent runs another: in the engine, and as the Hub checks it."""

import asyncio
import json
import shutil
import textwrap

from cliq.core.budgets import Budget
from cliq.core.secrecy import MASK
from cliq.core.spec import MAX_HANDOFF_DEPTH
from cliq.core.teams.handoffs import PlannedHandoff
from cliq.engine.state import Answer, Ending
from cliq.protocol.features import Feature
from cliq.protocol.reports import NewReview
from cliq.protocol.states import RunState
from tests.runs.test_check import check, codes, one_phase, save
from tests.support.dispatch import enqueue, publish
from tests.support.engine import assert_gone, files_holding, team
from tests.support.formats import CENDRIIX
from tests.support.manifests import manifest, register
from tests.support.programs import require
from tests.support.run_pages import words
from tests.support.stand_in import StandIn

BOSS = "name: lead, agent: boss"


def add(rig, name, body, handoffs=(), keyword="def"):
    folder = rig.agents.folder / "agents" / name
    folder.mkdir()
    head = f"import asyncio, os\nfrom cendriix import *\n{keyword} execute(ctx):\n"
    agent = f"Agent(id={name!r}, description='D', handoffs={list(handoffs)}, execute=execute)"
    (folder / "a.py").write_text(
        f"{head}{textwrap.indent(textwrap.dedent(body), '  ')}\na = {agent}"
    )


def steps_of(rig):
    return [payload for _, _, payload in rig.events("") if "parent" in payload]


def test_a_receiver_has_the_bindings_its_own_secrets_and_a_step(rig):
    require("Node", shutil.which("node"))
    (rig.agents.folder / "agents/boss").mkdir()
    (rig.agents.folder / "agents/boss/a.mjs").write_text("""
        export default { id: 'boss', description: 'D', handoffs: ['clerk'], async execute(ctx) {
          const leak = ctx.settings.api_key;
          const both = [ctx.handoff('clerk', { n: 2, leak }), ctx.handoff('tally', { n: 3 })];
          const refused = await ctx.handoff('boss').catch((error) => error.code);
          const failed = await ctx.handoff('clerk', { n: 0 }).catch((error) => error.reason);
          return ctx.output([...(await Promise.all(both)), refused, failed]);
        } };
    """)
    body = """
        share, key = 6 // ctx.get("n"), ctx.settings["api_key"]
        print("Filing with", key)
        ctx.report_usage({"tokens_in": 5})
        given = [ctx.get(name) for name in ("repo", "leak", "bound")]
        return ctx.output([share, *given, key, key[:5], os.getenv("OWN"), ctx.workspace.teamId])
    """
    add(rig, "clerk", body)
    body = """
        with ctx.step("count", id="one") as step:
            step.report_usage({"tokens_in": 7})
        return {"text": ctx.prompt, "data": ctx.inputs["n"]}
    """
    rig.agents.add_python(body, "LlmAgent", agent_type="llm")
    bound = "inputs: {repo: hub, n: 1, bound: boss-canary-1234}, env: {OWN: x}, handoffs: [tally]"
    settings = {name: {"api_key": f"{name}-canary-1234"} for name in ("boss", "clerk")}

    rig.play(
        team(f"{BOSS}, {bound}"),
        settings=settings,
        secret_keys=dict.fromkeys(settings, ("api_key",)),
    )

    clerk, tally, refused, failed = rig.output("lead")["data"]
    assert clerk == [
        3,
        "hub",
        MASK,
        MASK,
        MASK,
        "clerk",
        None,
        str(rig.run.plan.root.ref.unpinned),
    ]
    assert (tally["data"], '"repo": "hub"' in tally["text"]) == (3, True)
    assert (refused, failed) == ("handoff_not_listed", "unhandled_error")
    assert sorted(each["to"] for _, _, each in rig.events("a2a.")) == ["clerk", "clerk", "tally"]
    last = {each["id"]: each for each in steps_of(rig)}
    tree = [
        (s["name"], last.get(s["parent"], {}).get("name", ""), s["status"]) for s in last.values()
    ]
    assert sorted(tree) == [
        ("clerk", "", "done"),
        ("clerk", "", "failed"),
        ("count", "tally", "done"),
        ("tally", "", "done"),
    ]
    used = [(s["name"], share["tokens_in"]) for s in steps_of(rig) for share in s["usage"]]
    assert sorted(used) == [("clerk", 5), ("count", 7)]
    [line] = [each for each in rig.reports("runs/append_logs") if "Filing" in each["chunk"]]
    assert last[line["step"]]["name"] == "clerk"
    assert "clerk-canary" not in json.dumps(rig.reports())
    assert files_holding("clerk-canary", rig.home) == []


def test_a_cycle_ends_at_the_limit(rig):
    body = """
        try:
            return ctx.output(ctx.handoff("boss", {"depth": ctx.get("depth", 0) + 1}))
        except HandoffError as error:
            return ctx.output([ctx.get("depth"), error.code])
    """
    add(rig, "boss", body, ["boss"])
    rig.play(team(BOSS))
    assert rig.output("lead")["data"] == [MAX_HANDOFF_DEPTH, "handoff_too_deep"]


def test_a_receiver_asks_a_person_and_parks_and_no_handoff_is_made_twice(rig):
    body = """
        first = await ctx.handoff("clerk")
        return ctx.output([first, (await ctx.handoff("tally"))["data"]])
    """
    add(rig, "boss", body, ["clerk", "tally"], "async def")
    add(rig, "clerk", "return ctx.output(ctx.ask('Which colour?')['comment'])")
    rig.agents.add_python("""
        if ctx.checkpoint is None:
            ctx.remember("seen", 1)
            ctx.input_required({"message": "Size?", "inputs": ["size"], "checkpoint": "half"})
        return {"data": [ctx.inputs["size"], ctx.checkpoint, ctx.remembered, len(ctx.messages)]}
    """)
    rig.play(team(BOSS), answers=[Answer("PASS", "blue"), {"size": "L"}])
    assert rig.output("lead")["data"] == ["blue", ["L", "half", {"seen": 1}, 2]]
    assert len(rig.events("a2a.")) == 2


def test_cancelling_the_run_ends_the_receiver(rig):
    add(rig, "boss", "return ctx.handoff('tally')", ["tally"])
    rig.agents.add_python("open('pid', 'w').write(str(os.getpid()))\ntime.sleep(600)")

    async def cancel():
        driving = asyncio.create_task((run := rig.start(team(BOSS))).drive())
        await rig.until_written("pid")
        run.stop(Ending(RunState.CANCELLED, "Enough"))
        await driving

    asyncio.run(cancel())
    assert_gone(rig.read("pid"))
    assert steps_of(rig)[-1]["status"] == "failed"


def test_a_question_ends_with_its_receiver_and_the_timeout_counts_again(
    cast, run, rig, monkeypatch
):
    body = """
        ctx.handoff("clerk")
        ctx.handoff("tally")
    """
    add(rig, "boss", body, ["clerk", "tally"])
    body = """
        ctx.handoff("asker")
        while not os.path.exists("asked"):
            await asyncio.sleep(0.01)
        return 1
    """
    add(rig, "clerk", body, ["asker"], "async def")
    add(rig, "asker", "ctx.ask('Which colour?')")
    rig.agents.add_python("open('pid', 'w').write(str(os.getpid()))\ntime.sleep(600)")

    async def outlast():
        driving = asyncio.create_task((run := rig.start(team(f"{BOSS}, timeout: 5"))).drive())
        await run.parked.wait()
        (rig.workspace / "asked").touch()
        await rig.until_written("pid")
        assert (run.questions, run.record.state) == ([], RunState.RUNNING)
        loop = asyncio.get_running_loop()
        monkeypatch.setattr(loop, "time", lambda now=loop.time: now() + 300)
        return await driving

    assert "past its timeout" in asyncio.run(outlast()).error
    assert_gone(rig.read("pid"))
    [asked], [(kind, _, payload)] = rig.reports(NewReview.route), rig.events("review.")
    run.ask_for_review(review_id=asked["review_id"])
    for each in ("nonsense", {"review_id": 1}, payload):
        assert cast.member.api.data("reviews/get", status="pending")["items"]
        run.event(kind, each, phase="build")
    assert cast.member.api.data("reviews/get", status="pending")["items"] == []


def test_a_receiver_shares_cortex_and_takes_any_json(rig):
    body = """
        ctx.cortex.write("note", {"by": "boss"})
        odd = {"text": "{{ a.b }} {{phases.x.text}} {{", "": None, "a b": [{}], "role": 1}
        assert ctx.handoff("clerk", odd) == [[{"by": "boss"}], *odd.values()]
        deep = []
        for _ in range(600):
            deep = [deep]
        try:
            ctx.handoff("clerk", {"deep": deep})
        except AgentError as error:
            return ctx.output([ctx.cortex.query({}), str(error)])
    """
    add(rig, "boss", body, ["clerk"])
    body = """
        found = ctx.cortex.query({"entity": "note"})
        ctx.cortex.write("note", {"by": "clerk"})
        return ctx.output([found, *map(ctx.get, ["text", "", "a b", "role"])])
    """
    add(rig, "clerk", body)
    ending = rig.play(team(BOSS))
    assert ending.state == "completed", ending.error
    notes, refusal = rig.output("lead")["data"]
    assert (notes, "levels" in refusal) == ([{"by": "boss"}, {"by": "clerk"}], True)


def test_two_receivers_equal_writes_are_both_kept_across_a_wait(rig):
    body = """
        for name in ("clerk", "tally", "clerk"):
            ctx.handoff(name)
        return ctx.output(ctx.cortex.query({}))
    """
    add(rig, "boss", body, ["clerk", "tally"])
    add(rig, "clerk", "ctx.cortex.write('visit', {'at': 'Rye'})\nreturn ctx.output(1)")
    rig.agents.add_python("""
        if ctx.checkpoint is None:
            ctx.input_required({"message": "Size?", "inputs": ["size"], "checkpoint": 1})
    """)
    rig.play(team(BOSS), answers=[{"size": "L"}])
    assert rig.output("lead")["data"] == [{"at": "Rye"}] * 2


def test_a_connector_takes_its_action_from_the_bindings_and_posts_once(rig):
    body = """
        event = {"action": "post_event", "target_entries": [{"name": "Up", "text": "Hi"}]}
        posted = ctx.handoff("datadog", event | {"base_url": "http://127.0.0.1:1"})
        if not os.path.exists("tried"):
            open("tried", "w").close()
            raise KeyError
        try:
            ctx.handoff("datadog", {"action": "explode"})
        except HandoffError as error:
            return ctx.output([posted["data"], error.reason])
    """
    add(rig, "boss", body, ["datadog"])
    with StandIn(lambda request: {"event": {"id": 7}}) as site:
        own = {"api_key": "4p1-k3y-0001", "app_key": "4pp-k3y-0002", "base_url": site.url}
        ending = rig.play(team(f"{BOSS}, retries: 1, retry_delay: 0"), settings={"datadog": own})

    assert ending.state == "completed", ending.error
    posted, reason = rig.output("lead")["data"]
    assert ("7" in json.dumps(posted), reason) == (True, "bad_input")
    assert [each.json["title"] for each in site.requests] == ["Up"]


def test_usage_counts_once_and_the_budget_holds_the_next_receiver(rig):
    add(rig, "boss", "return [ctx.handoff('clerk'), ctx.handoff('clerk')]")
    add(rig, "clerk", "ctx.report_usage({'tokens_in': 10})\nreturn 1")
    rig.agents.budget = Budget(max_total_tokens=10)
    allowed = [PlannedHandoff("", "clerk", None, "llm", "")]
    outcome = rig.agents.outcome("boss", handoffs=allowed, receivers_settings={"clerk": ({}, {})})
    assert (outcome.result.data, outcome.usage.tokens_in) == ([1, 1], 20)
    assert (rig.agents.held_at.tokens, rig.agents.spent.tokens) == (10, 20)


def define(cast, name, *handoffs):
    return cast.operator.api.data("agents", **{**CENDRIIX, "id": name, "handoffs": handoffs})


def test_dispatch_follows_handoffs_and_sends_their_settings(cast, pair):
    define(cast, "boss", "clerk")
    published = publish(cast.operator, one_phase("boss"))
    assert "`boss` hands off to `clerk`" in published["problems"][0]["message"]
    define(cast, "clerk", "boss", "tally")
    assert "agent_not_registered" in codes(check(cast.operator))
    needs = {"settings": {"required": [{"key": "api_token"}]}, "binaries": ["abacus"]}
    register(cast.operator, manifest(**needs, inputs={}))
    daemon = pair(features=[each for each in Feature if each != Feature.HANDOFFS])

    def lacks(*agents, **parts):
        copy = {"version": "", "runner": "runner_cendriix_python", "checksum": "x"}
        held = {"definitions": [{"name": name, **copy} for name in ("boss", "clerk")]}
        held["agents"] = [{"name": name, "version": "1.0.0"} for name in agents]
        daemon.heartbeat(inventory=held | parts)
        return sorted(codes(check(cast.operator)["daemons"][0]))

    assert {"agent_missing", "daemon_outdated"} <= {*lacks()}
    assert lacks("tally") == ["binary_missing", "daemon_outdated"]
    assert "setting_missing" in codes(check(cast.operator))
    daemon.api.data("daemons/register", daemon_id=daemon.id, features=list(Feature))
    save(cast, "tally", api_token="canary-of-tally")
    assert lacks("tally", binaries=["abacus"]) == []
    enqueue(cast.operator)
    assert "canary-of-tally" in json.dumps(daemon.receive()["body"])

    users = "/orgs/acme/agents/tally/used-by/"
    assert "in a handoff" in words(cast.member.browser.get(users))
    assert "ship" in cast.operator.api.error("agents/deregister", 409, name="tally")["message"]
    define(cast, "clerk")
    assert "in a handoff" not in words(cast.member.browser.get(users))


def test_a_phase_must_write_out_agents_that_can_receive(cast):
    define(cast, "boss")

    def faults(listed):
        files = {"team.yml": one_phase("boss", f"handoffs: {listed}")}
        return codes(cast.member.api.data("teams/validate", files=files))

    assert faults("[exec, hug]") == ["agent_not_allowed"] * 2
    assert faults("['{{inputs.who}}']") == ["invalid_name"]
    assert "wrong_type" in faults("'{{phases.only.data.who}}'")
    assert faults("[boss, claude-api]") == []


def test_a_receivers_model_needs_a_price_under_a_cost_limit(cast, pair):
    define(cast, "boss", "clerk")
    define(cast, "clerk")
    save(cast, "clerk", model="unheard-of")
    publish(cast.operator, "budget: {max_cost_usd: 1}\n" + one_phase("boss"))
    pair(features=list(Feature))
    assert "price_unknown" in codes(check(cast.operator))
