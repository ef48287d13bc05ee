"""Files on the Hub's own disk."""

from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage

from hub.common.disk import flush_to_disk


class DurableStorage(FileSystemStorage):
    """A file is on the disk before its upload is acknowledged, and a part of one is not kept."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        name = self.get_available_name(name or "", max_length)
        try:
            name = super().save(name, content, max_length)
            path = Path(self.path(name))
            for each in (path, path.parent, path.parent.parent):
                flush_to_disk(each)
        except OSError:
            self.delete(name)
            raise
        return name
