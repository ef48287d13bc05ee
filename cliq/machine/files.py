"""Reading people's files, and keeping our own under `CLIQ_HOME`."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from cliq.core.errors import CliqError
from cliq.core.limits import MAX_DOCUMENT_BYTES, TooLargeError, require_size
from cliq.core.wording import quote
from cliq.machine.locks import holding


def home() -> Path:
    return expand(os.environ.get("CLIQ_HOME") or "~/.cliqrc")


def expand(path: str) -> Path:
    # Path.expanduser raises for an unknown user, where this leaves the path to be found missing.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path) -> str:
    """A file's text exactly as it stands, line ends and byte-order mark included."""
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path))
    except OSError as error:
        raise CliqError(f"Cannot read {path}: {error.strerror}.") from None


def read_stream(stream: BinaryIO, name: str, limit: int = MAX_DOCUMENT_BYTES) -> str:
    content = stream.read(limit + 1)
    try:
        require_size(len(content), limit, name)
        return content.decode()
    except UnicodeDecodeError:
        raise CliqError(f"{name} is not UTF-8 text.", "Save it as UTF-8.") from None
    except TooLargeError as error:
        raise CliqError(str(error)) from None


def load(path: Path) -> dict[str, Any]:
    """The object in one of our JSON files. A missing file is an empty one."""
    try:
        content = json.loads(path.read_bytes() or b"{}", object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise CliqError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise CliqError(f"{path} is not valid JSON: {error}.", "Mend or delete it.") from None
    if not isinstance(content, dict):
        raise CliqError(f"{path} must hold a JSON object.", "Mend or delete it.")
    return content


def save(path: Path, content: dict[str, Any]) -> None:
    """Replace one of our JSON files in one step. Only its owner can ever read it."""
    path = path.resolve()  # a link into someone's dotfiles stays a link
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "w") as file:
            print(json.dumps(content, indent=2), file=file, flush=True)
            os.fsync(descriptor)
        Path(draft).replace(path)
    except BaseException:
        Path(draft).unlink(missing_ok=True)  # it may hold secrets, and nothing would ever remove it
        raise


@contextmanager
def editing(path: Path) -> Iterator[dict[str, Any]]:
    """Load one of our JSON files, and save it if it was changed. Other writers wait their turn."""
    # Saving replaces the file, so the lock has to be on another.
    with holding(path.with_suffix(".lock"), wait=True):
        content = load(path)
        before = json.dumps(content)
        yield content
        if json.dumps(content) != before:
            save(path, content)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {quote(key)} is repeated")
    return dict(pairs)
