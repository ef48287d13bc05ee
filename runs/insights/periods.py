"""Ranges of days, and the few periods that tallies are kept for which add up to one."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from django.utils import timezone

from hub.common.errors import InvalidError

# Each is a multiple of the one before. A year then takes about 20 periods, and not 365.
SPANS = (1, 8, 64)
USUAL_DAYS = 30


@dataclass(frozen=True)
class Days:
    """In UTC, with both ends."""

    since: date
    until: date

    @classmethod
    def between(cls, since: date | None = None, until: date | None = None) -> Self:
        """Without an end it ends today, and without a start it has the usual length."""
        until = until or max(timezone.now().date(), since or date.min)
        since = since or date.fromordinal(max(until.toordinal() - USUAL_DAYS + 1, 1))
        if until < since:
            raise InvalidError("The last day is before the first.", field="until")
        return cls(since, until)

    @classmethod
    def last(cls, count: int) -> Self:
        today = timezone.now().date()
        return cls(today - timedelta(days=count - 1), today)

    def __len__(self) -> int:
        return (self.until - self.since).days + 1

    def periods(self, spans: tuple[int, ...] = SPANS) -> Iterator[tuple[int, int, int]]:
        """Stretches of whole periods that hold each day once: a span, a start and an open end."""
        return _cover(self.since.toordinal(), self.until.toordinal() + 1, spans)


def _cover(start: int, end: int, spans: tuple[int, ...]) -> Iterator[tuple[int, int, int]]:
    if start >= end:
        return
    span, shorter = spans[-1], spans[:-1]
    first, last = start + -start % span, end - end % span
    if first >= last:
        yield from _cover(start, end, shorter)
        return
    yield from _cover(start, first, shorter)
    yield span, first, last
    yield from _cover(last, end, shorter)
