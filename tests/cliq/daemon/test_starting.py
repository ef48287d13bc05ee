"""What stops cliqd before it has reached a Hub."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("line", "env", "status", "words"),
    [
        ("", {}, 1, "Run `cliq login`, or set CLIQ_DAEMON_TOKEN."),
        ("", {"CLIQ_DAEMON_TOKEN": "cliq_tok_mine"}, 1, "does not hold a realm token"),
        ("--realm prod", {"CLIQ_DAEMON_TOKEN": "cliq_dt_x"}, 1, "decides the realm"),
        ("--workspace repo=missing", {}, 2, "`missing` is not a folder"),
    ],
)
def test_a_mistake_is_named(cliq, line, env, status, words):
    done = subprocess.run(
        [sys.executable, "-m", "cliq.daemon", *line.split()],
        env=cliq.environment(**env),
        cwd=cliq.folder,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, words in done.stderr) == (status, True), done.stderr
