"""Inserting many like rows without a model instance for each, as `bulk_create` needs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Model

from hub.common.sql import places_for

_BATCH = 100  # rows at a time, because Django keeps all that it is given


def insert_rows(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[str | int | None]],
    **shared: Any,
) -> None:
    """Each row has a plain value for each of `columns`, and all have the `shared` values."""
    fields = {field.name: field for field in model._meta.concrete_fields}
    common = [fields[name].get_db_prep_save(value, connection) for name, value in shared.items()]
    names = [str(fields[name].column) for name in (*columns, *shared)]
    copy_rows(model._meta.db_table, names, ((*row, *common) for row in rows))


def copy_rows(table: str, columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    """Insert values that are already as the database takes them."""
    quote = connection.ops.quote_name
    target = f"{quote(table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            insert = f"INSERT INTO {target} VALUES ({places_for(columns)})"
            while batch := list(islice(rows, _BATCH)):
                cursor.executemany(insert, batch)
