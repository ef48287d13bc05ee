"""The agent formats: text in, the common spec and problems out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from catalog.core import documents
from catalog.core.documents import Document, Node
from catalog.core.formats import cliq
from catalog.core.problems import Problem
from catalog.core.spec import AgentSpec

DEFAULT_FORMAT = "cliq"
FORMATS: Mapping[str, Callable[[Node], AgentSpec]] = {"cliq": cliq.read_manifest}


@dataclass(frozen=True, slots=True)
class CheckedManifest:
    """What reading a manifest gave. There is a spec exactly when there is no error."""

    format: str
    manifest: Any
    spec: AgentSpec | None
    problems: list[Problem]


def check_manifest(
    source: Any,
    *,
    format: str = DEFAULT_FORMAT,
    overrides: Mapping[str, str] | None = None,
    file: str | None = None,
) -> CheckedManifest:
    """Check a manifest, given as JSON or YAML text or as a parsed value.

    `overrides` fill in or replace top-level fields first. Raises `TooLargeError`.
    """
    if isinstance(source, str):
        document = documents.read(source, file)
    else:
        document = documents.from_value(source, file)
    root, spec = document.root, None
    if document.readable and not root.present:
        root.report("empty_value", "The manifest is empty.", "Start with its `name` and `version`.")
    elif root.is_object():
        root.value.update(overrides or {})
        spec = FORMATS[format](root)
    return CheckedManifest(
        format, root.value, None if document.has_errors else spec, document.problems
    )


def load_spec(manifest: Mapping[str, Any], format: str = DEFAULT_FORMAT) -> AgentSpec:
    """The spec of a manifest that was accepted earlier, whatever today's rules would say."""
    return FORMATS[format](Node(Document(), manifest))
