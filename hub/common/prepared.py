"""Queries that are compiled once. Building its SQL costs Django several times what running it does.

Use it only where a profile asks for it. It leans on how Django's iterables use their compiler.
"""

from collections.abc import Callable, Hashable, Iterator
from copy import copy
from functools import lru_cache, wraps
from itertools import count
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import connections
from django.db.models import Expression, QuerySet, TextField, UUIDField

P = ParamSpec("P")
T = TypeVar("T")

_FIELDS: dict[type, Any] = {str: TextField(), UUID: UUIDField()}


def prepared(build: Callable[P, QuerySet[Any, T]]) -> Callable[P, list[T]]:
    """Make a function that builds a queryset into one that fetches its rows.

    A text that is not empty, or a UUID, reaches `build` as a stand-in that it may only filter by;
    so do those in a tuple. `build` is called again for each new value of any other argument.
    """

    @lru_cache(128)
    def statement(shape: tuple[Any, ...], names: tuple[str, ...]) -> _Statement:
        arguments, first_named = _with_slots(shape, count()), len(shape) - len(names)
        named = dict(zip(names, arguments[first_named:], strict=True))
        return _Statement(build(*arguments[:first_named], **named))

    @wraps(build)
    def fetch(*args: P.args, **kwargs: P.kwargs) -> list[T]:
        values: list[Any] = []
        shape = _shape_of((*args, *kwargs.values()), values)
        return statement(shape, tuple(kwargs)).rows(values)

    return fetch


class _Slot(Expression):
    """A parameter whose value comes later."""

    def __init__(self, place: int, kind: type) -> None:
        super().__init__(_FIELDS[kind])
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Statement:
    def __init__(self, queryset: Any) -> None:
        self._queryset = queryset
        self._compiler = queryset.query.get_compiler(queryset.db)
        self._sql, self._parameters = self._compiler.as_sql()

    def rows(self, values: list[Any]) -> list[Any]:
        queryset, compiler, query = self._queryset, copy(self._compiler), copy(self._queryset.query)
        connection = compiler.connection = connections[queryset.db]  # this thread's
        parameters = [
            each.output_field.get_db_prep_value(values[each.place], connection)
            if isinstance(each, _Slot)
            else each
            for each in self._parameters
        ]
        compiler.as_sql = lambda: (self._sql, parameters)
        query.get_compiler = lambda using: compiler
        return list(
            queryset._iterable_class(
                SimpleNamespace(**{**vars(queryset), "query": query, "db": queryset.db})
            )
        )


def _shape_of(argument: Any, values: list[Any]) -> Any:
    """The argument with each value that gets a slot moved to `values`, and its type left."""
    if isinstance(argument, tuple):
        return tuple(_shape_of(each, values) for each in argument)
    if argument and isinstance(argument, str | UUID):
        values.append(argument)
        return UUID if isinstance(argument, UUID) else str
    return argument


def _with_slots(shape: Hashable, places: Iterator[int]) -> Any:
    if isinstance(shape, tuple):
        return tuple(_with_slots(each, places) for each in shape)
    return _Slot(next(places), shape) if isinstance(shape, type) else shape
