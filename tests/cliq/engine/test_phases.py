"""The order of phases, what they pass on, and how a run fails, stops and resumes."""

import asyncio
import json
from uuid import uuid4

import pytest

from cliq.core.errors import CliqError
from cliq.engine import CANCELLED, job, reporter
from cliq.protocol.states import RunState
from tests.support.engine import SLEEPER, assert_gone, files_holding, sh, team
from tests.support.texts import TYPED


def test_independent_phases_run_at_once_and_their_outputs_become_upstream(rig):
    rig.agents.add_python("return {'text': ctx.requirement, 'data': ctx.upstream}")
    meet = "touch {0}; until test -e {1}; do sleep 0.01; done; echo {0}"
    ending = rig.play(
        team(
            "name: join, agent: tally, depends_on: [left, right]",
            sh("left", meet.format("l", "r"), "first"),
            sh("right", meet.format("r", "l"), "first"),
            sh("first", "echo 1"),
        ),
        requirement="Do it",
    )
    assert ending == (RunState.COMPLETED, "")
    upstream = {"left": {"text": "l\n"}, "right": {"text": "r\n"}}
    assert rig.output("join") == {"text": "Do it", "data": upstream}


def test_only_so_many_agents_run_at_once(rig, monkeypatch):
    monkeypatch.setattr(job, "MAX_PARALLEL", 1)
    alone = "mkdir busy && sleep 0.02 && rmdir busy"
    inner = team(sh("a", alone), sh("b", alone), name="inner")
    outer = team("name: n, type: team, team: '@acme/inner'", sh("c", alone), sh("d", alone))
    assert rig.play(outer, inner).state == "completed"


def test_a_failure_skips_what_depends_on_it_and_lets_the_rest_finish(rig):
    ending = rig.play(
        team(
            sh("bad", "echo oops; exit 3"),
            sh("next", "true", "bad"),
            sh("last", "true", "next"),
            sh("aside", "true"),
            sh("later", "true", "aside"),
        )
    )
    assert ending.state == "failed"
    assert ending.error.startswith("`bad` failed: `echo oops; exit 3` exited with code 3.\noops")
    assert list(rig.statuses.values()) == ["failed", "skipped", "skipped", "done", "done"]
    entries = [entry for body in rig.reports("runs/update_status") for entry in body["phases"]]
    assert [entry["exit_code"] for entry in entries if entry["status"] == "failed"] == [3]
    assert rig.reports()[-1]["state"] == "failed"
    assert len(rig.reports("runs/update_status")) <= 4  # one for each moment, not for each status


def test_a_phase_past_its_timeout_fails_and_its_processes_end(rig):
    ending = rig.play(team(sh("slow", SLEEPER, more=", timeout: 0.005")))
    assert ending.error == "`slow` failed: It ran past its timeout of 0.005 min."
    if pid := rig.read("pid"):  # on a busy machine, it may not have got that far
        assert_gone(pid)


def test_a_team_phase_has_a_timeout_too(rig):
    outer = team("name: n, type: team, team: '@acme/inner', timeout: 0.002")
    ending = rig.play(outer, team(sh("slow", SLEEPER), name="inner"))
    assert ending.error == "`n` failed: It ran past its timeout of 0.002 min."


def test_cancel_ends_the_processes_of_a_nested_team(rig):
    async def scenario():
        outer = team("name: n, type: team, team: '@acme/inner'", sh("after", "true", "n"))
        started = rig.start(outer, team(sh("slow", SLEEPER), name="inner"))
        driving = asyncio.create_task(started.drive())
        await rig.until_written("pid")
        started.stop(CANCELLED)
        return await driving

    assert asyncio.run(scenario()) == CANCELLED
    assert_gone(rig.read("pid"))
    assert rig.statuses == {"n": "failed", "after": "skipped"}
    assert [body["state"] for body in rig.reports("runs/complete")] == ["cancelled"] * 2


def test_resume_repeats_only_what_did_not_finish_even_in_a_nested_team(rig):
    inner = team(
        sh("x", "echo x >> ran"), sh("y", "test -e ok && echo y >> ran", "x"), name="inner"
    )
    outer = team(
        sh("a", "echo a >> ran"),
        "name: n, type: team, team: '@acme/inner', depends_on: a",
        sh("z", "echo z >> ran", "n"),
    )
    assert rig.play(outer, inner).error.startswith("`n` failed: `y` failed")
    (rig.workspace / "ok").touch()
    assert rig.resume().state == "completed"
    assert rig.read("ran").split() == ["a", "x", "y", "z"]
    assert rig.resume("n").state == "completed"
    assert rig.read("ran").split()[4:] == ["x", "y", "z"]
    with pytest.raises(CliqError, match="no phase `nn`"):
        rig.resume("nn")


