"""The repository that the work is in. Git runs here without hooks, and without the token."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cliq.builtins.connector import OWN_FOLDER
from cliq.core.branches import REPOSITORY_VARIABLES
from cliq.core.wording import one_line, quote
from cliq.sdk import AgentError

_TIME_LIMIT = 600  # seconds, for one command
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "core.fsmonitor=false"),
    *("gc.auto=0", "maintenance.auto=false"),
)
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "LC_ALL": "C"}
_STAND_IN_AUTHOR = {"user.name": "Cliq", "user.email": "cliq@localhost"}
_OWN_FILES = f":(top,glob)**/{OWN_FOLDER}/**"


class GitError(AgentError):
    def __init__(self, message: str) -> None:
        super().__init__("git_failed", message)


@dataclass
class Git:
    folder: Path
    token: str = field(repr=False)  # to keep out of its environment
    settings: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, repr=False)

    def run(self, *words: str, stdin: str = "", settings: tuple[str, ...] = ()) -> str:
        chosen = (*_SETTINGS, *self.settings, *settings)
        inherited = {
            name: text
            for name, text in os.environ.items()
            if name not in REPOSITORY_VARIABLES and text.strip() != self.token
        }
        try:
            done = subprocess.run(
                ["git", *(word for each in chosen for word in ("-c", each)), *words],
                cwd=self.folder,
                env={**inherited, **_UNATTENDED, **self.env},
                input=stdin.encode(errors="replace"),
                capture_output=True,
                timeout=_TIME_LIMIT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"`git {words[0]}` took more than {_TIME_LIMIT} seconds.") from None
        if done.returncode:
            said = one_line(done.stderr.decode(errors="replace")).rstrip(".")
            raise GitError(f"`git {words[0]}` failed: {said or f'code {done.returncode}'}.")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def ask(self, *words: str) -> str:
        """As `run`, but empty if git refuses."""
        try:
            return self.run(*words)
        except GitError:
            return ""


class Checkout(Git):
    def require_repository(self) -> None:
        """A folder that merely lies below one, as all do below one of dotfiles, is not in it."""
        if not (self.folder / ".git").exists() and not self.ask("rev-parse", "--verify", "HEAD:./"):
            raise AgentError(
                "no_repository",
                "The workspace is not a git repository. Run the team in a workspace that is one, "
                "or name its folder in `project_dir`.",
            )

    def remote_url(self, name: str) -> str:
        """Git's rewriting may lead to a mirror, so it counts only for a short form like `gh:`."""
        self.require_repository()
        if not (url := self.ask("config", "--get", f"remote.{name}.url")):
            message = f"The repository has no remote {quote(name)}. Check the setting `remote`."
            raise AgentError("no_remote", message)
        return url if "://" in url or "@" in url else self.run("remote", "get-url", "--", name)

    @property
    def branch(self) -> str:
        return self.ask("symbolic-ref", "HEAD").removeprefix("refs/heads/")

    @property
    def head(self) -> str:
        if not (commit := self.ask("rev-parse", "--verify", "HEAD")):
            raise GitError("The repository has no commit yet.")
        return commit

    def path(self, name: str) -> Path:
        """Where the repository keeps something."""
        return (self.folder / self.run("rev-parse", "--git-path", name)).resolve()

    def stage(self) -> None:
        if self.run("ls-files", "--unmerged", ":/"):
            raise GitError("The repository has conflicts that are not resolved.")
        self.run("add", "--all", ".")
        self.run("reset", "--quiet", "HEAD", "--", _OWN_FILES)

    def differs_from(self, commit: str) -> bool:
        """Whether what is staged does, apart from our own folder."""
        others = (":/", f":(top,glob,exclude)**/{OWN_FOLDER}/**")
        return bool(self.run("diff-index", "--cached", "--name-only", commit, "--", *others))

    def has_committed_own_files(self, *published: str) -> bool:
        options = ("--full-history", "--max-count=1", "HEAD", "--not", *published)
        return bool(self.run("rev-list", *options, "--", _OWN_FILES))

    def undo_commits_since(self, commit: str) -> None:
        """Their changes stay staged, except those in our own folder."""
        self.run("reset", "--soft", commit)
        self.run("reset", "--quiet", "HEAD", "--", _OWN_FILES)

    def commit(self, message: str) -> None:
        if self.differs_from("HEAD") or self.ask("rev-parse", "--verify", "MERGE_HEAD"):
            unset = (key for key in _STAND_IN_AUTHOR if not self.ask("config", "--get", key))
            author = tuple(f"{key}={_STAND_IN_AUTHOR[key]}" for key in unset)
            options = ("--quiet", "--cleanup=whitespace", "--file=-")
            self.run("commit", *options, stdin=message, settings=author)
