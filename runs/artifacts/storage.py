"""Files on the Hub's own disk."""

import os
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """A file is on the disk before its upload is acknowledged."""

    def _save(self, name: str, content: Any) -> str:
        name = str(super()._save(name, content))  # type: ignore[misc]
        path = Path(self.path(name))
        for each in (path, path.parent, path.parent.parent):
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name