def test_a_nested_team_gets_its_args_and_upstream_and_is_a_run_of_its_own(rig):
    rig.agents.add_python("return f'{ctx.inputs} {list(ctx.upstream)}'")
    inner = team("name: x, agent: tally", name="inner", head="inputs: [{name: n, type: number}]")
    outer = team(
        sh("a", "true"),
        "name: sub, type: team, team: '@acme/inner', depends_on: a, args: {n: '{{inputs.n}}'}",
    )
    lease = str(uuid4())
    rig.play(outer, inner, inputs={"n": "3"}, lease_id=lease)
    assert rig.output("sub")["text"] == "{'n': 3} ['a']"
    root, nested = rig.reports("runs/create")
    assert (nested["parent_run_id"], nested["parent_phase"]) == (root["run_id"], "sub")
    assert nested["run_id"] != root["run_id"]
    assert {body["lease_id"] for body in rig.reports()} == {lease}


@pytest.mark.parametrize("quote", ["", '"', "'"])
def test_an_input_arrives_unchanged_in_a_command(rig, quote):
    text = """it's "$(touch x)"; *"""
    rig.play(team(sh("a", f"printf %s {quote}{{{{inputs.v}}}}{quote}")), inputs={"v": text})
    assert rig.output("a") == {"text": text}
    assert not list(rig.workspace.iterdir())


def test_no_secret_reaches_the_disk(rig, monkeypatch):
    declared = ["phrase", {"key": "region", "default": "north"}]
    rig.agents.add_python("pass", settings={"required": declared})
    (rig.home / "settings.json").write_text('{"agents.gemini.api_key": "local-canary"}')
    monkeypatch.setenv("LEAKED", "local-canary")
    inner = team(sh("x", "echo {{inputs.v}} | tee /dev/stderr | wc -c"), name="inner")
    outer = team(
        sh("a", "echo $LEAKED {{settings.agents.tally.region}}"),
        "name: n, type: team, team: '@acme/inner', args: {v: '{{settings.agents.tally.phrase}}'}",
    )
    given = {"settings": {"tally": {"phrase": "hub-canary"}}, "secret_keys": {"tally": ["phrase"]}}
    assert rig.play(outer, inner, **given).state == "completed"
    assert rig.output("a")["text"] == "•••• north\n"
    assert rig.output("n")["text"].split() == ["••••", "11"]
    assert files_holding("canary", rig.home) == [rig.home / "settings.json"]


def test_a_key_in_the_environment_is_redacted_though_no_agent_declares_it(rig, monkeypatch):
    monkeypatch.setenv("FORGE_API_KEY", "env-canary")
    rig.play(team(sh("a", "printenv FORGE_API_KEY")))
    assert rig.output("a")["text"] == "••••\n"
    assert files_holding("env-canary", rig.home) == []


def test_secrets_in_the_environment_are_known_by_many_names(rig, monkeypatch):
    secret = {
        "PGPASSWORD": "hunter22",
        "SECRET_KEY_BASE": "f00dfeed0123",
        "HUB_ENCRYPTION_KEYS": "new-k3y-1,old-k3y-2",
        "MYSQL_PWD": "my5ql-pass",
        "GITHUB_TOKEN_RO": "ghp_r3ad0nly",
    }
    plain = {
        "TOKEN_URL": "https://id.test/token",
        "MAX_TOKENS": "100000",
        "SECRET_KEY_FILE": "/run/secrets/none",
        "GOOGLE_APPLICATION_CREDENTIALS": str(rig.workspace),
        "TEST_DATABASE": "postgres://postgres:postgres@db/app",
    }
    for name, value in {**secret, **plain, "DSN": "postgres://app:p%40ss-w0rd@db"}.items():
        monkeypatch.setenv(name, value)
    command = f"printenv {' '.join([*secret, *plain])} DSN; echo old-k3y-2"
    rig.play(team(sh("a", command)))
    expected = ["••••"] * len(secret) + [*plain.values(), "postgres://app:••••@db", "••••"]
    assert rig.output("a")["text"].splitlines() == expected


def test_an_ordinary_word_on_the_machine_is_redacted_only_in_a_run_that_is_given_it(rig):
    rig.agents.add_python("return ctx.settings['password']", settings={"required": ["password"]})
    (rig.home / "settings.json").write_text(json.dumps({"agents.tally.password": "postgres"}))
    rig.play(team(sh("a", "echo image: postgres")))
    assert rig.output("a")["text"] == "image: postgres\n"
    rig.play(team("name: a, agent: tally"))
    assert rig.output("a")["text"] == "••••"


@pytest.mark.parametrize(("secret_keys", "shown"), [({}, "PROJECT"), ({"tally": ["key"]}, "••••")])
def test_the_hub_says_which_of_its_settings_are_secrets(rig, secret_keys, shown):
    keys = {"required": [{"key": "key", "secret": False}]}
    rig.agents.add_python("return ctx.credentials['key'] + '-123'", settings=keys)
    given = {"settings": {"tally": {"key": "PROJECT"}}, "secret_keys": secret_keys}
    rig.play(team("name: a, agent: tally"), **given)
    assert rig.output("a")["text"] == f"{shown}-123"


