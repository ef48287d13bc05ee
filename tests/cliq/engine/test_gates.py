"""Verdicts, support phases, and waiting for people."""

import asyncio

from cliq.engine import Answer
from tests.support.engine import REVIEW, sh, team

PASS = Answer("PASS", "", "ada")
WRITER = """
with open("ran", "a") as file:
    print(ctx.phase, ctx.feedback.rpartition("\\n")[2] or "-", *ctx.upstream, file=file)
return ctx.phase
"""


def gate(command, after, more=""):
    return sh("check", command, after, ", type: gate" + more)


def test_a_route_reruns_the_target_and_the_phases_between_with_the_feedback(rig):
    rig.agents.add_python(WRITER)
    once = "test -e seen || { touch seen; echo shorter; exit 1; }"
    ending = rig.play(
        team(
            "name: write, agent: tally",
            "name: edit, agent: tally, depends_on: write",
            sh("aside", "echo . >> aside", "write"),
            gate(once, "edit", ", route_targets: [write]"),
        )
    )
    assert ending.state == "completed"
    rounds = ["write -", "edit - write", "write shorter", "edit shorter write"]
    assert (rig.read("ran").splitlines(), rig.read("aside")) == (rounds, ".\n")
    assert [facts["verdict"] for *_, facts in rig.events("gate.")] == ["ROUTE", "PASS"]
    assert rig.output("check")["data"] == {"verdict": "PASS"}


def test_a_spent_budget_asks_a_person_who_may_route_again_or_reject(rig):
    phases = sh("work", "echo . >> ran"), gate("false", "work", ", max_iterations: 1")
    answers = [Answer("ROUTE:work", "Try", "ada"), Answer("REJECT", "Hopeless", "ada")]
    ending = rig.play(team(*phases), answers=answers)
    assert ending == ("failed", "`check` failed: ada rejected it. Hopeless")
    assert len(rig.read("ran").split()) == 3
    first, _ = rig.reports("reviews/create")
    assert first["route_targets"] == ["work"]
    assert "as often as `max_iterations` allows (1)" in first["payload"]["message"]


def test_a_support_phase_runs_only_when_a_gate_routes_to_it(rig):
    rig.agents.add_python(WRITER)
    support = "support: [{name: mend, agent: tally}, {name: spare, agent: tally}]"
    check = gate("test -e ran || { echo broken; false; }", "work", ", route_targets: [mend, spare]")
    assert rig.play(team(sh("work", "true"), check, head=support)).state == "completed"
    assert rig.read("ran") == "mend broken work\n"
    assert rig.statuses == {"work": "done", "check": "done", "mend": "done", "spare": "skipped"}


def test_a_support_phase_that_failed_is_resumed(rig):
    support = "support: [{name: mend, commands: [{run: 'test -e ok && touch mended'}]}]"
    check = gate("test -e mended", "", ", route_targets: [mend]")
    assert rig.play(team(check, head=support)).error.startswith("`mend` failed")
    (rig.workspace / "ok").touch()
    assert rig.resume().state == "completed"


def test_a_phase_that_is_sent_back_while_it_runs_again_runs_once_more(rig):
    def until(condition):
        return f"until {condition}; do sleep 0.01; done"

    second_round = 'test "$(wc -l < ran)" -ge 2'
    both_routed = until(f'test "$(grep -c "^[^|]*sends the" {rig.home}/logs/runs/*/*)" = 2')
    work = sh("work", f"echo . >> ran; if {second_round}; then {both_routed}; fi")
    quick = sh("quick", second_round, "work", ", type: gate")
    slow = f"test -e seen || {{ touch seen; {until(second_round)}; false; }}"
    assert rig.play(team(work, quick, gate(slow, "work"))).state == "completed"
    assert len(rig.read("ran").split()) == 3


