"""What stops cliqd before it has reached a Hub."""

import pytest

from cliq.daemon.cli import main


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
    assert words in cliq.run(*line.split(), exits=status, program=main, **env).stderr
