import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from hub import __version__
from tools.local_hub import ROOT


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    def read(**variables):
        for name, value in {"HUB_DATA_DIR": str(tmp_path), **variables}.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(ROOT / "hub/settings.py"))

    return read


@pytest.mark.parametrize(
    "line",
    [
        "HUB_URL=https://example.com/cliq",
        "HUB_URL=https://example.com?cliq",
        "HUB_URL=hub.example.com",
        "HUB_URL=http://[::1",
        "HUB_URL=https://example.com:99999",
        "HUB_URL=https://ada:canary@example.com",
        "HUB_DATA_DIR=/dev/null/data",
        "DATABASE_URL=mysql://ada:canary@db/hub",
        "DATABASE_URL=postgres://ada:canary@db:port/hub",
        "DATABASE_URL=hub",
        "REDIS_URL=localhost:6379",
        "REDIS_URL=redis://:canary@cache:port/0",
        "REDIS_URL=rediss://:canary@cache/0?ssl_cert_reqs=perhaps",
        "HUB_DEBUG=maybe",
        "HUB_PROXY_COUNT=two",
        "HUB_IDLE_SECONDS=0",
        "HUB_RUN_RETENTION_DAYS=99999999999",
        "HUB_MAX_LOG_MB=10MB",
        "HUB_MAX_ARTIFACT_MB=-1",
        "HUB_MAX_ARTIFACT_MB=inf",
    ],
)
def test_a_malformed_variable_is_named_without_its_password(settings_with, line):
    name, _, value = line.partition("=")

    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        settings_with(**{name: value})

    assert "canary" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "typed", "setting", "value"),
    [
        ("HUB_URL", " HTTPS://Hub.Example.com:443/ ", "HUB_URL", "https://hub.example.com"),
        ("HUB_URL", "http://[::1]:8000", "HUB_URL", "http://[::1]:8000"),
        ("HUB_URL", "https://bücher.example", "HUB_URL", "https://xn--bcher-kva.example"),
        ("HUB_OPEN_SIGNUP", "Yes\r", "OPEN_SIGNUP", True),
        ("HUB_MAX_LOG_MB", "0.5", "MAX_LOG_BYTES", 2**19),
        ("HUB_GIT_SECONDS", "", "GIT_SECONDS", 30),
    ],
)
def test_a_variable_is_read_as_people_type_it(settings_with, name, typed, setting, value):
    assert settings_with(**{name: typed})[setting] == value


def test_the_command_says_it_in_one_line(local_hub):
    local_hub.env["HUB_URL"] = "https://example.com/cliq"

    done = local_hub.manage("serve")

    [line] = done.stderr.splitlines()
    assert (done.returncode, "cannot be served under a path" in line) == (1, True)


@pytest.mark.parametrize("command", ["deactivate ada", "rotate_keys", "backup nowhere"])
def test_a_command_that_finds_another_database_names_the_variables(empty_hub, command):
    done = empty_hub.manage(*command.split())

    [line] = done.stderr.splitlines()
    assert (done.returncode, "holds no Hub. Set DATABASE_URL" in line) == (1, True)


def test_the_version_is_the_hubs_own(empty_hub):
    assert empty_hub.manage("--version").stdout == f"cliq-hub {__version__}\n"
