"""When the engine sends a notice, what it says, and that none can harm a run."""

import asyncio
import json

import pytest

from cliq.engine import CANCELLED, Answer, Ending
from cliq.protocol.states import RunState
from tests.support.engine import REVIEW, SLEEPER, assert_gone, files_holding, sh, team

SENDER = """
    fate = ctx.phase_inputs["fate"]
    with open("notices", "a") as file:
        print(__import__("json").dumps(ctx.notice), file=file)
    if fate == "hang":
        open("pid", "w").write(str(os.getpid()))
        time.sleep(600)
    if fate == "fail":
        raise AgentError("down", f"No luck with {ctx.settings['token']}.")
    return "Paged."
"""
ALL = "notify: {on_complete: {agent: tally}, on_fail: {agent: tally}, on_escalate: {agent: tally}}"
RUN = "@acme/chain (night)"


@pytest.fixture(autouse=True)
def sender(rig):
    inputs = {"fate": {"type": "string", "required": False, "default": "send"}}
    settings = {"required": [], "optional": [{"key": "token"}]}
    rig.agents.add_python(SENDER, agent_type="notify", inputs=inputs, settings=settings)


def sent(rig, key="message"):
    return [json.loads(line)[key] for line in rig.read("notices").splitlines()]


def told(rig):
    return [(kind, phase, facts.get("code")) for kind, phase, facts in rig.events("notice.")]


def test_notices_go_out_in_order_and_before_the_ending(rig):
    own = "{agent: tally, message: '{{phases.a.data}}'}"
    data = sh("a", 'echo \'{"n": 1}\' > "$CLIQ_OUTPUT"', more=f", notify: {{on_complete: {own}}}")
    skipped = sh("b", "true", "a", f", if: false, {ALL}")
    ending = rig.play(team(data, skipped, head=ALL), name="night", url="http://hub/runs/1")

    assert ending.state == "completed"
    assert sent(rig) == ['{"n": 1}', f"{RUN}: the run completed."]
    assert (sent(rig, "event"), sent(rig, "url")) == (
        ["on_complete"] * 2,
        ["http://hub/runs/1"] * 2,
    )
    facts = {"event": "on_complete", "agent": "tally", "message": "Paged."}
    assert rig.events("notice.") == [("notice.sent", "a", facts), ("notice.sent", "", facts)]
    assert rig.reports()[-1]["state"] == "completed"


def test_on_fail_comes_after_the_last_retry_and_the_teams_after_its_final_phases(rig):
    said = "{{phases.a.status}}: {{phases.a.text}} / {{run.error}}"
    notify = f"notify: {{on_fail: {{agent: tally, message: '{said}'}}}}"
    flaky = sh("a", "echo no; exit 3", more=f", retries: 1, retry_delay: 0, {notify}")
    head = f"finally: [{{{sh('z', 'true', more=f', {ALL}')}}}]\n{ALL}"
    ending = rig.play(team(flaky, sh("b", "true", "a", f", {ALL}"), head=head), name="night")

    assert sent(rig) == [
        f"failed: no / {rig.run.root.phases['a'].state.error}".strip(),
        f"{RUN}: z completed.",
        f"{RUN}: the run failed.\n\n{ending.error.strip()}",
    ]


def test_a_wait_for_a_person_reaches_every_level_once_even_over_a_restart(rig):
    asks = "notify: {on_escalate: {agent: tally, message: '{{run.state}} {{phases.ok.status}}'}}"
    inner = team(f"name: ok, {REVIEW}, {asks}", name="inner")
    outer = team(
        "name: a, type: team, team: '@acme/inner', notify: {on_escalate: {agent: tally}}", head=ALL
    )

    async def scenario():
        await rig.until_parked(rig.start(outer, inner, name="night"))
        assert sorted(line.partition("\n")[0] for line in sent(rig)) == [
            *[f"{RUN}: a/ok waits for a person."] * 2,
            "awaiting_input running",
        ]
        return await rig.finish(rig.reload(), [Answer("PASS")])

    assert asyncio.run(scenario()).state == "completed"
    assert sent(rig, "event") == [*["on_escalate"] * 3, "on_complete"]


def test_a_budget_that_holds_several_phases_is_told_of_once(rig):
    body = 'ctx.report_usage({"tokens_in": 5})\nreturn "ok"'
    rig.agents.add_python(body, name="thinker", agent_type="llm")
    held = (f"name: {name}, agent: thinker, depends_on: a" for name in "bc")
    text = team("name: a, agent: thinker", *held, head=ALL)

    async def scenario():
        await rig.until_parked(rig.start(text, budget={"max_total_tokens": 5}))

    asyncio.run(scenario())
    assert sent(rig, "event") == ["on_escalate"]
    assert "its budget is 5" in sent(rig)[0]


