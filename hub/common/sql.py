"""Reading and writing models' rows in SQL that SQLite and PostgreSQL share.

Building a query costs the ORM about twice what running it does. That matters only for the few that
`make bench` shows, and `Manager.raw` would not do for those, as it reads one table at a time.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC
from functools import cache
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import DateTimeField, Field, JSONField, Model

Parameter = str | UUID | None


class Columns:
    """Some fields of each of the tables in a statement, in the order given."""

    def __init__(self, names: Mapping[type[Model], Iterable[str]]) -> None:
        self._fields: list[Field[Any, Any]] = []
        for model, its_names in names.items():
            by_name = {field.attname: field for field in model._meta.concrete_fields}
            self._fields += [by_name[name] for name in its_names]
        columns = (f'{field.model._meta.db_table}."{field.column}"' for field in self._fields)
        self._select = f"SELECT {', '.join(columns)}"
        self._json_places = [at for at, f in enumerate(self._fields) if isinstance(f, JSONField)]

    def read(self, rest: str, *parameters: Parameter) -> list[list[Any]]:
        """Their values in each row, as the ORM would give them. `rest` starts with FROM."""
        rows = [list(row) for row in fetch(f"{self._select} {rest}", *parameters)]
        has_types = connection.vendor == "postgresql"
        for at in self._json_places if has_types else range(len(self._fields)):
            for row in rows:
                row[at] = _read(self._fields[at], row[at])
        return rows


class Select:
    """The instances of some models, from one statement."""

    def __init__(
        self,
        *models: type[Model],
        sql: str,
        only: Collection[str] = (),
        defer: Collection[str] = (),
    ) -> None:
        self._names = {
            model: [
                field.attname
                for field in model._meta.concrete_fields
                if field.name not in defer and (field.name in only or not only)
            ]
            for model in models
        }
        self._columns, self._sql = Columns(self._names), sql

    def rows(self, *parameters: Parameter) -> list[list[Any]]:
        """In each row, an instance of each model, or None where an outer join found nothing."""
        return [self._instances(row) for row in self._columns.read(self._sql, *parameters)]

    def _instances(self, row: Sequence[Any]) -> list[Model | None]:
        stored = iter(row)
        instances: list[Model | None] = []
        for model, names in self._names.items():
            values = list(islice(stored, len(names)))
            is_found = values[names.index(model._meta.pk.attname)] is not None
            instances.append(model.from_db(DEFAULT_DB_ALIAS, names, values) if is_found else None)
        return instances


def fetch(sql: str, *parameters: Parameter) -> list[tuple[Any, ...]]:
    """The rows as the database gives them."""
    with connection.cursor() as cursor:
        cursor.execute(sql, [p.hex if isinstance(p, UUID) else p for p in parameters])
        return list(cursor.fetchall())


def places_for(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values))


def insert(row: Model) -> None:
    """Save a new row that has its id, and no field left for the database to fill in."""
    _insert(row, "")


def insert_unless_taken(row: Model) -> bool:
    """False if a unique constraint is in the way. The ORM needs a savepoint to tell that."""
    return _insert(row, "ON CONFLICT DO NOTHING")


def _insert(row: Model, ending: str) -> bool:
    fields = row._meta.concrete_fields
    with connection.cursor() as cursor:
        cursor.execute(
            f"{_insertion(type(row))} {ending}",
            [field.get_db_prep_save(field.pre_save(row, True), cursor.db) for field in fields],
        )
        if not cursor.rowcount:
            return False
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return True


@cache
def _insertion(model: type[Model]) -> str:
    columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
    table = model._meta.db_table
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places_for(columns)})"


def _read(field: "Field[Any, Any]", stored: Any) -> Any:
    if stored is None:
        return None
    if isinstance(field, JSONField):
        return json.loads(stored)
    if isinstance(field, DateTimeField):
        return stored.replace(tzinfo=UTC)  # SQLite keeps no zone
    return field.to_python(stored)
