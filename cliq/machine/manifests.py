"""An agent's manifest, as a file on this machine."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from cliq.core import documents
from cliq.core.builtins import builtin_paths, builtin_text
from cliq.core.errors import CliqError
from cliq.core.formats import DEFAULT_FORMAT, FORMATS, check_manifest
from cliq.core.problems import Problem
from cliq.core.spec import AgentSpec
from cliq.core.wording import quote
from cliq.machine import files
from cliq.machine.definitions import Definition

FILE_NAMES = FORMATS[DEFAULT_FORMAT].file_names
NAME_MISMATCH = "name_mismatch"

# Every phase reads its agent's manifest, to see changes. Only a new text needs checking.
_checked = lru_cache(256)(check_manifest)


def manifest_in(folder: Path) -> Path | None:
    return next((folder / name for name in FILE_NAMES if (folder / name).is_file()), None)


@dataclass(frozen=True, slots=True)
class ManifestFile:
    """There is a spec exactly when there is no error."""

    path: Path
    text: str
    content: Any
    spec: AgentSpec | None
    problems: list[Problem]
    definition: Definition | None = None  # if it is in another product's format

    @classmethod
    def of(cls, definition: Definition) -> Self:
        checked, path = definition.checked, definition.path
        text, problems = checked.sources.get(str(path), ""), list(checked.problems)
        if checked.is_valid and not checked.spec:
            raise CliqError(f"{path} is a {checked.kind}, and no agent.")
        spec = checked.spec and replace(checked.spec, name=definition.name)
        return cls(path, text, checked.manifest, spec, problems, definition)

    @classmethod
    def read(cls, location: Path, *, listed_as: str | None = None) -> Self:
        """Check a manifest file, or the one in a folder. It must bear the name it is listed as."""
        path = manifest_in(location) if location.is_dir() else location
        if path is None:
            raise CliqError(f"There is no manifest.json in {location}.")
        text = builtin_text(path) if path in builtin_paths().values() else files.read_text(path)
        checked = _checked(text, file=str(path))
        spec, problems = checked.spec, list(checked.problems)
        if spec and listed_as and spec.name != listed_as:
            spec, problems = None, [*_name_mismatch(text, path, listed_as), *problems]
        return cls(path, text, checked.manifest, spec, problems)

    @property
    def folder(self) -> Path:
        return self.path if self.definition and self.path.is_dir() else self.path.parent

    @property
    def is_builtin(self) -> bool:
        return self.path in builtin_paths().values()


def _name_mismatch(text: str, path: Path, listed_as: str) -> list[Problem]:
    document = documents.read(text, str(path))
    document.root["name"].report(
        NAME_MISMATCH,
        f"The agents path knows this agent as {quote(listed_as)}.",
        "Use one name here and in agents.json, or for the folder if there is no agents.json.",
    )
    return document.problems