def test_a_notice_that_fails_or_hangs_fails_nothing_and_shows_no_secret(rig):
    secret = "pager-key-0123456789"
    notices = [
        "{agent: tally, message: '{{phases.a.data.gone}}'}",
        "{agent: tally, fate: fail, message: 'Use {{settings.agents.tally.token}}'}",
        "{agent: tally, fate: hang, timeout: 0.0001}",
    ]
    phase = sh("a", "true", more=f", notify: {{on_complete: [{', '.join(notices)}]}}")
    settings = {"settings": {"tally": {"token": secret}}, "secret_keys": {"tally": ["token"]}}

    assert rig.play(team(phase, sh("b", "true", "a")), **settings).state == "completed"
    codes = ["value_missing", "down", "timeout"]
    assert told(rig) == [("notice.failed", "a", code) for code in codes]
    assert files_holding(secret, rig.home.parent) == []


def test_a_resume_sends_only_what_is_new(rig):
    phases = sh("a", "true", more=f", {ALL}"), sh("b", "test -e mended", "a")
    assert rig.play(team(*phases, head=ALL)).state == "failed"
    (rig.workspace / "mended").touch()

    assert rig.resume().state == rig.resume().state == "completed"
    assert sent(rig, "event") == ["on_complete", "on_fail", "on_complete"]


def test_a_daemon_that_stops_amid_the_last_notice_still_completes_the_run(rig):
    async def scenario():
        run = rig.start(
            team(sh("a", "true"), head="notify: {on_complete: {agent: tally, fate: hang}}")
        )
        driving = asyncio.create_task(run.drive())
        await rig.until_written("pid")
        run.stop(Ending(RunState.CRASHED, "The daemon was stopped."))
        return await driving

    assert asyncio.run(scenario()).state == "completed"
    assert told(rig) == [("notice.failed", "", "stopped")]
    assert_gone(rig.read("pid"))


def test_a_notice_that_a_kill_cut_short_is_reported_and_not_sent_again(rig):
    async def until_killed():
        run = rig.start(
            team(sh("a", "true"), head="notify: {on_complete: {agent: tally, fate: hang}}")
        )
        driving = asyncio.create_task(run.drive())
        await rig.until_written("pid")
        rig.journal.close()  # so that nothing more is saved
        driving.cancel()
        await asyncio.gather(driving, return_exceptions=True)

    asyncio.run(until_killed())
    assert rig.resume().state == "completed"
    assert (len(sent(rig)), told(rig)) == (1, [("notice.failed", "", "stopped")])


def test_a_cancel_is_no_failure(rig):
    async def scenario():
        run = rig.start(team(sh("a", SLEEPER, more=f", {ALL}"), head=ALL))
        driving = asyncio.create_task(run.drive())
        await rig.until_written("pid")
        run.stop(CANCELLED)
        return await driving

    assert (asyncio.run(scenario()).state, told(rig)) == ("cancelled", [])


def test_a_map_gives_notice_once_and_its_team_for_each_item(rig):
    notify = "notify: {on_complete: {agent: tally}}"
    each = f"name: m, type: map, over: [1, 2], team: '@acme/inner', {notify}"
    rig.play(team(each), team(sh("a", "true"), name="inner", head=notify), name="night")

    assert sorted(sent(rig)) == [f"{RUN}: {name} completed." for name in ("m", "m[0]", "m[1]")]


def test_no_phase_starts_while_git_commits(rig):
    commit = "time.sleep(0.2)\nopen('committed', 'w').close()"
    rig.agents.add_python(commit, name="git", version="9.0.0", agent_type="notify")
    first = sh("a", "true", more=", notify: {on_complete: {agent: git}}")

    assert rig.play(team(first, sh("b", "test -e committed", "a"))).state == "completed"


def test_a_local_run_is_refused_for_a_missing_setting_or_an_unknown_channel(cliq):
    head = "notify: {on_fail: {agent: email, channel: opps}}"
    cliq.write("team.yml", team(sh("a", "touch ran"), head=head))
    cliq.run("settings", "set", "agents.email.channels", '{"default": ["a@example.com"]}')

    found = cliq.json("run", ".", exits=1)["problems"]
    assert [each["code"] for each in found] == ["setting_missing", "unknown_channel"]
