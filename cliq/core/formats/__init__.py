"""The agent formats: text in, the common spec and problems out."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from cliq.core.documents import normalise
from cliq.core.formats import cendriix, clearideas, clio, cliq
from cliq.core.formats.base import CheckedManifest, Format, Preview, Submission, Text
from cliq.core.problems import Problem
from cliq.core.spec import AgentSpec
from cliq.core.wording import quote

__all__ = [
    "COMPANIONS",
    "DEFAULT_FORMAT",
    "FORMATS",
    "CheckedManifest",
    "Submission",
    "Text",
    "cendriix",
    "check",
    "check_manifest",
    "clearideas",
    "clio",
    "load_spec",
    "recognise",
]

# In the order in which they are asked whether a file is theirs.
FORMATS: Mapping[str, Format] = {
    module.FORMAT.name: module.FORMAT for module in (cliq, clearideas, clio, cendriix)
}
DEFAULT_FORMAT = cliq.FORMAT.name
COMPANIONS = {role: label for each in FORMATS.values() for role, label in each.companions.items()}

_TOP_KEY = re.compile(r"""^(?: {0,4}"|'?)(\w+)["']?:""", re.M)


def recognise(submission: Submission) -> str:
    """The format that a file looks like, even if it cannot be parsed. Raises `TooLargeError`."""
    source = submission.source
    text = normalise(source) if isinstance(source, str) else ""
    value = submission.read().value if text else source
    keys = value if isinstance(value, dict) else set(_TOP_KEY.findall(text))
    preview = Preview(keys, PurePath(submission.file or "").name, text)
    return next(
        (name for name, each in FORMATS.items() if each.recognises(preview)), DEFAULT_FORMAT
    )


def check(submission: Submission, format: str | None = None) -> CheckedManifest:
    """Check a manifest in the format given, or else its own. Raises `TooLargeError`."""
    chosen = FORMATS[format or recognise(submission)]
    checked = chosen.check(submission)
    notes = [
        Problem(
            "warning", "ignored_file", f"A {chosen.label} agent has no use for {quote(text.file)}."
        )
        for role, text in submission.companions.items()
        if role not in chosen.companions
    ]
    if format and not checked.is_valid:
        likely = FORMATS[recognise(submission)]
        if likely.name not in (format, DEFAULT_FORMAT):
            message = f"This was checked as {chosen.label}, but looks like {likely.label}."
            hint = f"Set the format to `{likely.name}`."
            notes.append(Problem("warning", "other_format", message, hint=hint))
    spec = checked.spec and _with_checksum(checked.spec, checked.manifest)
    return replace(checked, spec=spec, problems=[*notes, *checked.problems])


def check_manifest(
    source: Any,
    *,
    format: str = DEFAULT_FORMAT,
    overrides: Mapping[str, str] | None = None,
    file: str | None = None,
) -> CheckedManifest:
    """Check a manifest on its own, given as text or as a parsed value.

    `overrides` fill in or replace its name, version, description and type.
    """
    return check(Submission(source, file, overrides or {}), format)


def load_spec(manifest: Any, format: str = DEFAULT_FORMAT, version: str = "") -> AgentSpec:
    """The spec of a manifest that was accepted earlier, whatever today's rules would say."""
    spec = _with_checksum(FORMATS[format].load(manifest), manifest)
    return replace(spec, version=version) if version else spec


def _with_checksum(spec: AgentSpec, manifest: Any) -> AgentSpec:
    """Unless its format has a checksum of its own, it is that of what the Hub stores."""
    if spec.runner is None or spec.checksum:
        return spec
    text = json.dumps(manifest, sort_keys=True)
    return replace(spec, checksum=hashlib.sha256(text.encode()).hexdigest())
