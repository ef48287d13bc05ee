"""Adding MCP servers to a CLI's file in the workspace, for as long as phases need them there."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import json5

from cliq.builtins.reach import git
from cliq.sdk import AgentError


@contextmanager
def servers_added(file: Path, servers: dict[str, Any]) -> Iterator[None]:
    """Phases that run side by side share the file, and the last to end puts the original back.

    The original waits on disk beside it (empty if there was none), so a crash cannot lose it.
    """
    if not servers:
        yield
        return
    folder, original = file.parent, file.with_name(f"{file.name}.before-cliq")
    with _locked(folder.parent):
        config = read_config(original if original.exists() else file)
        config["mcpServers"] = config.get("mcpServers", {}) | servers
        folder.mkdir(exist_ok=True)
        _hide_from_git(file, is_hidden=True)
        if not original.exists():
            file.touch()
            file.rename(original)
        draft = file.with_name(f"{file.name}.draft")
        draft.write_text(json.dumps(config, indent=2))
        draft.replace(file)
        users = os.open(folder, os.O_RDONLY)
        fcntl.flock(users, fcntl.LOCK_SH)
    try:
        yield
    finally:
        with _locked(folder.parent):
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _restore(file, original)
            os.close(users)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def read_config(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text("utf-8-sig") if file.exists() else ""
        [config] = json5.loads(f"[{text}\n]") or [{}]  # the CLIs allow comments, even alone
    except (ValueError, RecursionError) as error:
        raise AgentError("bad_config", f"{file} is not valid JSON: {error}.") from None
    if not isinstance(config, dict) or not isinstance(config.get("mcpServers", {}), dict):
        raise AgentError("bad_config", f"{file} and its `mcpServers` must be JSON objects.")
    return config


def _hide_from_git(file: Path, *, is_hidden: bool) -> None:
    """So that neither the model nor a phase beside it commits the file, or its original."""
    flag = "--skip-worktree" if is_hidden else "--no-skip-worktree"
    git(file.parent, "update-index", flag, "--", file.name)  # if it is tracked
    for path in git(file.parent, "rev-parse", "--git-path", "info/exclude"):
        excludes = file.parent / path
        excludes.parent.mkdir(exist_ok=True)
        # A repository's worktrees share the list, so each has an entry of its own.
        entry = os.fsencode(f"\n# While Cliq uses {file}\n**/{file.parent.name}/{file.name}*\n")
        with _locked(excludes.parent):
            others = excludes.read_bytes().replace(entry, b"") if excludes.exists() else b""
            excludes.write_bytes(others + entry if is_hidden else others)


def _restore(file: Path, original: Path) -> None:
    original.replace(file)
    _hide_from_git(file, is_hidden=False)
    if not file.stat().st_size:
        file.unlink()
        with suppress(OSError):  # it holds other files
            file.parent.rmdir()
