"""What a format is given, and what it gives back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from cliq.core import documents
from cliq.core.documents import Document, Node
from cliq.core.problems import Problem, errors_in
from cliq.core.spec import NAME, NAME_RULE, AgentSpec, Field, Runner
from cliq.core.versions import MAX_VERSION_LENGTH, VERSION_RULE, is_semver
from cliq.core.wording import quote

FOREIGN_TYPE = "llm"  # what the catalog files every agent of another product under


class FolderError(Exception):
    """The files cannot be taken as agents at all."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


@dataclass(frozen=True, slots=True)
class Text:
    file: str
    text: str


ReadText = Callable[[Path], Text]


@dataclass(frozen=True)
class Submission:
    """A manifest to check, as text or as a parsed value, and what came with it."""

    source: Any
    file: str | None = None
    overrides: Mapping[str, str] = field(default_factory=dict)
    companions: Mapping[str, Text] = field(default_factory=dict)  # to check it against, by role
    read_beside: Callable[[str], Text | None] | None = None  # if the manifest is on this disk
    may_be_exported: bool = False  # and so hold what a Hub kept of its companions

    def read(self, *, as_javascript: bool = False) -> Document:
        if isinstance(self.source, str):
            return documents.read(self.source, self.file, as_javascript=as_javascript)
        return documents.from_value(self.source, self.file)

    def read_overrides(self) -> tuple[Document, dict[str, str]]:
        """For a format whose manifests have no place for some of the overrides."""
        document = documents.from_value(dict(self.overrides))
        root = document.root
        root["agent_type"].choice([FOREIGN_TYPE])
        given = {
            "name": root["name"].matching(NAME, NAME_RULE),
            "version": read_version(root["version"]) or None,
            "description": root["description"].text(),
        }
        return document, {key: value for key, value in given.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Preview:
    """Enough of a file to tell its format."""

    keys: Collection[str]  # at the top level
    file_name: str
    text: str


@dataclass(frozen=True, slots=True)
class CheckedManifest:
    """What reading a manifest gave. There is a spec if it is valid and describes an agent."""

    format: str
    manifest: Any
    spec: AgentSpec | None
    problems: list[Problem]
    sources: Mapping[str | None, str] = field(default_factory=dict)  # by each problem's `file`
    kind: str = "agent"  # or one of the format's other kinds of file
    origin: Mapping[str, str] = field(default_factory=dict)  # where it came from, if that is kept

    @classmethod
    def of(
        cls,
        format: "Format",
        manifest: Any,
        spec: AgentSpec | None,
        files: Sequence[Document],
        **more: Any,
    ) -> Self:
        problems = [problem for file in files for problem in file.problems]
        sources = {file.file: file.source for file in files if file.source is not None}
        is_valid = not errors_in(problems)
        return cls(format.name, manifest, spec if is_valid else None, problems, sources, **more)

    @property
    def is_valid(self) -> bool:
        return not errors_in(self.problems)


@dataclass(frozen=True)
class Format:
    """One format. It may have a page of its own, `templates/formats/<name>.html`."""

    name: str
    label: str
    recognises: Callable[[Preview], bool]
    check: Callable[[Submission], CheckedManifest]
    load: Callable[[Any], AgentSpec]  # the spec of a manifest that `check` gave earlier
    outline: Callable[[Any], Any] = lambda manifest: manifest  # what its template shows of one
    companions: Mapping[str, str] = field(default_factory=dict)  # role: label
    beside: Mapping[str, Sequence[str]] = field(default_factory=dict)  # role: its usual files
    file_names: tuple[str, ...] = ()  # patterns for its manifest in an agent's folder
    # Other tools have files of those names too. One with any of these keys is meant as an agent.
    marker_keys: tuple[str, ...] = ()
    # For a format whose agents are whole folders: those at a path, if there are any.
    gather: Callable[[Path], list[Submission]] = lambda path: []
    # The definitions that a file or a folder on the agents path is or holds. Each has its path as
    # its `file`, and comes with its companions, since nothing is read beside it later.
    find: Callable[[Path, ReadText], Iterable[Submission]] = lambda location, read: ()
    runners: tuple[Runner, ...] = ()  # all that its specs name

    def companions_beside(self, path: Path, read: ReadText) -> dict[str, Text]:
        """Those that lie beside a manifest, and are used without being named."""
        found = {
            role: next(filter(Path.is_file, map(path.with_name, names)), None)
            for role, names in self.beside.items()
        }
        return {role: read(file) for role, file in found.items() if file}


def files_at(location: Path, patterns: Collection[str]) -> list[Path]:
    """The file itself, or those directly in the folder, if their names fit."""
    paths = sorted(location.iterdir()) if location.is_dir() else [location]
    return [path for path in paths if any(map(path.match, patterns)) and path.is_file()]


def mapping_input(name: str, description: str, keys: Sequence[Field] | None = None) -> Field:
    """A phase's `name: {key: value}`. Unless the keys are given, it takes any."""
    return Field(
        name,
        "object",
        required=any(key.must_be_given for key in keys or ()),
        description=description,
        example={"key": "value"} if keys is None else None,
        fields=tuple(keys or ()),
        is_closed=keys is not None,
    )


def holds_object(document: Document, hint: str) -> bool:
    if document.readable and not document.root.present:
        document.root.report("empty_value", "The manifest is empty.", hint)
    return document.root.is_object()


def read_version(node: Node) -> str:
    version = node.filled_text() or ""
    if len(version) > MAX_VERSION_LENGTH:
        message = f"`version` is longer than the limit of {MAX_VERSION_LENGTH} characters."
        node.report("too_long", message, "Shorten it.")
    elif version and not is_semver(version):
        node.warn(
            "version_not_semver",
            f"{quote(version)} is not a SemVer version, so it ranks below all that are.",
            VERSION_RULE,
        )
    return version
