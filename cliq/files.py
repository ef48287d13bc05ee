"""Reading people's files, and keeping our own under `CLIQ_HOME`."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from catalog.core.limits import MAX_DOCUMENT_BYTES, TooLargeError, require_size
from cliq.errors import CliqError


def home() -> Path:
    return expand(os.environ.get("CLIQ_HOME") or "~/.cliqrc")


def expand(path: str) -> Path:
    # Path.expanduser raises for an unknown user, where this leaves the path to be found missing.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path) -> str:
    """A file's text exactly as it stands, line ends and byte-order mark included."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_DOCUMENT_BYTES + 1)
        require_size(len(content), MAX_DOCUMENT_BYTES, str(path))
        return content.decode()
    except OSError as error:
        raise CliqError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CliqError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    except TooLargeError as error:
        raise CliqError(str(error)) from None


def load(path: Path) -> dict[str, Any]:
    """The object in one of our JSON files. A missing file is an empty one."""
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise CliqError(f"{path} is not valid JSON: {error}.", "Mend or delete it.") from None
    if not isinstance(content, dict):
        raise CliqError(f"{path} must hold a JSON object.", "Mend or delete it.")
    return content


def save(path: Path, content: dict[str, Any]) -> None:
    """Replace one of our JSON files in one step. Only its owner can ever read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        print(json.dumps(content, indent=2), file=draft)
    Path(draft.name).replace(path)
