"""Finding the agents and teams below a folder, by their own files. No code is read out."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from cliq.core import documents
from cliq.core.errors import CliqError
from cliq.core.formats import FORMATS, Submission, Text, recognise
from cliq.core.formats.base import FolderError
from cliq.core.formats.cendriix import sources
from cliq.core.formats.clio.folders import IGNORED, ROOT_FILE, folders_at
from cliq.core.limits import MAX_DOCUMENT_BYTES, TooLargeError
from cliq.core.org_file import ORG_FILE
from cliq.core.paths import inside
from cliq.core.problems import Problem
from cliq.core.teams import TEAM_FILE, Bundle, BundleError
from cliq.machine import files
from cliq.machine.definitions import definitions_at

_SKIPPED = {*IGNORED, ".hg", ".svn", ".tox", ".nox", ".terraform", "site-packages"}
_BUILT = {"dist", "build"}
_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_MANIFESTS = [pattern for each in FORMATS.values() for pattern in each.file_names]
_OWN_FILES = (TEAM_FILE, "team.yaml", *_MANIFESTS)
_NOT_READ = {
    "team.yaml": f"Only {TEAM_FILE} is read as a team.",
    ORG_FILE: f"Only the {ORG_FILE} at the top of the folder is read.",
}
# Browser extensions, web apps and much else have a manifest.json too.
_OF_AN_AGENT = {key for each in FORMATS.values() for key in each.marker_keys}


@dataclass
class Gathered:
    root: Path
    agents: list[dict[str, Any]] = field(default_factory=list)
    teams: list[dict[str, Any]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def add(self, path: Path) -> None:
        name = path.relative_to(self.root).as_posix()
        if path.is_dir():
            self._skip(name, "This links to a folder outside, which is left out.")
            return
        try:
            inside(self.root, name)  # a link in a pull request may point at anything
            self._add_file(path, name)
        except BundleError as error:
            self._refuse(name, str(error), error.problem.hint)
        except (CliqError, FolderError) as error:
            self._refuse(name, str(error), error.hint)
        except (TooLargeError, OSError) as error:
            self._refuse(name, str(error), None)

    def _add_file(self, path: Path, name: str) -> None:
        if path.name == TEAM_FILE:
            self._add_team(path.parent)
        elif path.name == ROOT_FILE:
            for blueprint in folders_at(path.parent):
                place = self._name(path.parent)
                self.agents.append({"path": place, "manifest": blueprint.as_manifest()})
        elif path.suffix in sources.RUNTIME_OF:
            found = definitions_at(path)
            self.agents += (
                {"path": name, "manifest": json.dumps(d.submission.source)} for d in found
            )
        elif path.name in _NOT_READ:
            self._skip(name, _NOT_READ[path.name])
        elif _is_agent(text := files.read_text(path)):
            self._add_agent(path, text)
        else:
            self._skip(name, "This is no agent's manifest, so it is left out.")

    def _add_agent(self, path: Path, text: str) -> None:
        format = FORMATS[recognise(Submission(text, path.name))]
        companions = {
            role: {"path": each.file, "text": each.text}
            for found in (format.find(path, self._read) if format.companions else ())
            for role, each in found.companions.items()
        }
        self.agents.append({"path": self._name(path), "manifest": text, "companions": companions})

    def _read(self, path: Path) -> Text:
        return Text(self._name(path), files.read_text(inside(self.root, self._name(path))))

    def _add_team(self, folder: Path) -> None:
        bundle = Bundle.from_path(folder)
        for file in bundle.files:
            inside(self.root, self._name(folder / file))
        self.teams.append({"path": self._name(folder), "files": dict(bundle.files)})

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _skip(self, name: str, message: str) -> None:
        hint = f"If it is something else, name it under `ignore` in {ORG_FILE}."
        self.problems.append(Problem("warning", "ignored_file", message, file=name, hint=hint))

    def _refuse(self, name: str, message: str, hint: str | None) -> None:
        self.problems.append(Problem("error", "unreadable_file", message, file=name, hint=hint))


def gather(root: Path, ignore: Collection[str]) -> Gathered:
    found = Gathered(root)
    for path in own_files(root, ignore):
        found.add(path)
    return found


def own_files(root: Path, ignore: Collection[str] = ()) -> Iterator[Path]:
    """The file by which each agent and team is known, in the order of their paths.

    With them comes what would be taken for a part of the folder, and is none.
    """
    patterns = [each.removeprefix("./").strip("/") for each in ignore]

    def is_wanted(path: Path) -> bool:
        name = path.relative_to(root).as_posix()
        return not any(fnmatchcase(name, pattern) for pattern in patterns)

    described = set[Path]()  # the folders whose code a manifest speaks for
    for top, folders, names in os.walk(root, onerror=_refuse_unreadable):
        here = Path(top)
        if here != root and any(mark in (*folders, *names) for mark in _OF_AN_ENVIRONMENT):
            folders.clear()
            continue
        folders[:] = sorted(n for n in folders if n not in _SKIPPED and is_wanted(here / n))
        yield from (here / name for name in folders if _leads_out(here / name, root))
        is_built = here != root and here.name in _BUILT
        if is_built or here.parent in described or any(_is_manifest(here / n) for n in names):
            described.add(here)
        for path in filter(is_wanted, (here / name for name in sorted(names))):
            if (
                any(fnmatchcase(path.name, pattern) for pattern in _OWN_FILES)
                or (path.name == ROOT_FILE and _has_frontmatter(path))
                or (path.name == ORG_FILE and here != root)
                or (here not in described and _defines_an_agent(path))
            ):
                yield path


def _is_manifest(path: Path) -> bool:
    with suppress(CliqError, TooLargeError, OSError):
        return any(map(path.match, _MANIFESTS)) and _is_agent(files.read_text(path))
    return False


def _defines_an_agent(path: Path) -> bool:
    """Of a repository's many source files, only those that name Cendriix's SDK can."""
    if not (sources.is_source(path) and _names_cendriix(path)):
        return False
    with suppress(CliqError):
        return bool(definitions_at(path))
    return True  # so that its fault is reported


def _names_cendriix(path: Path) -> bool:
    """In any encoding, UTF-16 too, since to pass over an agent would be to prune it."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_DOCUMENT_BYTES:
            return b"cendriix" in path.read_bytes().replace(b"\0", b"")
    return False


def _leads_out(path: Path, root: Path) -> bool:
    return path.is_symlink() and not path.resolve().is_relative_to(root.resolve())


def _refuse_unreadable(error: OSError) -> None:
    """To pass over a folder would be to prune what is in it."""
    raise CliqError(f"Cannot read {error.filename}: {error.strerror}.")


def _has_frontmatter(path: Path) -> bool:
    """Without any, an AGENT.md holds a repository's notes for coding agents."""
    return path.is_file() and documents.normalise(files.read_text(path)).lstrip().startswith("---")


def _is_agent(text: str) -> bool:
    """One that cannot be parsed counts, so that its fault is reported."""
    value = documents.read(text).value
    return value is None or (isinstance(value, dict) and not _OF_AN_AGENT.isdisjoint(value))
