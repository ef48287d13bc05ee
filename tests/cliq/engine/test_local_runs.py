"""A team run from its files, in a process of its own, with no Hub."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.agents import Bench
from tests.support.engine import REVIEW, SLEEPER, assert_gone, sh, team
from tests.support.repositories import repository
from tests.support.servers import eventually


@pytest.fixture
def run(cliq):
    cliq.env["PATH"] = os.environ["PATH"]

    def run(line, stdin="", exits=0):
        with cliq.started(*line.split()) as process:
            out, err = process.communicate(stdin, timeout=60)
        assert process.returncode == exits, err
        return out, err

    return run


def test_it_works_here_with_a_team_beside_it_and_asks_for_reviews_at_the_terminal(cliq, run):
    cliq.write(
        "teams/inner/team.yml", team(sh("x", "echo {{inputs.v}} | tee -a ran"), name="inner")
    )
    nested = "name: n, type: team, team: '@acme/inner', args: {v: '{{inputs.v}}'}"
    cliq.write("teams/outer/team.yml", team(nested, f"name: ok, depends_on: n, {REVIEW}"))

    typed = "what?\nRoute n\nAgain\npass\nFine\n"
    out, err = run("run teams/outer -i v=hello", typed)

    assert (cliq.folder / "ran").read_text() == "hello\nhello\n"
    assert err.count("Type `pass`, `reject` or `route n`: ") == 3
    assert "n/x | hello\n" in out
    assert "said PASS. Fine" in out
    [log] = (cliq.home / "logs" / "runs" / "local").iterdir()
    assert f"Run {log.stem} completed.\nLog: {log}" in out
    assert log.read_text().count("n/x | hello\n") == 2


def test_every_cause_is_named_before_anything_runs(cliq):
    cliq.add_agent("home/agents/tally", settings={"required": ["api_key"]})
    phases = sh("a", "touch ran {{inputs.v}}"), "name: b, agent: tally", "name: c, agent: nobody"
    cliq.write("team.yml", team(*phases, "name: d, agent: claude-api, role: x"))
    err = cliq.run("run", "team.yml", exits=1).stderr
    for cause in ("`v` is required", "agents.tally.api_key", "agents path", "claude-api.api_key"):
        assert cause in err
    assert not (cliq.folder / "ran").exists()


def test_a_review_with_nobody_there_fails_the_run_which_can_be_resumed(cliq, run):
    cliq.write("team.yml", team(sh("a", "echo a >> ran"), f"name: ok, depends_on: a, {REVIEW}"))
    ended = json.loads(run("run . --json", exits=1)[0])
    assert ended["error"] == "`ok` waits for a person, and standard input has ended."
    assert [phase["status"] for phase in ended["phases"]] == ["done", "failed"]

    assert "completed" in run(f"resume {ended['run_id']}", "pass\n")[0]
    assert (cliq.folder / "ran").read_text() == "a\n"


def test_ctrl_c_cancels_the_run_and_ends_its_processes(cliq, run):
    cliq.write("team.yml", team(sh("slow", SLEEPER)))
    pid = cliq.folder / "pid"
    with cliq.started("run", ".") as process:
        eventually(lambda: pid.exists() and pid.read_text())
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    assert (process.returncode, "cancelled" in out) == (130, True)
    assert_gone(pid.read_text())


def test_another_terminal_can_cancel_it(cliq, run):
    cliq.write("team.yml", team(sh("slow", SLEEPER)))
    pid = cliq.folder / "pid"
    with cliq.started("run", ".") as process:
        eventually(lambda: pid.exists() and pid.read_text())
        [log] = (cliq.home / "logs/runs/local").iterdir()
        run(f"cancel {log.stem}")
        out, _ = process.communicate(timeout=60)
    assert (process.returncode, "cancelled" in out) == (1, True)


def test_a_run_outlasts_the_reader_of_its_output(cliq, run):
    cliq.write("team.yml", team(sh("a", "echo one"), sh("b", "echo two | tee ran", "a")))
    with cliq.started("run", ".") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == ("", 0)
    assert (cliq.folder / "ran").read_text() == "two\n"


def test_the_benchmark_prints_its_figure(cliq):
    command = [sys.executable, "-m", "tools.bench.engine", "--phases", "2", "--rounds", "1"]
    printed = subprocess.check_output(command, env=cliq.env, text=True)
    assert printed.startswith("a chain of 2 one-command phases: ")
    assert "\na chain of 2 echo phases: " in printed


def test_a_worktree_run_prints_its_diff_before_it_asks(cliq, run):
    repository(cliq.folder)
    cliq.write("team.yml", team(sh("a", "echo 3 >> app.txt"), f"name: b, depends_on: a, {REVIEW}"))
    out, err = run("run team.yml --worktree --ref main", "pass\n\n")

    assert "app.txt  modified\n@@ -1,2 +1,3 @@\n one\n two\n+3\n" in err
    assert "It has changes that are not committed." in out
    assert (cliq.folder / "app.txt").read_text() == "one\ntwo\n"


def test_what_one_person_cannot_do_in_this_folder_is_refused(cliq):
    cliq.write("one/team.yml", team("name: a, agent: echo", name="one"))
    each = "name: m, type: map, team: '@acme/one', over: [a], worktree: true"
    review = "name: r, type: gate, agent: hug, review: {reviewers: [ada], allow_self: false}"
    cliq.write("outer/team.yml", team(each, review))

    problems = cliq.json("run", "outer", exits=1)["problems"]
    assert [each["code"] for each in problems] == ["workspace_not_repository", "no_other_reviewer"]
    assert "not a git repository" in cliq.run("run", "one", "--worktree", exits=1).stderr


def test_it_asks_for_a_higher_budget_at_the_terminal_or_takes_one_from_a_resume(cliq, run):
    body = 'ctx.report_usage({"tokens_in": 100})\nreturn "ok"'
    Bench(cliq.folder).add_python(body)
    cliq.env["CLIQ_AGENTS_PATH"] = str(cliq.folder / "agents")
    later = (f"name: {name}, agent: tally, depends_on: {need}" for need, name in ("ab", "bc"))
    cliq.write("team.yml", team("name: a, agent: tally", *later, head="runs_on: [gpu]\n"))

    out, err = run("run . --max-total-tokens 100", "100\n\n200\n\n", exits=1)
    assert "ignores `runs_on`" in err
    assert "used 100 tokens already" in err
    assert "used 200 tokens, and its budget is 200. Go on with `cliq resume`" in out
    out, _ = run("resume --max-total-tokens 300")
    assert ("b: started" in out, "c: done" in out) == (False, True)
