"""A run at its budget: what is held, what goes on, and what a raise leads to."""

import asyncio

from cliq.core.budgets import Budget
from cliq.engine import CANCELLED
from tests.support.engine import sh, team

SPEND = 'ctx.report_usage({"model": "home-made", "tokens_in": 60, "tokens_out": 40})'
NOTE = 'open("calls", "a").write(ctx.phase + " ")'
ONCE = f"{NOTE}\n{SPEND}\nreturn 'ok'"


def thinker(rig, body=ONCE):
    rig.agents.add_python(body, name="thinker", agent_type="llm")


def think(name, after=""):
    return f"name: {name}, agent: thinker, depends_on: [{after}]"


def waits(rig):
    return [(label, question.kind) for label, question in rig.run.questions]


async def parked(run):
    await asyncio.wait_for(run.parked.wait(), 60)


def test_no_llm_phase_starts_at_the_limit_and_the_wait_outlasts_a_restart(rig):
    thinker(rig)
    text = team(think("a"), sh("plain", "true", "a"), think("b", "a"), think("c", "b"))

    async def whole():
        await rig.until_parked(rig.start(text, budget={"max_total_tokens": 100}))
        assert rig.statuses == {"a": "done", "plain": "done", "b": "pending", "c": "pending"}
        run = rig.reload()
        driving = asyncio.create_task(run.drive())
        run.raise_budget(Budget(200))
        await parked(run)
        assert waits(rig) == [("c", "budget")]
        run.raise_budget(Budget(201))
        return await driving

    assert asyncio.run(whole()).state == "completed"
    assert rig.read("calls") == "a b c "
    said = [(facts["reason"], facts["message"]) for _, _, facts in rig.events("phase.waiting")]
    assert said == [
        ("budget", "The run has used 100 tokens, and its budget is 100."),
        ("budget", "The run has used 200 tokens, and its budget is 200."),
    ]


def test_an_agent_that_only_reports_is_held_alive_and_a_cancel_still_cleans_up(rig):
    rig.agents.add_python(f"while True:\n    {NOTE}\n    {SPEND}")
    finals = f"finally: [{{{sh('tidy', 'echo 1 > tidied')}}}, {{name: sum, agent: tally}}]\n"
    text = team("name: loop, agent: tally", head=finals)

    async def whole():
        run = rig.start(text, budget={"max_total_tokens": 250})
        driving = asyncio.create_task(run.drive())
        await parked(run)
        assert rig.read("calls").split() == ["loop"] * 3
        run.raise_budget(Budget(500))
        await parked(run)
        run.stop(CANCELLED)
        return await driving

    assert asyncio.run(whole()) == CANCELLED
    assert (rig.read("calls").split(), rig.read("tidied")) == (["loop"] * 5, "1\n")
    assert "used 500 tokens" in rig.run.root.phases["sum"].state.error


def test_the_wait_does_not_count_against_the_timeout(rig):
    thinker(rig, f"{SPEND}\nctx.wait_for_budget()\nreturn 'ok'")

    async def whole():
        run = rig.start(team(think("a") + ", timeout: 5"), budget={"max_total_tokens": 100})
        driving, loop = asyncio.create_task(run.drive()), asyncio.get_running_loop()
        await parked(run)
        loop.time = lambda now=loop.time: now() + 3600
        run.raise_budget(Budget(200))
        return await driving

    assert asyncio.run(whole()).state == "completed"


def test_a_nested_teams_budget_caps_each_item_and_a_model_without_a_price_is_not_free(rig):
    body = f"{NOTE}\nleft = ctx.wait_for_budget()\n{SPEND}\nreturn str(left)"
    thinker(rig, body)
    inner = team(think("a"), think("b", "a"), name="inner", head="budget: {max_total_tokens: 90}\n")
    each = "name: each, type: map, over: [1], team: '@acme/inner'"

    async def whole():
        run = rig.start(team(each, think("last", "each")), inner)
        driving = asyncio.create_task(run.drive())
        await parked(run)
        [(label, question)] = run.questions
        assert (label, question.message) == (
            "each[0]/b",
            "The nested run `each[0]` has used 100 tokens, and its budget is 90.",
        )
        run.raise_budget(Budget(max_cost_usd=5))
        await parked(run)
        [(label, question)] = run.questions
        assert label == "last"
        assert "no price for `home-made`" in question.message
        run.raise_budget(Budget(1000))
        return await driving

    assert asyncio.run(whole()).state == "completed"
    assert rig.output("last")["text"] == str({"tokens": 800, "cost_usd": None})


def test_parallel_agents_share_it_and_one_that_was_paused_starts_again_after_a_restart(rig):
    thinker(
        rig, f"for _ in range(2):\n    ctx.wait_for_budget()\n    {NOTE}\n    {SPEND}\nreturn 'ok'"
    )

    async def whole():
        await rig.until_parked(
            rig.start(team(think("a"), think("b")), budget={"max_total_tokens": 1})
        )
        assert waits(rig) == [("a", "budget"), ("b", "budget")]
        before = len(rig.read("calls").split())
        assert before <= 2
        run = rig.reload()
        run.raise_budget(Budget(1000))
        assert (await run.drive()).state == "completed"
        assert run.ledger.spent.tokens == 100 * (before + 4)

    asyncio.run(whole())
