"""Keys that the Hub generates for itself."""

import base64
import contextlib
import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile


def new_key(size: int = 32) -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(size)).decode()


def stored_key(path: Path, size: int = 48) -> str:
    """The key in a file, which is generated the first time and is readable only by its owner."""
    if not path.exists():
        with NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(new_key(size) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            # A link cannot overwrite, so processes that start together agree on one key.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
