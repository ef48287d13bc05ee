"""Running git, with nobody there to answer it and without holding up the event loop."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cliq.core.branches import REPOSITORY_VARIABLES
from cliq.core.errors import CliqError
from cliq.core.limits import MEGABYTE
from cliq.core.wording import one_line
from cliq.engine.invocation.processes import inherited_environment, started

TIME_LIMIT = 300  # seconds, for one command
MAX_OUTPUT_BYTES = 16 * MEGABYTE

_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_SETTINGS = (
    # Each of these would leave something running, or write to the owner's repository.
    *("gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false", "core.splitIndex=false"),
    *("core.safecrlf=false", "submodule.recurse=false"),
)


class GitError(CliqError):
    pass


class RefusedError(GitError):
    """Git ran, and exited with an error."""


def environment() -> dict[str, str]:
    ours = inherited_environment().items()
    return {name: text for name, text in ours if name not in REPOSITORY_VARIABLES} | _UNATTENDED


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    settings: tuple[str, ...] = ()

    async def run(self, *words: str, stdin: bytes = b"") -> bytes:
        """What it printed. That stops growing once it is longer than `MAX_OUTPUT_BYTES`."""
        printed, complaint = bytearray(), bytearray()
        options = (word for each in (*_SETTINGS, *self.settings) for word in ("-c", each))
        try:
            async with (
                asyncio.timeout(TIME_LIMIT),
                started(
                    ["git", *options, *words],
                    cwd=self.folder,
                    env=environment() | dict(self.env),
                    stdin=stdin,
                    stdout=lambda chunk: _keep(chunk, printed),
                    stderr=lambda chunk: _keep(chunk, complaint),
                ) as process,
            ):
                code = await process.wait()
        except TimeoutError:
            raise GitError(f"`git {words[0]}` took more than {TIME_LIMIT} seconds.") from None
        except CliqError as error:
            raise GitError(error.message) from None
        if code:
            said = one_line(complaint.decode(errors="replace")) or f"It exited with {code}."
            raise RefusedError(f"`git {words[0]}` failed: {said}")
        return bytes(printed)

    async def text(self, *words: str) -> str:
        return (await self.run(*words)).decode(errors="surrogateescape").removesuffix("\n")

    async def ask(self, *words: str) -> str:
        """As `text`, but empty if git refuses."""
        with suppress(RefusedError):
            return await self.text(*words)
        return ""

    async def commit(self, name: str) -> str:
        """Its id, or empty if there is none of that name."""
        return await self.ask("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")

    async def branch(self) -> str:
        """The one that is checked out, if any."""
        return (await self.ask("symbolic-ref", "HEAD")).removeprefix("refs/heads/")

    async def path(self, option: str, *words: str) -> Path:
        """Where the repository keeps something."""
        return self.folder / await self.text("rev-parse", option, *words)


def _keep(chunk: bytes, kept: bytearray) -> None:
    if len(kept) <= MAX_OUTPUT_BYTES:
        kept += chunk
