"""A repository that runs share: whether a folder is in one, taking turns in it, and fetching."""

import asyncio
import fcntl
import os
import re
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from cliq.core.branches import is_ref
from cliq.core.wording import quote
from cliq.engine.git.program import Git, GitError, RefusedError, environment

_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")
_FETCHED = "refs/cliq/fetched"
_LOCK_TRIES = 4
# A folder that merely lies below a repository, as all do below one of dotfiles, is not in it.
_IS_TRACKED = ("rev-parse", "--verify", "HEAD:./")


def is_repository(folder: Path) -> bool:
    """Whether it can give worktrees. It blocks, so it is not for the event loop."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if _has_git_above(folder):
            command, env = ["git", *_IS_TRACKED], environment()
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, timeout=10)
            return done.returncode == 0
    return False


async def is_in_git(folder: Path) -> bool:
    """A repository without a commit counts too."""
    if _has_git(folder):
        return True
    return _has_git_above(folder) and bool(await Git(folder).ask(*_IS_TRACKED))


def _has_git_above(folder: Path) -> bool:
    return any(map(_has_git, (folder, *folder.parents)))


def _has_git(folder: Path) -> bool:
    """A sandbox can leave an empty `.git` folder behind, which is no repository."""
    git = folder / ".git"
    return os.path.isfile(git) or os.path.lexists(git / "HEAD")  # noqa: PTH113  (is_file can raise)


@asynccontextmanager
async def taking_turns(git: Git) -> AsyncIterator[None]:
    """Git fails rather than wait for its own locks, and trips over a worktree that is half made.

    The lock is on the repository's folder itself, so it holds between processes and leaves no file.
    """
    descriptor = os.open(await git.path("--git-common-dir"), os.O_RDONLY)
    try:
        while not _try_lock(descriptor):
            await asyncio.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


async def commit_at(git: Git, ref: str) -> str:
    """The remote's ref of that name as it is now, or else the repository's own."""
    if not is_ref(ref):
        raise GitError(f"{quote(ref)} is not the name of a branch or a tag, or a commit's id.")
    if _COMMIT_ID.fullmatch(ref) and (found := await git.commit(ref)).startswith(ref):
        return found
    remotes = (await git.text("remote")).splitlines()
    remote, _, name = ref.partition("/")
    if remote not in remotes or not is_ref(name):
        remote, name = "origin" if "origin" in remotes else next(iter(remotes), ""), ref
    if found := (remote and await _fetch(git, remote, name)) or await git.commit(ref):
        return found
    where = f"Neither the repository nor its remote {quote(remote)} has"
    raise GitError(f"{where if remote else 'The repository does not have'} the ref {quote(ref)}.")


async def _fetch(git: Git, remote: str, name: str) -> str:
    """Empty if the remote has no such ref. One that cannot be reached is an error."""
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    async with taking_turns(git):
        for tries_left in reversed(range(_LOCK_TRIES)):
            try:
                await git.run("fetch", *options, "--", remote, f"+{name}:{_FETCHED}")
                break
            except RefusedError as refusal:
                if "couldn't find remote ref" in refusal.message:
                    return ""
                if not (tries_left and "cannot lock ref" in refusal.message):
                    raise
                await asyncio.sleep(0.5)  # its owner, or a phase, is fetching too
        found = await git.commit(_FETCHED)
        await git.run("update-ref", "-d", _FETCHED)
        return found
