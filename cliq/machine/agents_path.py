"""The agents path: which manifest on this machine a name stands for."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from cliq.core import documents
from cliq.core.builtins import builtin_paths, earlier_versions
from cliq.core.documents import Node
from cliq.core.errors import CliqError
from cliq.core.problems import errors_in
from cliq.core.spec import NAME, NAME_RULE, AgentSpec
from cliq.core.wording import is_printable, quote, with_hint
from cliq.machine import files, settings
from cliq.machine.definitions import Definition, definitions_at
from cliq.machine.manifests import ManifestFile, manifest_in

INDEX_NAME = "agents.json"

_RUNNERS = Path(__file__).parents[1] / "runners"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A place that claims to hold an agent."""

    name: str
    location: Path
    definition: Definition | None = None  # if it is in another product's format

    @property
    def is_builtin(self) -> bool:
        return self.location in builtin_paths().values()

    def read(self) -> ManifestFile:
        if self.definition:
            return ManifestFile.of(self.definition)
        return ManifestFile.read(self.location, listed_as=self.name)


@dataclass(frozen=True, slots=True)
class LocalAgent:
    spec: AgentSpec
    manifest: ManifestFile
    shadows: Sequence[Candidate]

    @property
    def entry(self) -> Path:
        return (self.manifest.folder / self.spec.entry).absolute()

    @property
    def has_code(self) -> bool:
        """Whether `entry` is a file that runs."""
        return self.spec.runner.loads_entry if self.spec.runner else not self.spec.product

    @property
    def program(self) -> Path:
        """The file that is started."""
        return _RUNNERS / self.spec.runner.program if self.spec.runner else self.entry

    @property
    def versions(self) -> list[str]:
        """The pins that it answers to."""
        earlier = earlier_versions(self.spec.name) if self.manifest.is_builtin else ()
        return list(dict.fromkeys([self.spec.version, *earlier]))


class AgentsPath:
    """One look at the directories, and then at the built-ins. Make another to see changes.

    Whatever has to be skipped is told to `warn`, and never stops the search.
    """

    def __init__(self, directories: Sequence[Path], warn: Callable[[str], None]) -> None:
        self.directories = directories
        self._warn = warn

    @classmethod
    def configured(cls, warn: Callable[[str], None]) -> Self:
        """`CLIQ_AGENTS_PATH`, then the `agents.path` setting, then the folder in `CLIQ_HOME`."""
        lists = (os.environ.get("CLIQ_AGENTS_PATH"), settings.get(settings.AGENTS_PATH))
        parts = (part for text in lists for part in (text or "").split(os.pathsep))
        directories = [files.expand(part) for part in parts if part]
        if (own := files.home() / "agents").exists():
            directories.append(own)
        return cls(directories, warn)

    @property
    def names(self) -> list[str]:
        return sorted(self._candidates)

    def candidates(self, name: str) -> list[Candidate]:
        """In the order of the path. Case is ignored, as on the Hub."""
        return self._candidates.get(name.lower(), [])

    def resolve(self, name: str, version: str | None = None) -> LocalAgent | None:
        """The first valid agent of this name and, if one is pinned, of this version.

        A definition without a version answers to any pin, since only a Hub numbers those.
        """
        candidates = self.candidates(name)
        for index, candidate in enumerate(candidates):
            try:
                manifest = candidate.read()
            except (CliqError, OSError) as error:
                reason = str(error)
            else:
                if manifest.spec:
                    agent = LocalAgent(manifest.spec, manifest, candidates[index + 1 :])
                    if version is None:
                        return agent
                    if version in agent.versions or not agent.spec.version:
                        return replace(agent, spec=replace(agent.spec, version=version))
                    continue
                first = errors_in(manifest.problems)[0]
                reason = f"{first.place}: {first.message}"
            self._warn(f"Skipped {quote(candidate.name)}. {reason}")
        return None

    def resolve_all(self) -> list[LocalAgent]:
        return [agent for name in self.names if (agent := self.resolve(name))]

    @cached_property
    def _candidates(self) -> dict[str, list[Candidate]]:
        found: list[Candidate] = []
        for directory in _without_repeats(self.directories):
            try:
                found += self._list(directory)
            except (CliqError, OSError) as error:
                self._warn(f"Skipped {directory} on the agents path. {error}")
        found += (Candidate(name, path) for name, path in builtin_paths().items())
        by_name: dict[str, list[Candidate]] = {}
        for candidate in found:
            by_name.setdefault(candidate.name.lower(), []).append(candidate)
        return by_name

    def _list(self, directory: Path) -> list[Candidate]:
        if not directory.is_dir():
            raise CliqError("It is not a folder.")
        index = directory / INDEX_NAME
        if not index.exists():
            return [each for place in sorted(directory.iterdir()) for each in self._in(place)]
        document = documents.read(files.read_text(index), str(index))
        listed = list(_read_index(document.root, directory)) if document.readable else []
        for problem in document.problems:
            self._warn(with_hint(f"{problem.place}: {problem.message}", problem.hint))
        return [self._as_listed(candidate) for candidate in listed]

    def _in(self, place: Path) -> list[Candidate]:
        if manifest_in(place):
            return [Candidate(place.name, place)]
        try:
            return [Candidate(each.name, each.path, each) for each in definitions_at(place)]
        except (CliqError, OSError) as error:
            self._warn(f"Skipped {place} on the agents path. {error}")
            return []

    def _as_listed(self, listed: Candidate) -> Candidate:
        """An index may give a definition another name, if no other lies in its place."""
        try:
            found = [] if manifest_in(listed.location) else definitions_at(listed.location)
        except (CliqError, OSError):
            return listed  # reading it tells of the fault
        named = [each for each in found if each.name == listed.name]
        if not named and len(found) == 1:
            named = [found[0].named(listed.name)]
        return Candidate(listed.name, named[0].path, named[0]) if named else listed


def _without_repeats(directories: Sequence[Path]) -> list[Path]:
    """A directory that is named twice must not shadow itself."""
    unique: dict[Path, Path] = {}
    for directory in directories:
        unique.setdefault(directory.absolute(), directory)
    return list(unique.values())


def _read_index(root: Node, directory: Path) -> Iterator[Candidate]:
    if root.present and not root.is_object():
        return
    if root["version"].number() not in (1, None):
        root["version"].report("invalid_value", "Only version 1 is known.", "Set it to 1.")
    agents = root["agents"].require('List the agents, as in `{"my-agent": {}}`.')
    for entry in agents.children() if agents.is_object() else ():
        name = str(entry.key)
        if not NAME.fullmatch(name):
            entry.report("invalid_name", f"{entry.label} is not a name.", NAME_RULE, at_key=True)
        elif not entry.present or entry.is_object():
            path = entry["path"].filled_text() if entry["path"].present else name
            if path and is_printable(path):
                yield Candidate(name, directory / files.expand(path))
