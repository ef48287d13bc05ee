"""Celery's filesystem transport, with messages that appear whole or not at all."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        """kombu writes in place, and a worker that reads the file while it is empty dies."""
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        draft.write_text(dumps(payload), "utf-8")
        draft.rename(draft.with_suffix(f".{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
