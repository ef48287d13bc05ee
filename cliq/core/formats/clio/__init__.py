"""CLIO's agent blueprints: a folder of Markdown files with frontmatter.

As a manifest, a blueprint is `{"files": {path: text}, "other_files": [path], "checksum": hex}`,
with a `portable_checksum` too if that is another.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from cliq.core.formats.base import CheckedManifest, FolderError, Format, Preview, Submission
from cliq.core.formats.clio.blueprint import Blueprint
from cliq.core.formats.clio.folders import ROOT_FILE, Folder, folders_at
from cliq.core.formats.clio.hierarchy import RUNNER
from cliq.core.problems import Problem

_FRONTMATTER_THEN_TEXT = re.compile(r"---\s*+\w(?s:.*?)\n---[ \t]*+\n\s*+\S")
_ROUTE_NAMES = ("install", "validate")  # these stand where a blueprint's own route would


def check_folder(folder: Folder, submission: Submission) -> tuple[Blueprint, CheckedManifest]:
    """Of the submission, only the overrides and the folder's name count."""
    overrides, given = submission.read_overrides()
    version = given.pop("version", "")
    blueprint = Blueprint(folder, shown_as=submission.file or "")
    for name in (blueprint.page.meta.first_of("id", "name"), overrides.root["name"]):
        if name.value in _ROUTE_NAMES:
            message = f"A blueprint cannot be named `{name.value}`, which is a route of the API."
            name.report("invalid_name", message, "Choose another name.")
    spec = blueprint.spec(FORMAT.label)
    checked = CheckedManifest.of(
        FORMAT,
        {**given, **folder.as_manifest()},
        replace(spec, version=version or spec.version, **_named(given)),
        [*blueprint.documents, overrides],
        origin={"source": submission.file or "", "source_kind": "path"},
    )
    return blueprint, checked


def _check(submission: Submission) -> CheckedManifest:
    try:
        folder = Folder.from_manifest(_parsed(submission))
    except FolderError as error:
        problem = Problem("error", "invalid_bundle", str(error), hint=error.hint)
        return CheckedManifest(FORMAT.name, None, None, [problem])
    return check_folder(folder, submission)[1]


def _parsed(submission: Submission) -> Any:
    """A value is not held to a document's limits, since a blueprint has larger ones."""
    return submission.read().value if isinstance(submission.source, str) else submission.source


def _named(manifest: Any) -> dict[str, Any]:
    return {key: manifest[key] for key in ("name", "description") if key in manifest}


def _outline(manifest: Any) -> Blueprint:
    return Blueprint(Folder.from_manifest(manifest))


def _recognises(preview: Preview) -> bool:
    is_markdown = preview.file_name.endswith(".md") or _FRONTMATTER_THEN_TEXT.match(preview.text)
    return bool(is_markdown or {"files", "root_expert"} & set(preview.keys))


def _gather(path: Path) -> list[Submission]:
    root = path.parent if path.name == ROOT_FILE and path.is_file() else path
    if root.name in ("", ".."):
        root = root.resolve()
    return [Submission(each.as_manifest(), str(root / each.path)) for each in folders_at(root)]


FORMAT: Format = Format(
    name="clio",
    label="CLIO",
    recognises=_recognises,
    check=_check,
    load=lambda manifest: replace(_outline(manifest).spec(FORMAT.label), **_named(manifest)),
    outline=_outline,
    gather=_gather,
    find=lambda location, read: _gather(location),
    runners=(RUNNER,),
)
