"""A table as a file: gzipped, with a JSON array on a line for each row."""

import base64
import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from hub.common.bulk import copy_rows

Migration = tuple[str, str]
_BATCH = 100  # rows, of which some hold a whole record


@dataclass(frozen=True)
class Table:
    model: type[models.Model]

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @property
    def fields(self) -> list["models.Field[Any, Any]"]:
        stored = [field for field in self.model._meta.local_fields if field.column]
        return [field for field in stored if not field.generated]

    @property
    def columns(self) -> list[str]:
        return [str(field.column) for field in self.fields]

    def path(self, backup: Path) -> Path:
        return backup / "tables" / f"{self.name}.jsonl.gz"

    def dump(self, backup: Path) -> int:
        """Write the file, and give the number of rows."""
        # JSON travels as text, in which its null differs from SQL's.
        values = [
            Cast(field.attname, models.TextField()) if _is_json(field) else field.attname
            for field in self.fields
        ]
        count = 0
        with gzip.open(self.path(backup), "wt", compresslevel=3, encoding="ascii") as file:
            for row in self.model._base_manager.order_by().values_list(*values).iterator(_BATCH):
                file.write(_encode(row) + "\n")
                count += 1
        return count

    def read(self, backup: Path) -> Iterator[list[Any]]:
        with gzip.open(self.path(backup), "rt", encoding="ascii") as file:
            yield from map(json.loads, file)

    def file_names(self, backup: Path) -> Iterator[str]:
        """The files in storage to which the rows of a backup refer."""
        for index, field in enumerate(self.fields):
            if isinstance(field, models.FileField):
                yield from (row[index] for row in self.read(backup) if row[index])

    def ciphertexts(self, backup: Path) -> Iterator[str]:
        """The encrypted values among the rows of a backup."""
        if "ciphertext" in self.columns:
            index = self.columns.index("ciphertext")
            yield from (row[index] for row in self.read(backup) if row[index])

    def load(self, backup: Path) -> int:
        """Insert the rows as they are, past `save` and its signals, and give their number."""
        copy_rows(self.name, self.columns, self._for_database(self.read(backup)))
        return self.model._base_manager.count()

    def _for_database(self, rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
        fields, database = self.fields, connections[DEFAULT_DB_ALIAS]  # its proxy is slow
        for row in rows:
            yield [
                value
                if _is_json(field)
                else field.get_db_prep_save(field.to_python(value), database)
                for field, value in zip(fields, row, strict=True)
            ]


def tables_after(migrations: Iterable[Migration]) -> list[Table]:
    """The tables as these migrations leave them, which may be older than the code's models."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    found = apps.get_models(include_auto_created=True)
    return [Table(model) for model in found if model._meta.managed and not model._meta.proxy]


def _is_json(field: "models.Field[Any, Any]") -> bool:
    return isinstance(field, models.JSONField)


def _as_text(value: Any) -> str:
    """In the form that the field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


_encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
