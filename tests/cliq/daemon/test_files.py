"""A file that cannot be read, written or removed does not end the daemon."""

import asyncio
import shutil

import pytest

from cliq.daemon.builds import Builder
from cliq.daemon.inventory import take_inventory_or_fault
from cliq.engine.journal import remove
from cliq.machine import files, settings

UNREADABLE = "x" * 300  # even for root, as a folder is on a mount that has gone


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CLIQ_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLIQ_AGENTS_PATH", raising=False)
    settings.put("agents.jira.api_token", "a secret of this machine")
    return tmp_path / "home"


def inventory(**workspaces):
    async def take():
        return take_inventory_or_fault(workspaces, Builder(print), print)

    return asyncio.run(take())


def test_a_workspace_that_cannot_be_read_is_not_offered(home):
    found = inventory(lost=home / UNREADABLE, fine=home)
    assert (found.workspaces, found.faults) == (["fine"], [])


def test_a_home_that_cannot_be_used_is_a_fault(home):
    (home / "fingerprints.lock").mkdir()
    assert "fingerprints.lock" in inventory().faults[0]

    shutil.rmtree(home)
    assert inventory().faults == [f"Cannot use {home}: No such file or directory."]


def test_an_old_log_that_cannot_be_removed_does_not_keep_the_others(home):
    (old := home / "old.log").touch()
    asyncio.run(remove([home / "settings.json" / "stuck.log", old]))
    assert not old.exists()


def test_a_save_that_fails_leaves_no_copy_of_a_secret(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IsADirectoryError):
        files.save(tmp_path / "taken", {"token": "a secret"})
    assert [each.name for each in tmp_path.iterdir()] == ["taken"]
