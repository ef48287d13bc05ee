"""Steps under a phase, from an agent's calls to the run's page."""

import asyncio
import json
import shutil

import pytest

from cliq.cli.runs.steps import show_steps
from cliq.engine.invocation import steps as engine_steps
from cliq.engine.state import Ending
from cliq.protocol.states import RunState
from runs.steps import queries, recording
from tests.support.dispatch import phases_of
from tests.support.engine import files_holding, team
from tests.support.run_pages import words

EXPERTS = """
from concurrent.futures import ThreadPoolExecutor

def ask(name):
    with root.step(name, kind="session", id=name) as child:
        child.log.info(f"{name} knows {ctx.settings['api_token']}")
        for _ in range(2):
            child.report_usage({"model": "m", "tokens_in": 10, "tokens_out": 1, "cost_usd": 0.25})
        if name == "bad":
            raise ValueError("<b>No idea</b>")

root = ctx.step("main", id="main")
ctx.report_usage({"model": "m", "tokens_in": 2, "cost_usd": 0})
with ThreadPoolExecutor() as pool:
    for name in ("good", "bad"):
        pool.submit(ask, name)
ctx.step("spare", id="spare", parent="main").end("skipped")
"""
SECRET = "hunter2-hunter2"


def steps_of(cast, run):
    found = cast.member.api.data("runs/get_steps", run_id=run.id)["items"]
    return {each["id"]: each for each in found}


def change(run, id, status="running", **more):
    run.event("phase.step", {"attempt": 1, "id": id, "status": status, **more}, phase="build")


def last_states(rig):
    return {each.id: (each.parent, each.status) for each in rig.agents.steps}


def test_a_tree_of_steps_reaches_the_hub_once_and_breaks_down_the_usage(cast, run, rig, capsys):
    rig.agents.add_python(EXPERTS, settings={"required": [{"key": "api_token"}]})
    given = {"settings": {"tally": {"api_token": SECRET}}, "secret_keys": {"tally": ["api_token"]}}
    rig.play(team("name: build, agent: tally"), **given)
    assert files_holding(SECRET, rig.home) == []

    run.status("build", "running")
    for route in ("runs/report_activity", "runs/append_logs", "runs/report_telemetry"):
        for body in rig.reports(route) * 2:
            run.report(route, **{**body, "run_id": run.id, "lease_id": run.lease_id})

    found = steps_of(cast, run)
    facts = ("parent", "status", "tokens_in", "cost_usd", "error")
    assert {id: tuple(step[fact] for fact in facts) for id, step in found.items()} == {
        "main": (None, "done", 0, 0, None),
        "good": ("main", "done", 20, 0.5, None),
        "bad": ("main", "failed", 20, 0.5, "<b>No idea</b>"),
        "spare": ("main", "skipped", 0, 0, None),
    }
    totals = cast.member.api.data("runs/get_usage", run_id=run.id)["run"]
    assert (totals["total_tokens_in"], totals["cost_usd"]) == (42, 1)
    lines = cast.member.api.post("runs/get_logs", run_ids=[run.id], step="good").json()["lines"]
    assert [line["message"] for line in lines] == ["[info] good knows ••••"]

    page = cast.member.browser.get(f"/orgs/acme/runs/{run.id}/")
    assert "good done session in 20 · out 2 · $0.50" in words(page)
    assert "Transcript [info] good knows ••••" in words(page)
    assert "<b>No idea" not in page.text
    assert "phase.step" not in page.text

    show_steps([*found.values()], [{"phase": "build", "attempt": 1}])
    assert "· good" in capsys.readouterr().out


