"""Finding the definitions of other products' agents on this machine, by each format's own rule."""

import json
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

from cliq.core.errors import CliqError
from cliq.core.formats import FORMATS, CheckedManifest, Submission, Text, check, recognise
from cliq.core.formats.base import FolderError
from cliq.core.limits import TooLargeError
from cliq.core.wording import printable
from cliq.machine import files


@dataclass(frozen=True, slots=True)
class Definition:
    submission: Submission
    checked: CheckedManifest

    @property
    def path(self) -> Path:
        return Path(self.submission.file or "")

    @property
    def name(self) -> str:
        """One that is invalid goes by its place, so that it can be told of."""
        if self.checked.spec and self.checked.spec.name:
            return self.checked.spec.name
        stem = self.path.name.partition(".")[0]
        return self.path.parent.name if stem == "agent" else stem

    def named(self, name: str) -> "Definition":
        """As `cliq agent register --name` would have it."""
        renamed = replace(self.submission, overrides={"name": name})
        return Definition(renamed, check(renamed, self.checked.format))


def definitions_at(location: Path) -> list[Definition]:
    """Those that a file is, or that a folder is or holds. Raises `CliqError` and `OSError`."""
    try:
        return [
            Definition(submission, checked)
            for name, format in FORMATS.items()
            for submission in format.find(location, read_text)
            if (checked := _checked_once(name, _as_key(submission)))
        ]
    except TooLargeError as error:
        raise CliqError(str(error)) from None
    except FolderError as error:
        raise CliqError(str(error), error.hint) from None


def read_text(path: Path) -> Text:
    return Text(printable(str(path)), files.read_text(path))


def _as_key(submission: Submission) -> str:
    companions = {role: asdict(text) for role, text in submission.companions.items()}
    return json.dumps([submission.source, submission.file, companions])


@lru_cache(256)
def _checked_once(format: str, key: str) -> CheckedManifest | None:
    """None for another format's file of the same name. The path is read every few seconds."""
    source, file, companions = json.loads(key)
    texts = {role: Text(**text) for role, text in companions.items()}
    submission = Submission(source, file, companions=texts)
    return check(submission, format) if recognise(submission) == format else None