def test_a_run_parks_only_when_nothing_else_runs(rig):
    asked = f"until grep -q '^[^|]*waits for' {rig.home}/logs/runs/*/*; do sleep 0.01; done"
    assert rig.play(team(f"name: ok, {REVIEW}", sh("slow", asked)), answers=[PASS]).error == ""
    sent = [str(body) for body in rig.reports()]
    review, slow, waiting = (
        next(index for index, text in enumerate(sent) if words in text)
        for words in ("review_id", "'slow', 'status': 'done'", "phase.waiting")
    )
    assert review < slow < waiting
    assert [event[:2] for event in rig.events("phase.")] == [
        ("phase.waiting", "ok"),
        ("phase.resumed", "ok"),
    ]
    assert rig.reports("reviews/create")[0]["timeout_minutes"] == 5


def test_nobody_is_kept_waiting_on_a_run_that_has_failed(rig):
    assert rig.play(team(f"name: ok, {REVIEW}", sh("bad", "false"))).error.startswith("`bad`")
    assert rig.events("phase.") == [("phase.error", "bad", {"code": "command_failed"})]


def test_a_review_in_a_nested_team_outlives_a_restart(rig):
    inner = team(sh("x", "echo x >> ran"), f"name: ok, depends_on: x, {REVIEW}", name="inner")
    outer = team("name: n, type: team, team: '@acme/inner'", sh("z", "echo z >> ran", "n"))

    async def scenario():
        await rig.until_parked(rig.start(outer, inner))
        assert rig.reload().questions[0][0] == "n/ok"
        assert not rig.run.answer("another review", PASS)
        return await rig.finish(rig.run, [PASS])

    assert asyncio.run(scenario()).state == "completed"
    assert rig.read("ran").split() == ["x", "z"]
    assert len(rig.reports("reviews/create")) == 1
    assert [event[1] for event in rig.events("phase.")] == ["n", "ok", "n", "ok"]


def test_supplied_text_takes_the_type_that_the_team_or_else_the_agent_gives_it(rig):
    rig.agents.add_python(
        """
        if not ctx.inputs:
            ctx.input_required({"inputs": [{"name": "n", "type": "number"}, "dry", "tag"]})
        return {"text": "", "data": ctx.inputs}
        """
    )
    text = team("name: a, agent: tally", head="inputs: [{name: dry, type: boolean}]")
    rig.play(text, answers=[{"n": "3", "dry": "true", "tag": "4"}])
    assert rig.output("a")["data"] == {"n": 3, "dry": True, "tag": "4"}


def test_an_agent_that_lacks_inputs_is_invoked_again_with_them_and_its_checkpoint(rig):
    rig.agents.add_python(
        """
        if "colour" not in ctx.inputs:
            ctx.input_required({"message": "Which?", "inputs": ["colour"], "checkpoint": 7})
        return f"{ctx.inputs['colour']} {ctx.checkpoint} {ctx.messages[0]['content']}"
        """
    )
    rig.play(team("name: a, agent: tally"), answers=[{"size": 1}, {"colour": "blue"}])
    assert rig.output("a")["text"] == "blue 7 Which?"
    waits = [facts for *_, facts in rig.events("phase.waiting")]
    assert waits == [{"reason": "inputs", "inputs": ["colour"], "message": "Which?"}] * 2


def test_an_agent_hears_the_answer_to_its_question_even_after_a_restart(rig):
    rig.agents.add_python("return ctx.request_human_input('Which?')['comment']")
    blue = Answer("PASS", "Blue", "ada")
    rig.play(team("name: a, agent: tally"), answers=[blue])
    assert rig.output("a")["text"] == "Blue"

    async def scenario():
        await rig.until_parked(rig.start(team("name: a, agent: tally")))
        await rig.finish(rig.reload(), [blue])

    asyncio.run(scenario())
    assert rig.output("a")["text"] == "Blue"
    assert len(rig.reports("reviews/create")) == 2


def test_a_timeout_that_no_report_can_hold_fails_the_phase_and_not_the_daemon(rig):
    rig.agents.add_python("ctx.request_human_input({'message': 'Go?', 'timeout': 10**400})")
    ending = rig.play(team("name: a, agent: tally"))
    assert (ending.state, "`timeout` is too large" in ending.error) == ("failed", True)
