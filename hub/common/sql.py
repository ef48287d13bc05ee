"""Model instances from a join that is written in SQL.

Building a query costs the ORM about twice what running it does. That matters only for the few that
`make bench` shows, and `Manager.raw` would not do for those, as it reads one table at a time.
"""

import json
from collections.abc import Collection, Sequence
from datetime import UTC
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import DateTimeField, Field, JSONField, Model


class Select:
    """The columns of some models, and the rest of a statement that SQLite and PostgreSQL share."""

    def __init__(
        self,
        *models: type[Model],
        sql: str,
        only: Collection[str] = (),
        defer: Collection[str] = (),
    ) -> None:
        self._fields = {
            model: [
                field
                for field in model._meta.concrete_fields
                if field.name not in defer and (field.name in only or not only)
            ]
            for model in models
        }
        columns = (
            f'{model._meta.db_table}."{field.column}"'
            for model, fields in self._fields.items()
            for field in fields
        )
        self._sql = f"SELECT {', '.join(columns)} {sql}"

    def rows(self, *parameters: str | UUID) -> list[list[Any]]:
        """In each row, an instance of each model, or None where an outer join found nothing."""
        return [self._instances(row) for row in fetch(self._sql, *parameters)]

    def _instances(self, row: Sequence[Any]) -> list[Model | None]:
        stored = iter(row)
        instances: list[Model | None] = []
        for model, fields in self._fields.items():
            values = {field.attname: _read(field, next(stored)) for field in fields}
            if values[model._meta.pk.attname] is None:
                instances.append(None)
            else:
                instances.append(model.from_db(DEFAULT_DB_ALIAS, [*values], [*values.values()]))
        return instances


def fetch(sql: str, *parameters: str | UUID | None) -> list[tuple[Any, ...]]:
    """The rows as the database gives them."""
    with connection.cursor() as cursor:
        cursor.execute(sql, [p.hex if isinstance(p, UUID) else p for p in parameters])
        return list(cursor.fetchall())


def insert_unless_taken(row: Model) -> bool:
    """False if a unique constraint is in the way. The ORM needs a savepoint to tell that."""
    fields, table = row._meta.concrete_fields, row._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) VALUES ({places}) ON CONFLICT DO NOTHING",
            [field.get_db_prep_save(field.pre_save(row, True), cursor.db) for field in fields],
        )
        if not cursor.rowcount:
            return False
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return True


def _read(field: "Field[Any, Any]", stored: Any) -> Any:
    if stored is None:
        return None
    if isinstance(field, JSONField):
        return json.loads(stored)
    if isinstance(field, DateTimeField):
        return stored.replace(tzinfo=UTC)  # SQLite keeps no zone
    return field.to_python(stored)
