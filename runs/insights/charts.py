"""Where a chart's marks go. Across is in percent, so that its text keeps its size at any width."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from runs.insights import wording
from runs.insights.figures import Figures
from runs.insights.periods import Days

HEIGHT = 140  # pixels, of the plot
MOST_COLUMNS = 92
_MOST_LINES = 4
_MOST_DATES = 4
_SECOND, _MINUTE, _HOUR = 1000, 60_000, 3_600_000
_TIME_STEPS = (
    *(count * unit for unit in (_SECOND, _MINUTE) for count in (1, 2, 5, 10, 15, 30)),
    *(count * _HOUR for count in (1, 2, 6, 12, 24)),
)

Series = Sequence[tuple[Days, Figures]]


@dataclass(frozen=True)
class Measure:
    label: str
    tone: str
    attribute: str  # of `Figures`


@dataclass(frozen=True)
class Mark:
    """A bar from `y` down, or a point at `y` with a line from the point before."""

    tone: str
    y: float
    height: float = 0
    before: tuple[float, float] | None = None


@dataclass(frozen=True)
class Column:
    x: float
    middle: float
    bar_x: float
    tip: str
    marks: list[Mark]


@dataclass(frozen=True)
class Chart:
    title: str
    measures: Sequence[Measure]
    series: Series
    words: Callable[[float], str]
    is_time: bool = False  # drawn as lines, where the others are stacked bars
    is_money: bool = False
    least_step: float = 1
    nothing: str = "Nothing on these days"

    height = HEIGHT

    @property
    def width(self) -> float:
        return round(100 / len(self.series), 3)

    @property
    def bar_width(self) -> float:
        return round(min(self.width * 0.72, 9), 3)

    @cached_property
    def peak(self) -> float:
        combine = max if self.is_time else sum
        return max(combine(value or 0 for value in values) for values in self._values)

    @property
    def grid(self) -> list[tuple[float, str]]:
        levels = (self._step * at for at in range(round(self._top / self._step) + 1))
        return [(self._y(level), self._label(level) if level else "0") for level in levels]

    @property
    def dates(self) -> list[tuple[float, str]]:
        every = math.ceil(len(self.series) / _MOST_DATES)
        places = range(every // 2, len(self.series), every)
        # Centred, since a date just short of the last column would be read as that column's.
        first = (len(self.series) - 1 - (places[-1] - places[0])) // 2
        is_long = (self.series[-1][0].until - self.series[0][0].since).days > 366
        return [
            (self._middle(at), wording.day(self.series[at][0].since, with_year=is_long))
            for at in range(first, len(self.series), every)[: len(places)]
        ]

    @property
    def columns(self) -> Iterator[Column]:
        for at, (days, figures) in enumerate(self.series):
            if figures.runs:
                marks = list(self._points(at) if self.is_time else self._bars(at))
                x, middle = round(at * self.width, 2), self._middle(at)
                tip = "\n".join([wording.days(days), *self._readings(at)])
                yield Column(x, middle, round(middle - self.bar_width / 2, 2), tip, marks)

    @cached_property
    def _values(self) -> list[list[float | None]]:
        return [[getattr(each, m.attribute) for m in self.measures] for _, each in self.series]

    @cached_property
    def _step(self) -> float:
        """The round distance between two lines of the grid."""
        least = max(self.peak / _MOST_LINES, self.least_step)
        if self.is_time and _SECOND / 2 < least <= _TIME_STEPS[-1]:
            return next(step for step in _TIME_STEPS if step >= least)
        unit: float = _HOUR if self.is_time and least > _HOUR else 1
        unit *= math.pow(10, math.floor(math.log10(least / unit)))
        return unit * next(count for count in (1, 2, 5, 10, 20) if count * unit >= least)

    @cached_property
    def _top(self) -> float:
        return max(math.ceil(self.peak / self._step), 1) * self._step

    def _label(self, level: float) -> str:
        return wording.dollars_on_axis(level, self._step) if self.is_money else self.words(level)

    def _y(self, value: float) -> float:
        return round(HEIGHT * (1 - value / self._top), 1)

    def _middle(self, at: int) -> float:
        return round((at + 0.5) * self.width, 2)

    def _bars(self, at: int) -> Iterator[Mark]:
        below: float = 0
        for measure, value in zip(self.measures, self._values[at], strict=True):
            if value:
                height = max(round(self._y(below) - self._y(below + value), 1), 1)
                yield Mark(measure.tone, round(self._y(below) - height, 1), height)
                below += value

    def _points(self, at: int) -> Iterator[Mark]:
        for place, value in enumerate(self._values[at]):
            if value is not None:
                last = self._values[at - 1][place] if at else None
                before = None if last is None else (self._middle(at - 1), self._y(last))
                yield Mark(self.measures[place].tone, self._y(value), before=before)

    def _readings(self, at: int) -> Iterator[str]:
        for measure, value in zip(self.measures, self._values[at], strict=True):
            if measure.attribute == "known_cost_usd":
                yield wording.cost(self.series[at][1])
            elif value is not None:
                yield f"{measure.label}: {self.words(value)}"


def step_for(days: Days) -> int:
    """How many days a column is of: one, or whole weeks."""
    return 1 if len(days) <= MOST_COLUMNS else 7 * math.ceil(len(days) / 7 / MOST_COLUMNS)


def charts_of(series: Series, *, of_attempts: bool) -> list[Chart]:
    outcomes = (
        Measure("Completed", "success", "completed"),
        Measure("Failed", "error", "failed"),
        Measure("Cancelled", "faint", "cancelled"),
        Measure("In progress", "accent", "in_progress"),
    )
    times = (Measure("Median", "accent", "median_ms"), Measure("p95", "warning", "p95_ms"))
    tokens = (Measure("In", "accent", "tokens_in"), Measure("Out", "strong", "tokens_out"))
    cost = (Measure("Known cost", "accent", "known_cost_usd"),)
    return [
        Chart("Attempts" if of_attempts else "Runs", outcomes, series, wording.brief),
        Chart("Time", times, series, wording.time, is_time=True, nothing="Nothing has ended"),
        Chart(
            "Cost",
            cost,
            series,
            wording.dollars,
            is_money=True,
            least_step=0.0001,
            nothing="No known cost",
        ),
        Chart("Tokens", tokens, series, wording.brief, nothing="No tokens were reported"),
    ]
