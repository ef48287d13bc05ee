"""A team's files, from a mapping, a zip or a folder."""

import re
import stat
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from cliq.core.documents import UNSTORABLE, normalise
from cliq.core.limits import (
    MAX_BUNDLE_BYTES,
    MAX_BUNDLE_FILES,
    MAX_DOCUMENT_BYTES,
    TooLargeError,
    require_size,
    size_of,
)
from cliq.core.paths import plain_path
from cliq.core.problems import Problem
from cliq.core.spec import NAME
from cliq.core.wording import nearest, quote

TEAM_FILE = "team.yml"
README_FILE = "README.md"
_TOP_FILES = (TEAM_FILE, README_FILE, "dependencies.yml")
_ROLE_FILE = re.compile(rf"roles/({NAME.pattern})\.md")
_LITTER = re.compile(r"(?:^|/)(?:\.|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


class BundleError(Exception):
    """The files cannot be taken as a bundle at all."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.problem = Problem("error", "invalid_bundle", message, hint=hint)


@dataclass(frozen=True)
class Bundle:
    """team.yml, and perhaps roles/*.md, README.md and dependencies.yml, each as it was sent.

    The `from_` methods raise `BundleError` and `TooLargeError`.
    """

    files: Mapping[str, str]
    ignored: tuple[str, ...] = ()  # what else was sent

    @property
    def manifest(self) -> str:
        return self.files[TEAM_FILE]

    @property
    def readme(self) -> str:
        return normalise(self.files.get(README_FILE, ""))

    @property
    def roles(self) -> dict[str, str]:
        """The text of each role file, by the name of its phase."""
        matches = filter(None, map(_ROLE_FILE.fullmatch, self.files))
        return {match[1]: normalise(self.files[match[0]]) for match in matches}

    def is_same_as(self, other: "Bundle") -> bool:
        """Line ends and a byte-order mark make no difference, as a checkout may change them."""
        return self.files.keys() == other.files.keys() and all(
            normalise(text) == normalise(other.files[path]) for path, text in self.files.items()
        )

    @classmethod
    def from_files(cls, files: Mapping[str, str | bytes]) -> Self:
        """All of the files may be in one top folder. What a desktop adds is dropped."""
        wanted = _by_path(files)
        _require_within_limits([_size(files[name]) for name in wanted.values()])
        wanted = _without_top_folder(wanted)
        if TEAM_FILE not in wanted:
            typo = nearest(TEAM_FILE, wanted)
            hint = f"Rename {quote(typo)}." if typo else "Put it at the top, or in one top folder."
            raise BundleError(f"The bundle has no {TEAM_FILE}.", hint)
        require_size(_size(files[wanted[TEAM_FILE]]), MAX_DOCUMENT_BYTES, TEAM_FILE)
        kept = {path for path in wanted if path in _TOP_FILES or _ROLE_FILE.fullmatch(path)}
        return cls(
            {path: _text(path, files[wanted[path]]) for path in sorted(kept)},
            tuple(sorted(wanted.keys() - kept)),
        )

    @classmethod
    def from_zip(cls, data: bytes) -> Self:
        try:
            with ZipFile(BytesIO(data)) as archive:
                names = _by_path(archive.namelist()).values()
                entries = [archive.getinfo(name) for name in names]
                _require_within_limits([entry.file_size for entry in entries])
                files = {entry.filename: _unpack(archive, entry) for entry in entries}
        except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError):
            hint = "Zip the team's folder again, without a password."
            raise BundleError("The bundle is not a zip that can be read.", hint) from None
        return cls.from_files(files)

    @classmethod
    def from_path(cls, path: Path) -> Self:
        """A team's folder, its team.yml under any name, or a zip."""
        try:
            if path.suffix.lower() == ".zip" and path.is_file():
                return cls.from_zip(_read(path))
            manifest = path / TEAM_FILE if path.is_dir() else path
            folder = manifest.parent
            beside = [*(folder / name for name in _TOP_FILES), *folder.glob("roles/*")]
            paths = {p.relative_to(folder).as_posix(): p for p in beside if p.is_file()}
            paths[TEAM_FILE] = manifest
            _require_within_limits([each.stat().st_size for each in paths.values()])
            return cls.from_files({name: _read(each) for name, each in paths.items()})
        except OSError as error:
            hint = f"Name a folder with a {TEAM_FILE}, or the file itself."
            raise BundleError(f"Cannot read {error.filename}: {error.strerror}.", hint) from None

    def to_zip(self) -> bytes:
        """The same files always give the same bytes."""
        buffer = BytesIO()
        with ZipFile(buffer, "w") as archive:
            for path, text in self.files.items():
                entry = ZipInfo(path)
                entry.external_attr = (stat.S_IFREG | 0o644) << 16
                archive.writestr(entry, text, ZIP_DEFLATED)
        return buffer.getvalue()


def _by_path(names: Iterable[str]) -> dict[str, str]:
    """The names that stand for files of the user's, by their plain paths."""
    found: dict[str, str] = {}
    for name in names:
        is_file = not name.endswith(("/", "\\"))
        if is_file and not _LITTER.search(path := plain_path(name, BundleError)):
            if path in found:
                raise BundleError(f"The bundle holds {quote(path)} twice.", "Remove one.")
            found[path] = name
    return found


def _without_top_folder(files: dict[str, str]) -> dict[str, str]:
    if len({path.partition("/")[0] for path in files}) == 1 and all("/" in p for p in files):
        return {path.partition("/")[2]: name for path, name in files.items()}
    return files


def _require_within_limits(sizes: Collection[int]) -> None:
    if len(sizes) > MAX_BUNDLE_FILES:
        raise TooLargeError("The bundle", f"{MAX_BUNDLE_FILES:,} files")
    require_size(sum(sizes), MAX_BUNDLE_BYTES, "The bundle")


def _unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise BundleError(f"{quote(entry.filename)} is a link.", "Put the file itself there.")
    # Only these can be unpacked a part at a time, which is what holds a false size to its word.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        message = f"{quote(entry.filename)} is packed by an unusual method."
        raise BundleError(message, "Zip it with Deflate.")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_BUNDLE_BYTES + 1)
    require_size(len(content), MAX_BUNDLE_BYTES, str(path))
    return content


def _size(content: str | bytes) -> int:
    return size_of(content) if isinstance(content, str) else len(content)


def _text(path: str, content: str | bytes) -> str:
    try:
        text = content if isinstance(content, str) else content.decode()
    except UnicodeDecodeError:
        raise BundleError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    # In team.yml, the reader reports such a character at its line.
    if path != TEAM_FILE and (found := UNSTORABLE.search(text)):
        message = f"{path} holds the character {quote(found[0])}, which cannot be stored."
        raise BundleError(message, "Remove it, and save the file as UTF-8.")
    return text
