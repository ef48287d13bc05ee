"""Walking a list page by page, without repeats or gaps while rows come and go."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet

from hub.common.errors import RefusalError

DEFAULT_LIMIT = 50
MAX_LIMIT = 200

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    items: list[M]
    next_cursor: str | None
    limit: int
    offset: int
    rows: QuerySet[M]

    @cached_property
    def total(self) -> int:
        return self.rows.count()


def paginate(
    rows: QuerySet[M], *, limit: int = DEFAULT_LIMIT, offset: int = 0, cursor: str | None = None
) -> Page[M]:
    """One page of `rows`, which must be ordered by columns that are unique together."""
    order = [str(column) for column in rows.query.order_by]
    signer = signing.Signer(salt=f"cursor:{rows.model._meta.label}:{order}")
    rest = rows
    if cursor:
        try:
            rest, offset = rows.filter(_after(order, signer.unsign_object(cursor))), 0
        except signing.BadSignature:
            raise RefusalError("That cursor did not come from this list.") from None
    items = list(rest[offset : offset + limit + 1])
    next_cursor = None
    if len(items) > limit:
        last = items[limit - 1]
        values = (attrgetter(column.lstrip("-").replace("__", "."))(last) for column in order)
        next_cursor = signer.sign_object([str(value) for value in values])
    return Page(items[:limit], next_cursor, limit, offset, rows)


def _after(order: Sequence[str], values: Sequence[Any]) -> Q:
    name, direction = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    beyond = Q(**{f"{name}__{direction}": values[0]})
    if len(order) == 1:
        return beyond
    # Written as "at least, and then…" so that an index on the first column bounds the scan.
    return Q(**{f"{name}__{direction}e": values[0]}) & (beyond | _after(order[1:], values[1:]))
