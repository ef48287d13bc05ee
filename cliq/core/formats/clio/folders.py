"""Finding blueprints among files, and keeping of each only its Markdown and its checksum."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self

from cliq.core.documents import UNSTORABLE
from cliq.core.formats.base import FolderError
from cliq.core.limits import MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, TooLargeError, require_size
from cliq.core.paths import plain_path
from cliq.core.wording import quote

ROOT_FILE = "AGENT.md"
MAX_BLUEPRINTS = 100  # in one marketplace
# What CLIO leaves out of a blueprint, and so of its checksum.
IGNORED = (
    *(".git", ".venv", "node_modules", ".DS_Store", ".clio-install.md"),
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"),
)
_STRAY = re.compile(r"(.*/)?(Thumbs\.db|desktop\.ini)|.*(\.swp|~)")


@dataclass(frozen=True)
class Folder:
    path: str  # within its marketplace, or empty
    files: Mapping[str, str]  # the Markdown
    other_files: tuple[str, ...]  # of the rest, only the names
    checksum: str  # CLIO's
    portable_checksum: str  # the same on any checkout: whatever its line ends and stray files

    @classmethod
    def of(cls, path: str, contents: Mapping[str, bytes | None]) -> Self:
        """A file without content is a link, which is not followed."""
        digest, portable, files, others = hashlib.sha256(), hashlib.sha256(), {}, []
        for name in sorted(contents, key=lambda name: name.split("/")):
            content = contents[name]
            if content is not None:
                digest.update(name.encode() + content)
                if not _STRAY.fullmatch(name):
                    portable.update(name.encode() + _with_plain_line_ends(content))
            text = (
                content.decode(errors="surrogateescape") if content and name.endswith(".md") else ""
            )
            if name.endswith(".md") and content is not None and not UNSTORABLE.search(text):
                files[name] = text
            else:
                others.append(name)
        return cls(path, files, tuple(others), digest.hexdigest(), portable.hexdigest())

    @classmethod
    def from_manifest(cls, manifest: Any) -> "Folder":
        """A sender that has kept some files to itself names them, and gives the checksum."""
        files = manifest.get("files") if isinstance(manifest, dict) else None
        if not isinstance(files, dict):
            hint = "Register the whole folder, or send its `files` as `{path: text}`."
            raise FolderError("A CLIO blueprint is a folder, and this is not one.", hint)
        others, checksum = manifest.get("other_files") or [], manifest.get("checksum") or ""
        portable = manifest.get("portable_checksum") or checksum
        are_sums = all(re.fullmatch("|[0-9a-f]{64}", str(each)) for each in (checksum, portable))
        if not (_are_texts(others) and are_sums):
            hint = "Send a list of paths, and a SHA-256 in hex."
            raise FolderError("`other_files` or `checksum` is malformed.", hint)
        folder, *more = folders_in({**dict.fromkeys(others), **encoded(files)})
        if more:
            raise FolderError("These files hold several blueprints.", "Send one at a time.")
        if others and checksum:
            return replace(folder, checksum=str(checksum), portable_checksum=str(portable))
        return folder

    def as_manifest(self) -> dict[str, Any]:
        files, others = dict(self.files), list(self.other_files)
        manifest = {"checksum": self.checksum, "files": files, "other_files": others}
        if others and self.portable_checksum != self.checksum:
            manifest["portable_checksum"] = self.portable_checksum
        return manifest

    @cached_property
    def paths(self) -> list[str]:
        return sorted([*self.files, *self.other_files], key=lambda name: name.split("/"))

    def holds(self, path: str) -> bool:
        """Whether there is such a file or folder."""
        return str(PurePosixPath(path)) in self._everything

    @cached_property
    def _everything(self) -> set[str]:
        return {*self.paths, *(str(up) for p in self.paths for up in PurePosixPath(p).parents)}


def encoded(files: Mapping[str, Any]) -> dict[str, bytes]:
    if not _are_texts(list(files.values())):
        raise FolderError("Each of `files` must be text.", "Send them as `{path: text}`.")
    return {name: text.encode(errors="surrogatepass") for name, text in files.items()}


def folders_in(files: Mapping[str, bytes | None]) -> list[Folder]:
    """The blueprint that these files are, or those of the marketplace that they are."""
    by_path = {plain_path(name, FolderError): content for name, content in files.items()}
    if len(by_path) < len(files):
        raise FolderError("Two of the files have the same path.", "Remove one.")
    sizes = {path: len(content or b"") for path, content in by_path.items()}
    tops = {path.partition("/")[0] for path in sizes}
    if len(tops) == 1 and not _roots(sizes):  # a marketplace, inside its own folder
        sizes = {path.partition("/")[2]: size for path, size in sizes.items()}
        by_path = {path.partition("/")[2]: content for path, content in by_path.items()}
    return collect(sizes, lambda paths: {path: by_path[path] for path in paths})


def folders_at(root: Path) -> list[Folder]:
    """The same, on this disk. There are none if the path is neither."""
    found = [path.parent for path in (*root.glob(ROOT_FILE), *root.glob(f"*/{ROOT_FILE}"))]
    paths = {
        path.relative_to(root).as_posix(): path
        for folder in ([root] if root in found else found)
        for path in _walk(folder)
    }
    if not _roots(paths):
        return []

    def read(path: Path) -> bytes | None:
        return path.read_bytes() if path.is_file() and not path.is_symlink() else None

    sizes = {name: path.lstat().st_size for name, path in paths.items()}
    return collect(sizes, lambda names: {name: read(root / name) for name in names})


def collect(
    sizes: Mapping[str, int], read: Callable[[list[str]], Mapping[str, bytes | None]]
) -> list[Folder]:
    """Find the blueprints in a listing, and read their files only if they are within the limits."""
    members: dict[str, list[str]] = {root: [] for root in _roots(sizes)}
    if not members:
        hint = f"A blueprint has {ROOT_FILE} at its top, and a marketplace has such folders at its."
        raise FolderError(f"There is no {ROOT_FILE}.", hint)
    if len(members) > MAX_BLUEPRINTS:
        raise TooLargeError("The marketplace", f"{MAX_BLUEPRINTS} blueprints")
    for path in sizes:
        root = "" if "" in members else path.partition("/")[0]
        if root in members and not _is_ignored(path):
            members[root].append(plain_path(path, FolderError))
    for root, paths in members.items():
        what = f"The blueprint {quote(root)}" if root else "The blueprint"
        if len(paths) > MAX_BUNDLE_FILES:
            raise TooLargeError(what, f"{MAX_BUNDLE_FILES:,} files")
        require_size(sum(sizes.get(path, 0) for path in paths), MAX_BUNDLE_BYTES, what)
    contents = read([path for paths in members.values() for path in paths])
    return [
        Folder.of(root, {path.removeprefix(f"{root}/"): contents[path] for path in paths})
        for root, paths in members.items()
    ]


def _roots(paths: Collection[str]) -> list[str]:
    if ROOT_FILE in paths:
        return [""]
    parts = (path.partition("/") for path in paths)
    return sorted(top for top, _, rest in parts if rest == ROOT_FILE and top not in IGNORED)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in IGNORED]
        yield from (Path(parent, name) for name in names)


def _with_plain_line_ends(content: bytes) -> bytes:
    """As git does, this takes a file that holds a NUL for binary."""
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


def _is_ignored(path: str) -> bool:
    return path.endswith((".pyc", ".pyo")) or not set(path.split("/")).isdisjoint(IGNORED)


def _are_texts(items: Any) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) for item in items)
