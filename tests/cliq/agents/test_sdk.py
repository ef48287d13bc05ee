"""The SDK does the same in Python and in Node."""

import shutil
import socket
import subprocess
import sys

import pytest

from cliq.core.budgets import Budget
from cliq.engine.invocation import Command, Failure, InputRequest, Output, ReviewRequest, Verdict

FIELDS = "requirement role settings inputs config upstream upstream_text messages checkpoint"


@pytest.fixture(params=["python", "node"])
def write(request, bench):
    """Adds an agent whose `on_invoke` has one of these bodies."""
    if request.param == "node" and not shutil.which("node"):
        pytest.skip("Node is not installed.")

    def write(python, node=None, base="StandardAgent", **manifest):
        if request.param == "python":
            return bench.add_python(python, base, **manifest)
        source = (
            f"import {{ {base}, AgentError }} from '@getcliqio/cliq-sdk';\n"
            f"class A extends {base} {{ async on_invoke(ctx) {{ {node or python} }} }}\n"
            "new A('tally').start();"
        )
        return bench.add(source, entry="index.js", **manifest)

    return write


def test_the_context_has_the_runs_data_and_nothing_is_written_beside_the_agent(bench, write):
    entry = write(
        f"return {{'data': [getattr(ctx, name) for name in '{FIELDS}'.split()]}}",
        f"return {{ data: '{FIELDS}'.split(' ').map((name) => ctx[name]) }}",
        settings={"required": ["region"]},
    )
    result = bench.run(
        requirement="Count é",
        fields={"role": "Be exact", "payload": {"mode": 1}},
        hub_settings={"region": "eu"},
        inputs={"n": 2},
        upstream={"a": Output("one\n"), "b": Output("two", [{"k": 1}])},
    )
    assert result.data == [
        *("Count é", "Be exact", {"region": "eu"}, {"n": 2}, {"mode": 1}),
        {"a": {"text": "one\n"}, "b": {"text": "two", "data": [{"k": 1}]}},
        '## a\none\n\n## b\ntwo\n[{"k": 1}]',
        *([], None),
    ]
    assert {path.name for path in entry.parent.iterdir()} == {"manifest.json", entry.name}
    assert bench.logged == ""


def test_logs_events_and_usage_arrive_in_order_before_the_first_terminator(bench, write):
    write(
        "ctx.log.debug('a'); ctx.log.info('b', {'n': 1}); ctx.log.warn('c'); ctx.log.error('d'); "
        "ctx.progress('Half', 50); ctx.emit('phase.waiting', [1]); "
        "ctx.report_usage({'tokens_in': 5, 'llm_calls': 1}); "
        "ctx.report_usage({'model': 'm', 'tokens_in': 2, 'tokens_out': 3}); "
        "ctx.report_usage({'model': 'm', 'tokens_cache_read': 1}); "
        "ctx.complete({'text': 'done'}); return 'too late'"
    )
    outcome = bench.outcome()
    usage = outcome.usage
    assert outcome.result == Output("done")
    assert (usage.tokens_in, usage.tokens_out, usage.llm_calls) == (7, 3, 1)
    assert +usage.by_model["m"] == {"tokens_in": 2, "tokens_out": 3, "tokens_cache_read": 1}
    assert bench.logged == '[debug] a\n[info] b {"n": 1}\n[warn] c\n[error] d\n'
    assert bench.events == [
        ("agent.progress", {"message": "Half", "percent": 50}),
        ("agent.phase.waiting", [1]),
    ]


def test_it_reads_what_is_left_of_the_budget_and_waits_for_more(bench, write):
    write(
        """
        ctx.report_usage({"tokens_in": 9})
        return {"data": [ctx.budget_left(), ctx.wait_for_budget()]}
        """,
        """
        ctx.report_usage({ tokens_in: 9 });
        return { data: [await ctx.budget_left(), await ctx.wait_for_budget()] };
        """,
    )
    bench.budget = Budget(5, 1.5)
    assert bench.run().data == [{"tokens": 0, "cost_usd": 1.5}, {"tokens": None, "cost_usd": None}]


def test_artifacts_go_and_come_back_and_a_person_answers(bench, write):
    write(
        """
        stored = ctx.submit_artifact({"name": "a.txt", "content": "é"})
        ctx.submit_artifact({"path": ctx.get_artifact(stored["uri"], "in/b.txt")})
        return {"text": ctx.request_human_input("Which?")["comment"], "data": stored["size"]}
        """,
        """
        const stored = await ctx.submit_artifact({ name: 'a.txt', content: 'é' });
        await ctx.submit_artifact({ path: await ctx.get_artifact(stored.uri, 'in/b.txt') });
        return { text: (await ctx.request_human_input('Which?')).comment, data: stored.size };
        """,
    )
    assert bench.run() == Output("Use blue.", 2)
    assert bench.artifacts == {"a.txt": "é".encode(), "b.txt": "é".encode()}
    assert bench.questions == [ReviewRequest("Which?")]


