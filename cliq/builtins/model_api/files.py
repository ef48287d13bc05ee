"""Tools that read and write the workspace's files, and nothing outside it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import Field

from cliq.builtins.model_api.calls import Call
from cliq.builtins.model_api.tools import MAX_RESULT, Tool
from cliq.core.errors import CliqError
from cliq.core.limits import MEGABYTE, TooLargeError, require_size
from cliq.core.paths import inside
from cliq.core.wording import quote

_MAX_FILE_BYTES = 5 * MEGABYTE
_MAX_LISTED = 1_000
_MAX_MATCHES = 200
_LONGEST_MATCH = 300
_UNSEARCHED = ("node_modules", ".venv", "__pycache__")


class Workspace:
    def __init__(self, root: str, cliq_home: str) -> None:
        self.root = Path(root).resolve()
        # A local run may start in a folder that holds the machine's own tokens and settings.
        home = Path(cliq_home).resolve()
        self._home = None if home in self.root.parents else home

    def find(self, path: str) -> Path:
        is_root = os.path.normpath(self.root / path) == str(self.root)
        found = self.root if is_root else inside(self.root, path)
        # Whoever writes a hook or a setting of git's can run any program.
        if ".git" in map(str.casefold, (*Path(path).parts, *found.relative_to(self.root).parts)):
            raise CliqError(f"{quote(path)} is one of git's own files, which are out of reach.")
        if self._home and found.is_relative_to(self._home):
            raise CliqError(f"{quote(path)} is one of Cliq's own files, which are out of reach.")
        return found

    def read(self, path: str) -> str:
        file = self.find(path)
        if not file.is_file():
            raise CliqError(f"There is no file {quote(path)}.")
        require_size(file.stat().st_size, _MAX_FILE_BYTES, quote(path))
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := file.read_bytes().decode()):
                return text
        raise CliqError(f"{quote(path)} is not UTF-8 text.")

    def write(self, path: str, text: str) -> None:
        file, content = self.find(path), text.encode(errors="replace")
        require_size(len(content), _MAX_FILE_BYTES, quote(path))
        if file.exists() and not file.is_file():
            raise CliqError(f"{quote(path)} is not a plain file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)

    def files_under(self, path: str) -> Iterator[str]:
        """Links to folders are not followed."""
        top = self.find(path)
        if top.is_file():
            yield str(top.relative_to(self.root))
        elif not top.is_dir():
            raise CliqError(f"There is no folder {quote(path)}.")
        for folder, folders, files in os.walk(top):
            folders[:] = sorted(
                name
                for name in folders
                if name not in (".git", *_UNSEARCHED) and Path(folder, name) != self._home
            )
            names = sorted(name for name in files if name != ".git")
            yield from (str(Path(folder, name).relative_to(self.root)) for name in names)


class Read(Call[Workspace]):
    """Read a text file of the workspace. Of a long file, the result says where to go on."""

    name = "read_file"

    path: str = Field(description="Relative to the workspace.")
    offset: int = Field(default=0, ge=0, description="How many characters to skip.")

    def run(self, workspace: Workspace) -> str:
        text, end = workspace.read(self.path), self.offset + MAX_RESULT - 100
        more = f"\n[The file goes on. Read it with the offset {end}.]" if len(text) > end else ""
        return text[self.offset : end] + more


class List(Call[Workspace]):
    """List the files in a folder of the workspace, and in the folders below it."""

    name = "list_files"

    path: str = Field(default=".", description="Relative to the workspace.")

    def run(self, workspace: Workspace) -> str:
        return _first(workspace.files_under(self.path), _MAX_LISTED)


class Search(Call[Workspace]):
    """Find the lines that hold a text, in any case, in the files of the workspace."""

    name = "search_files"

    text: str = Field(min_length=1, description="Plain text, not a pattern.")
    path: str = Field(default=".", description="The folder or file to search.")

    def run(self, workspace: Workspace) -> str:
        return _first(self._matches(workspace), _MAX_MATCHES)

    def _matches(self, workspace: Workspace) -> Iterator[str]:
        wanted = self.text.casefold()
        for path in workspace.files_under(self.path):
            with suppress(CliqError, TooLargeError, OSError):
                for number, line in enumerate(workspace.read(path).split("\n"), start=1):
                    if wanted in line.casefold():
                        yield f"{path}:{number}: {line[:_LONGEST_MATCH]}"


class Write(Call[Workspace]):
    """Create a file in the workspace, or replace all that it holds."""

    name, writes = "write_file", True

    path: str = Field(description="Relative to the workspace.")
    content: str

    def run(self, workspace: Workspace) -> str:
        workspace.write(self.path, self.content)
        return f"Wrote {self.path}."


class Edit(Call[Workspace]):
    """Replace one passage of a file in the workspace."""

    name, writes = "edit_file", True

    path: str = Field(description="Relative to the workspace.")
    old_text: str = Field(min_length=1, description="It must occur exactly once.")
    new_text: str

    def run(self, workspace: Workspace) -> str:
        text = workspace.read(self.path)
        if (times := text.count(self.old_text)) != 1:
            raise CliqError(f"`old_text` occurs {times} times in {quote(self.path)}, not once.")
        workspace.write(self.path, text.replace(self.old_text, self.new_text))
        return f"Changed {self.path}."


def file_tools(root: str, cliq_home: str, *, read_only: bool) -> Iterator[Tool]:
    workspace = Workspace(root, cliq_home)
    for kind in (Read, List, Search, Write, Edit):
        if not (kind.writes and read_only):
            yield kind.tool(workspace)


def _first(lines: Iterator[str], most: int) -> str:
    found = list(islice(lines, most + 1))
    if len(found) > most:
        found[most] = f"[Only the first {most:,} are shown. Name a narrower `path`.]"
    return "\n".join(found)
