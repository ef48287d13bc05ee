"""The agents that a command's argument means, in whichever format, read and checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import typer

from cliq.cli.agent.lookup import find_manifest
from cliq.core.errors import CliqError
from cliq.core.formats import (
    DEFAULT_FORMAT,
    FORMATS,
    CheckedManifest,
    Submission,
    Text,
    check,
    recognise,
)
from cliq.core.formats.base import FolderError
from cliq.core.formats.cendriix.sources import RUNTIME_OF
from cliq.core.limits import TooLargeError
from cliq.core.problems import Problem
from cliq.core.wording import listing, printable
from cliq.machine import files
from cliq.machine.definitions import definitions_at, read_text
from cliq.machine.manifests import NAME_MISMATCH, ManifestFile, manifest_in
from cliq.terminal import output


@dataclass(frozen=True)
class Options:
    format: str | None
    name: str | None
    version: str | None
    companions: Mapping[str, str | None]  # paths, by role


@dataclass(frozen=True)
class Draft:
    submission: Submission
    checked: CheckedManifest
    problems: list[Problem]  # with those that only this machine can know
    is_builtin: bool = False

    @property
    def place(self) -> str:
        return self.submission.file or ""

    @property
    def label(self) -> str:
        spec, product = self.checked.spec, FORMATS[self.checked.format].label
        if spec is None:
            return f"The {product} {self.checked.kind}"
        label = f"{spec.name or 'The agent'} {spec.version}".strip()
        return f"{label} ({product})" if spec.product else label

    @property
    def body(self) -> dict[str, Any]:
        """For `agents/validate` and `agents/register`."""
        submission = self.submission
        return {
            "manifest": submission.source,
            "format": self.checked.format,
            "file": submission.file,
            **submission.overrides,
            **{role: companion.text for role, companion in submission.companions.items()},
        }

    def placed(self, problems: Iterable[Problem]) -> list[Problem]:
        """The Hub's problems, which know a companion only by its role."""
        paths = {role: companion.file for role, companion in self.submission.companions.items()}
        return [replace(each, file=paths.get(each.file or "", each.file)) for each in problems]

    def show(self, problems: Iterable[Problem]) -> None:
        for file, group in groupby(problems, lambda problem: problem.file):
            output.show_problems(group, self.checked.sources.get(file, ""))


def find(target: str, options: Options, *, skip_invalid: bool) -> list[Draft]:
    """One, unless the target is a folder of several."""
    if options.format not in (None, *FORMATS):
        raise typer.BadParameter(f"use {listing(FORMATS)}.", param_hint="--format")
    if "://" in target:
        raise CliqError(
            "Only files on this machine can be checked.", "Clone it, and name the folder."
        )
    found = find_manifest(target, skip_invalid=skip_invalid)
    try:
        if isinstance(found, ManifestFile) and (known := found.definition):
            return [_check(known.submission, replace(options, format=known.checked.format))]
        if isinstance(found, ManifestFile):
            submission = Submission(found.text, printable(str(found.path)))
            draft = _check(submission, replace(options, format=DEFAULT_FORMAT))
            own = [problem for problem in found.problems if problem.code == NAME_MISMATCH]
            return [replace(draft, problems=own + draft.problems, is_builtin=found.is_builtin)]
        submissions = _submissions_at(found, options.format)
        if len(submissions) > 1 and (options.name or options.version):
            hint = "Name one of them to use --name or --agent-version."
            raise CliqError(f"{found} holds {len(submissions)} agents.", hint)
        return [_check(submission, options) for submission in submissions]
    except TooLargeError as error:
        raise CliqError(str(error)) from None
    except FolderError as error:
        raise CliqError(str(error), error.hint) from None


def _submissions_at(location: Path, format: str | None) -> list[Submission]:
    formats = [FORMATS[format]] if format else list(FORMATS.values())
    known = [] if format is None and manifest_in(location) else definitions_at(location)
    for each in formats:
        if gathered := each.gather(location):
            return gathered
        if found := [d.submission for d in known if d.checked.format == each.name]:
            return found
        for pattern in each.file_names:
            if paths := sorted(path for path in location.glob(pattern) if path.is_file()):
                return [_submission_in(path, format) for path in paths]
    if location.is_dir():
        hint = "Name the agent's own folder, or its file."
        raise CliqError(
            f"There is no manifest.json in {location}, nor an agent in another format.", hint
        )
    if location.suffix.lower() in RUNTIME_OF and location.is_file():
        read_text(location)  # which says why, if it cannot be read
        raise CliqError(
            f"{location} defines no Cendriix agent with an `id`, a `description` and `execute`.",
            f"It must be exported from a {listing(RUNTIME_OF)} file. "
            "For any other agent, name its folder or its manifest.",
        )
    return [_submission_in(location, format)]


def _submission_in(path: Path, format: str | None) -> Submission:
    text = read_text(path)
    alone = Submission(text.text, text.file, read_beside=partial(_read_beside, path))
    its_format = FORMATS[format or recognise(alone)]
    return replace(alone, companions=its_format.companions_beside(path, read_text))


def _read_beside(path: Path, name: str) -> Text | None:
    other = path.parent / name
    return read_text(other) if other.is_file() else None


def _check(submission: Submission, options: Options) -> Draft:
    given = {"name": options.name, "version": options.version}
    named = {role: read_text(files.expand(at)) for role, at in options.companions.items() if at}
    submission = replace(
        submission,
        overrides={**submission.overrides, **{k: v for k, v in given.items() if v is not None}},
        companions={**submission.companions, **named},
    )
    checked = check(submission, options.format)
    return Draft(submission, checked, checked.problems)