@pytest.mark.parametrize(
    ("python", "node", "code", "words"),
    [
        ("ctx.error('quota', 'Spent')", None, "quota", "Spent"),
        ("raise AgentError('a', 'b')", "throw new AgentError('a', 'b')", "a", "b"),
        ("raise KeyError('oops')", "throw new Error('oops')", "unhandled_error", "oops"),
        ("return {'txet': 'a'}", None, "bad_output", "`txet`"),
        ("return {'text': 7}", None, "call_refused", "must be text"),
    ],
)
def test_a_failure_has_a_code_and_a_reason(bench, write, python, node, code, words):
    write(python, node)
    result = bench.run()
    assert (result.code, words in result.message) == (code, True)


def test_a_parked_phase_starts_again_from_its_checkpoint(bench, write):
    parking = "ctx.input_required({'message': 'Pick', 'inputs': ['hue'], 'checkpoint': [4]})"
    answer = "{'data': [ctx.checkpoint, ctx.inputs]}"
    write(
        f"return {answer} if ctx.checkpoint else {parking}",
        f"return ctx.checkpoint ? {answer} : {parking}",
    )
    assert bench.run() == InputRequest("Pick", ({"name": "hue"},), [4])
    assert bench.run(checkpoint=[4], inputs={"hue": "red"}).data == [[4], {"hue": "red"}]


@pytest.mark.parametrize(
    ("python", "node", "verdict"),
    [
        ("ctx.pass_('ok')", "ctx.pass('ok')", Verdict("PASS", "ok")),
        ("ctx.route('b', ctx.check_results[0]['output'])", None, Verdict("ROUTE", "red\n", "b")),
        ("ctx.escalate('help')", None, Verdict("ESCALATE", "help")),
    ],
)
def test_a_gate_agent_sees_the_checks_and_gives_a_verdict(bench, write, python, node, verdict):
    write(python, node, "GateAgent", agent_type="gate")
    checks = [Command(["echo red; false"])]
    assert bench.run(is_gate=True, route_targets=["a", "b"], commands=checks) == verdict


def test_a_connector_gets_its_action_entries_and_credentials(bench, write):
    write(
        "return {'data': [ctx.action, ctx.sources, ctx.targets, ctx.credentials]}",
        base="ConnectorAgent",
        agent_type="connector",
        settings={"required": ["token", "site"]},
    )
    fields = {"action": "get", "sources": [{"name": "a"}], "target_entries": [{"name": "b"}]}
    result = bench.run(fields=fields, hub_settings={"token": "t", "site": "s"})
    assert result.data == ["get", [{"name": "a"}], [{"name": "b"}], {"token": "t"}]


def test_a_cli_agent_pipes_the_prompt_to_its_binary(bench, write):
    write(
        "ctx.binary, ctx.args = ctx.config[0], ctx.config[1:]; return super().on_invoke(ctx)",
        "[ctx.binary, ...ctx.args] = ctx.config; return super.on_invoke(ctx)",
        "CliAgent",
    )
    fields = {"role": "poet", "payload": ["tr", "a-z", "A-Z"]}
    assert bench.run(fields=fields, requirement="owls", feedback="rhyme") == Output(
        "# YOUR ROLE\nPOET\n\n# THE REQUIREMENT\nOWLS\n\n# WHY THIS WORK WAS SENT BACK\nRHYME"
    )
    failure = Failure("cli_failed", "`false` exited with code 1.")
    assert bench.run(fields={"payload": ["false"]}) == failure


def test_on_invoke_may_be_async_in_python(bench):
    bench.add(
        """
        from cliq.sdk import BaseAgent
        class A(BaseAgent):
            async def on_invoke(self, ctx):
                ctx.complete(self.name)
        A("named").start()
        """
    )
    assert bench.run() == Output("named")
    assert bench.logged == ""


def test_calls_to_the_daemon_ignore_proxy_settings(bench, write, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{refusing.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        write("return 'direct'")
        assert bench.run() == Output("direct")


def test_started_by_hand_an_agent_explains_itself_and_has_loaded_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "cliq.builtins.echo.agent"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    *imports, last = done.stderr.splitlines()
    assert (done.returncode, "`cliq run`" in last) == (1, True)
    loaded = {line.rpartition("|")[2].strip() for line in imports}
    assert not loaded & {"asyncio", "catalog", "dataclasses", "http.client", "subprocess"}
