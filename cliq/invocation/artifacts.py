"""The workspace files that agents publish and fetch."""

from pathlib import Path
from typing import IO

from catalog.core.limits import MEGABYTE
from catalog.core.redaction import Redactor
from catalog.core.wording import quote
from cliq.errors import CliqError

_MAX_NAME_LENGTH = 255


def checked_name(name: str) -> str:
    if not name.strip() or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
        raise CliqError(f"An artifact needs a `name` of 1 to {_MAX_NAME_LENGTH} characters.")
    return name


def inside(workspace: Path, path: str) -> Path:
    """A path in the workspace, with links followed: a checked-out link may point anywhere."""
    try:
        found = (workspace / path).resolve()
    except (ValueError, OSError, RuntimeError):
        raise CliqError(f"{quote(path)} is not a usable path.") from None
    if workspace.resolve() not in found.parents:
        raise CliqError(f"{quote(path)} is outside the workspace.")
    return found


def copy_blanked(source: Path, copy: IO[bytes], redactor: Redactor) -> None:
    try:
        if not source.is_file():
            raise CliqError(f"There is no file {quote(source.name)} to publish.")
        with source.open("rb") as file:
            copy.writelines(redactor.file(iter(lambda: file.read(MEGABYTE), b"")))
    except OSError as error:
        raise CliqError(f"Cannot publish {quote(source.name)}: {error.strerror}.") from None