def test_open_steps_end_with_a_phase_that_fails_waits_or_is_stopped(rig):
    rig.agents.add_python("""
        with ctx.step("a", id="a"):
            if ctx.config == "wait":
                ctx.input_required({"inputs": ["x"]})
            if ctx.config == "hang":
                open("hung", "w").write("yes")
                time.sleep(600)
            os._exit(3)
    """)
    rig.agents.run()
    assert last_states(rig) == {"a": ("", "failed")}
    rig.agents.run(fields={"payload": "wait"})
    assert last_states(rig) == {"a": ("", "waiting")}

    async def stop():
        run = rig.start(team("name: work, agent: tally, payload: hang"))
        driving = asyncio.create_task(run.drive())
        await rig.until_written("hung")
        run.stop(Ending(RunState.CANCELLED, "Enough"))
        await driving

    asyncio.run(stop())
    assert [step["status"] for _, _, step in rig.events("phase.step")] == ["running", "failed"]


def test_steps_past_the_limits_cost_the_phase_nothing(rig, monkeypatch):
    monkeypatch.setattr(engine_steps, "MAX_STEPS", 3)
    monkeypatch.setattr(engine_steps, "MAX_DEPTH", 2)
    rig.agents.add_python("""
        for wrong in (lambda: ctx.step("x", parent="ghost"), lambda: ctx.step("x", id="x" * 256)):
            try:
                wrong()
            except AgentError as error:
                print(error)
        with ctx.step("a", id="a").step("b", id="b").step("c", id="c").step("d") as late:
            late.log.info("late")
            late.report_usage({"tokens_in": 5})
    """)
    outcome = rig.agents.outcome()

    assert last_states(rig) == {"a": ("", "done"), "b": ("a", "done"), "c": ("a", "done")}
    assert outcome.usage.tokens_in == 5
    for said in ("No step `ghost`", "up to 255", "Only the first 3 steps", "[info] late"):
        assert said in rig.agents.transcripts[""]


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_sdk_for_node_has_steps_too(rig):
    source = """
        import { StandardAgent } from '@getcliqio/cliq-sdk';
        class Looper extends StandardAgent {
          on_invoke(ctx) {
            return ctx.step('loop', { id: 'loop' }).run(async (loop) => {
              await loop.step('one', { id: 'one', kind: 'prompt' }).run((step) => {
                step.log.info('Hello');
                step.report_usage({ tokens_in: 3 });
              });
              throw new Error('Too far');
            });
          }
        }
        new Looper().start();
    """
    rig.agents.add(source, entry="agent.mjs")
    assert rig.agents.outcome().usage.tokens_in == 3
    assert last_states(rig) == {"loop": ("", "failed"), "one": ("loop", "done")}
    assert rig.agents.transcripts["one"] == "[info] Hello\n"


def test_the_hub_closes_a_dead_daemons_steps_and_holds_any_daemon_to_the_limits(
    cast, run, monkeypatch
):
    monkeypatch.setattr(recording, "MAX_STEPS", 2)
    monkeypatch.setattr(queries, "MOST_DRAWN", 1)
    run.status("build", "running")
    change(run, "a", "waiting", parent="a")
    change(run, "a")
    change(run, "b", parent="a", usage=[{"model": "nobody's", "tokens_in": 1}])
    change(run, "c")
    change(run, "b", "exploded")
    run.event("phase.step", json.dumps([1]))
    run.log("first\n" + "more\n" * 500, phase="build", step="b")
    assert [
        (s["status"], s["completed_at"], s["cost_usd"]) for s in steps_of(cast, run).values()
    ] == [
        ("running", None, 0),
        ("running", None, None),
    ]

    run.complete("crashed")

    assert phases_of(cast.member, run.id)[0] == ("build", 1, "failed")
    assert {step["status"] for step in steps_of(cast, run).values()} == {"failed"}
    get, home = cast.member.browser.get, f"/orgs/acme/runs/{run.id}/"
    number = cast.org.runs.get().steps.get(key="b").id
    assert "Only the latest steps" in words(get(home))
    assert f"log/download/?step={number}" in get(home).text
    assert get(f"{home}log/download/?step={number}").text.startswith("first\nmore\n")
    assert get(f"{home}log/download/?step=x").status_code == 404
