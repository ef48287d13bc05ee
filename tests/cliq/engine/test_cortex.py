"""`ctx.cortex` in both SDKs, on the store of local runs."""

import shutil

import pytest

from cliq.core.cortex import Selector
from cliq.machine import cortex
from tests.support.engine import files_holding, team

SECRET = "hunter2-0a7c3e91d2"
NODE = """
import { AgentError, StandardAgent } from '@getcliqio/cliq-sdk';

class Agent extends StandardAgent {
  async on_invoke(ctx) {
    const before = ctx.cortex.query({ entity: 'rule' }).length;
    ctx.cortex.write('rule', { id: 1, by: 'node' });
    await ctx.cortex.write('rule', { id: '1' });
    try {
      ctx.cortex.write('rule', [1]);
    } catch (error) {
      const refusal = error instanceof AgentError && error.message;
      return { data: [before, await ctx.cortex.query({ id: 1 }), refusal] };
    }
  }
}
new Agent().start();
"""


def stored(**selector):
    return [each["data"] for each in cortex.query(Selector.read(selector), 100)]


def test_a_later_attempt_adds_no_copy_and_a_later_run_does(rig):
    rig.agents.add_python(
        "ctx.cortex.write('note', {'text': ctx.settings['api_token']})\n"
        "ctx.cortex.write('note', {'text': ctx.settings['api_token']})\n"
        "for state in ('begun', 'done'):\n"
        "    ctx.cortex.write('job', {'id': 7, 'state': state})\n"
        "    assert ctx.cortex.query({'entity': 'job'}) == [{'id': 7, 'state': state}]\n"
        "assert ctx.attempt > 1",
        name="writer",
        settings={"required": ["api_token"]},
    )
    text = team("name: write, agent: writer, retries: 1, retry_delay: 0")
    given = {
        "inputs": {"task": "any"},
        "settings": {"writer": {"api_token": SECRET}},
        "secret_keys": {"writer": ["api_token"]},
    }

    for notes in (2, 4):
        assert rig.play(text, **given).state == "completed"
        assert len(stored(entity="note")) == notes
    assert stored(id=7.0) == [{"id": 7, "state": "done"}]
    assert files_holding(SECRET, rig.home) == []


def test_a_query_past_the_limit_fails_and_says_what_to_do(rig, monkeypatch):
    monkeypatch.setattr("cliq.engine.invocation.cortex.MAX_RESULTS", 1)
    body = "for n in (1, 2):\n    ctx.cortex.write('n', {'id': n})\nctx.cortex.query()"
    rig.agents.add_python(body, name="greedy")

    assert "Add a field to narrow it" in rig.play(team("name: all, agent: greedy")).error


@pytest.mark.skipif(not shutil.which("node"), reason="It needs Node.")
def test_node_reads_the_phase_before_with_and_without_await(rig):
    rig.agents.add_python("ctx.cortex.write('rule', {'id': 1})", name="snake")
    rig.agents.add(NODE, "index.mjs", name="knot")

    ending = rig.play(team("name: a, agent: snake", "name: b, agent: knot, depends_on: [a]"))

    assert ending.state == "completed", ending.error
    refusal = "The daemon refused `cortex_write`. `data` must be a JSON object."
    assert rig.output("b")["data"] == [1, [{"id": 1, "by": "node"}], refusal]
    assert stored() == [{"id": 1, "by": "node"}, {"id": "1"}]
