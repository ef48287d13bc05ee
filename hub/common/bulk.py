"""Inserting many like rows without a model instance for each, as `bulk_create` needs."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def insert_rows(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[str | int]], **shared: Any
) -> None:
    """Each row has a text or an integer for each of `columns`, and all have the `shared` values."""
    fields = {field.name: field for field in model._meta.concrete_fields}
    common = [fields[name].get_db_prep_save(value, connection) for name, value in shared.items()]
    quote = connection.ops.quote_name
    names = [quote(str(fields[name].column)) for name in (*columns, *shared)]
    target = f"{quote(model._meta.db_table)} ({', '.join(names)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row((*row, *common))
        else:
            insert = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})"
            cursor.executemany(insert, [(*row, *common) for row in rows])
