"""Percentiles, periods and the scales of charts."""

import random
import statistics
from datetime import date, timedelta

import pytest

from runs.insights.charts import HEIGHT, MOST_COLUMNS, charts_of, step_for
from runs.insights.figures import Figures
from runs.insights.periods import Days
from runs.insights.spread import LONGEST_MS, MOST_EXACT, Spread


@pytest.mark.parametrize(("count", "error"), [(2, 0), (MOST_EXACT, 0), (101, 0.01), (5000, 0.01)])
def test_percentiles_survive_removing_storing_and_merging(count, error):
    dice = random.Random(count)
    times = [int(dice.lognormvariate(10, 2)) for _ in range(count)]
    whole = Spread()
    for part in (times[::3], times[1::3], times[2::3]):
        spread = Spread()
        spread.change([*part, 0, LONGEST_MS], [])
        spread.change([], [0, LONGEST_MS])
        whole.merge(*spread.stored())

    cuts = statistics.quantiles(times, n=20, method="inclusive")
    assert whole.percentiles(50, 95) == pytest.approx([cuts[9], cuts[18]], rel=error, abs=0.51)


def test_a_few_periods_hold_each_day_of_a_range_once():
    for start in range(0, 70, 3):
        for length in (1, 7, 8, 30, 64, 129, 365):
            since = date(2026, 1, 1) + timedelta(start)
            periods = list(Days(since, since + timedelta(length - 1)).periods())

            held = [day for _, first, end in periods for day in range(first, end)]
            assert held == list(range(since.toordinal(), since.toordinal() + length))
            assert all(first % span == end % span == 0 for span, first, end in periods)
            assert sum((end - first) // span for span, first, end in periods) <= 33


@pytest.mark.parametrize("size", [1, 3, 999, 45_000, 10**8, LONGEST_MS])
def test_a_chart_of_any_size_stays_inside_a_short_scale(size):
    figures = Figures(runs=size, completed=size, tokens_in=size, cost_units=size)
    figures.spread.change([size], [])

    for chart in charts_of([(Days.last(1), figures)], of_attempts=False):
        [column] = chart.columns
        assert 2 <= len({label for _, label in chart.grid}) == len(chart.grid) <= 5
        assert all(0 <= mark.y <= mark.y + mark.height <= HEIGHT + 0.1 for mark in column.marks)


@pytest.mark.parametrize(
    ("dollars", "labels"),
    [
        (0.0003, "$0.0001 $0.0002 $0.0003"),
        (0.019, "$0.005 $0.010 $0.015 $0.020"),
        (0.03, "$0.01 $0.02 $0.03"),
        (1.4, "$0.50 $1.00 $1.50"),
        (140, "$50 $100 $150"),
    ],
)
def test_the_cost_axis_has_one_number_of_places(dollars, labels):
    figures = Figures(runs=1, cost_units=round(dollars / Figures(cost_units=1).known_cost_usd))

    _, _, cost, _ = charts_of([(Days.last(1), figures)], of_attempts=False)

    assert [label for _, label in cost.grid] == ["0", *labels.split()]


def test_any_range_fits_a_chart():
    ever = Days(date.min, date.max)
    assert len(ever) / step_for(ever) <= MOST_COLUMNS


@pytest.mark.parametrize("count", [1, 7, 30, 90])
def test_a_charts_dates_are_centred(count):
    days = [date(2026, 1, 1) + timedelta(days=at) for at in range(count)]
    chart, *_ = charts_of([(Days(day, day), Figures()) for day in days], of_attempts=False)

    left, right = chart.dates[0][0], 100 - chart.dates[-1][0]
    assert abs(left - right) <= chart.width + 0.1
