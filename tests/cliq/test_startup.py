"""Starting the command."""

import pytest

from hub import __version__


def imported_by(cliq, *args):
    report = cliq.run(*args, PYTHONPROFILEIMPORTTIME="1").stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_version_is_the_hubs(cliq):
    assert cliq.run("--version").stdout == f"cliq {__version__}\n"


def test_help_imports_nothing_slow(cliq):
    imported = imported_by(cliq, "--help")
    assert "typer" in imported
    assert not imported & {"django", "hub", "httpx", "rich", "yaml", "catalog.core.formats"}


def test_a_local_command_imports_neither_django_nor_the_http_client(cliq):
    assert not imported_by(cliq, "agent", "list") & {"django", "hub", "httpx"}


@pytest.mark.parametrize(
    "line",
    [
        "agnet",
        "agent register",
        "agent unregister tally --agent-version=",
        "login",
        "login --password-stdin",
        "login --token --username ada",
    ],
)
def test_bad_usage_exits_2(cliq, line):
    assert "Usage: cliq" in cliq.run(*line.split(), exits=2).stderr
