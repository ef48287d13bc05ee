"""backup.json, which says what a backup holds. It is written last, so it marks a whole one."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from django.core.management import CommandError

_NAME = "backup.json"


@dataclass(frozen=True)
class Contents:
    version: str
    created_at: str
    key_check: str  # a ciphertext, by which a restore knows that it has the key
    migrations: list[list[str]]
    columns: dict[str, list[str]]
    rows: dict[str, int]
    files: int

    @classmethod
    def read(cls, backup: Path) -> Self:
        try:
            return cls(**json.loads((backup / _NAME).read_bytes()))
        except FileNotFoundError:
            raise CommandError(f"{backup} is not a finished backup: it has no {_NAME}.") from None
        except (ValueError, TypeError) as error:
            raise CommandError(f"{backup / _NAME} is damaged: {error}") from None

    def write(self, backup: Path) -> Path:
        (backup / _NAME).write_text(json.dumps(asdict(self), indent=1))
        return backup / _NAME

    def __str__(self) -> str:
        return f"{sum(self.rows.values()):,} rows and {self.files:,} artifact files"
