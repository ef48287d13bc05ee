"""Making sure that what was written outlasts a loss of power."""

import os
from pathlib import Path


def flush_to_disk(path: Path) -> None:
    """A file's content, or a folder's names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