def test_a_setting_that_a_template_lacks_fails_the_phase_by_name(rig):
    ending = rig.play(team(sh("a", "echo {{settings.agents.gemini.api_key}}")))
    assert ending.error == "`a` failed: The setting `agents.gemini.api_key` has no value."


def test_what_a_stopped_agent_had_used_is_reported(rig):
    rig.agents.add_python(
        """
        ctx.report_usage({"model": "small", "tokens_in": 5})
        print("yes", file=open("used", "w"), flush=True)
        time.sleep(60)
        """
    )

    async def scenario():
        started = rig.start(team("name: a, agent: tally"))
        running = asyncio.create_task(started.drive())
        await rig.until_written("used")
        started.stop(CANCELLED)
        await running

    asyncio.run(scenario())
    at_once, report = rig.reports("runs/report_telemetry")
    assert at_once["total_tokens_in"] == 5
    assert report["total_tokens_in"] == 5
    assert [(each["model"], each["tokens_in"]) for each in report["models"]] == [("small", 5)]


def test_artifacts_are_queued_and_a_later_phase_gets_them(rig):
    rig.agents.add_python(
        """
        ctx.report_usage({"tokens_in": 5})
        if ctx.upstream:
            return open(ctx.get_artifact(ctx.upstream["a"]["text"])).read()
        return ctx.submit_artifact({"name": "notes.md", "content": "Hello"})["uri"]
        """
    )
    rig.play(team("name: a, agent: tally", "name: b, agent: tally, depends_on: a"))
    assert rig.output("b")["text"] == rig.read("notes.md") == "Hello"
    assert [body["name"] for body in rig.reports("artifacts/upload")] == ["notes.md"]
    assert {body["total_tokens_in"] for body in rig.reports("runs/report_telemetry")} == {5}


def test_log_lines_go_in_batches_and_a_runaway_log_is_cut(rig, monkeypatch):
    rig.play(team(sh("a", "seq 30000; printf '\\033[2Jend'")))
    chunks = [body["chunk"] for body in rig.reports("runs/append_logs")]
    assert "".join(chunks).split("\n")[1:-2] == [str(n) for n in range(1, 30001)]
    assert len(chunks) < 100
    assert " a | end\n" in rig.run.reporter.path.read_text()

    # Only with the time and the phase before each line do these pass the cap.
    monkeypatch.setattr(reporter, "MAX_LOG_BYTES", 1000)
    rig.play(team(sh("a", "seq 100"), sh("b", "echo unheard", "a")))
    assert "The log is cut here" in rig.run.reporter.path.read_text()
    assert "unheard" not in rig.run.reporter.path.read_text()


def test_a_run_is_forgotten_two_weeks_after_its_last_report_was_delivered(rig, monkeypatch):
    rig.play(team(sh("a", "true")))
    run_id = rig.run.record.id
    monkeypatch.setattr("cliq.engine.journal.KEPT_DAYS", -1)
    assert (rig.journal.forget_old(), rig.journal.held("rig")) == ([], [run_id])
    while report := rig.journal.outbox.first(run_id):
        rig.journal.outbox.remove(report)
    assert rig.journal.held("rig") == []
    assert rig.journal.forget_old() == [rig.journal.folder(run_id), rig.run.reporter.path]
    assert rig.journal.record(run_id) is None


def test_a_long_secret_that_a_nested_team_refuses_is_not_quoted_in_part(rig):
    rig.agents.add_python("pass", settings={"required": ["phrase"]})
    head = "inputs: [{name: v, type: select, choices: [red]}]"
    outer = team(
        "name: n, type: team, team: '@acme/inner', args: {v: '{{settings.agents.tally.phrase}}'}"
    )
    given = {"settings": {"tally": {"phrase": "canary" * 20}}, "secret_keys": {"tally": ["phrase"]}}
    ending = rig.play(outer, team(sh("x", "true"), name="inner", head=head), **given)
    assert "cannot take what `args` gives for `v`" in ending.error
    assert files_holding("canary", rig.home) == []


def test_a_log_that_cannot_be_written_costs_neither_the_run_nor_its_reports(rig, caplog):
    (rig.home / "logs").write_text("a file in the folder's place")
    assert rig.play(team(sh("a", "echo one"))).state == "completed"
    assert [body["chunk"] for body in rig.reports("runs/append_logs")][-1].endswith("one\n")
    assert caplog.text.count("Cannot write") == 1


def test_names_descriptions_and_lines_keep_what_people_type(rig):
    rig.agents.add_python(
        f"""
        for name in {TYPED!r}:
            print(name)
            open(name, "w").close()
            ctx.submit_artifact({{"path": name, "description": name}})
        ctx.submit_artifact({{"content": "", "name": "photo\\u202egnp.exe"}})
        """
    )
    assert r"`photo\u202egnp.exe` has a control" in rig.play(team("name: a, agent: tally")).error
    sent = [(each["name"], each["description"]) for each in rig.reports("artifacts/upload")]
    assert sent == [(name, name) for name in TYPED]
    log = rig.run.reporter.path.read_text()
    assert all(f"a | {name}\n" in log for name in TYPED)
