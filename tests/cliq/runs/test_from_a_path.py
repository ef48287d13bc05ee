"""The same commands, for a run that was started from a path, with no Hub."""

import json
import os

from tests.support.servers import eventually

TEAM = """\
name: here
inputs: [{name: word, required: true}]
phases:
  - {name: say, commands: [{run: "echo {{inputs.word}}"}]}
  - name: ok
    depends_on: say
    type: gate
    agent: hug
    review: {reviewers: [{policy: any, channels: [ada]}]}
"""


def test_a_scoped_name_without_its_at_sign_gets_a_suggestion(cliq):
    assert "Did you mean `@acme/ship`?" in cliq.run("run", "acme/ship", exits=1).stderr
    assert "Cannot read" in cliq.run("run", "./ship", exits=1).stderr


def test_a_local_run_is_refused_started_watched_and_resumed(cliq):
    cliq.env["PATH"] = os.environ["PATH"]
    cliq.write("here/team.yml", TEAM)
    cliq.run("req", "Say it")
    assert "`word` is required" in cliq.run("run", "here/team.yml", exits=1).stderr

    with cliq.started("run", "here", "-i", "word=hello", "--name", "mine") as process:
        assert "ok: waits for a person\n" in iter(process.stdout.readline, "")
        eventually(lambda: cliq.json("status")["state"] == "awaiting_input")
        assert cliq.json("req") == {"requirement": None}
        with cliq.started("logs", "-f") as follower:
            assert "say | hello\n" in iter(follower.stdout.readline, "")
            process.kill()
            assert follower.wait(60) == 1

    about = cliq.json("status", "mine")
    assert (about["state"], about["requirement"]) == ("crashed", "Say it")
    assert cliq.run("status", about["run_id"][:4]).stdout.startswith("mine  crashed\n")
    assert "on no Hub" in cliq.run("artifacts", exits=1).stderr
    with cliq.started("resume", "--json") as process:
        assert json.loads(process.communicate("pass\n", timeout=60)[0])["state"] == "completed"
    assert cliq.run("logs", "-f").stdout.count("say | hello\n") == 1
