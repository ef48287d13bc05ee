"""Figures in few characters, for tiles, tables and the axes of charts."""

import math
from datetime import date

from cliq.core import pricing
from runs.insights.figures import Figures
from runs.insights.periods import Days

NOTHING = "\N{EN DASH}"


def brief(count: float) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count >= max(size * 0.9995, 10_000):
            return f"{count / size:,.1f}".removesuffix(".0") + unit
    return f"{count:,.0f}"


def time(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOTHING
    for unit, size in (("h", 3_600_000), ("min", 60_000), ("s", 1000)):
        if milliseconds >= size:
            return f"{milliseconds / size:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{milliseconds:.0f} ms"


def wait(milliseconds: float | None) -> str:
    """Rounding leaves a millisecond where there was no wait."""
    return "none" if milliseconds is not None and milliseconds <= 1 else time(milliseconds)


def percent(share: float | None) -> str:
    """Only all is 100%."""
    if share is None:
        return NOTHING
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def dollars(amount: float) -> str:
    """To three digits or so, where a run's page has them all."""
    if amount >= 100:
        return f"${amount:,.0f}"
    return pricing.dollars(round(amount, 2) if amount >= 0.1 else amount)


def dollars_on_axis(amount: float, step: float) -> str:
    """With the places that the step between two lines needs, so that all labels have as many."""
    places = 0 if step >= 1 else max(2, math.ceil(round(-math.log10(step), 6)))
    return f"${amount:,.{places}f}"


def cost(figures: Figures) -> str:
    if not figures.unpriced:
        return dollars(figures.known_cost_usd)
    return f"≥ {dollars(figures.known_cost_usd)}" if figures.cost_units else "unknown"


def day(it: date, *, with_year: bool = True) -> str:
    return f"{it.day} {it:%b} {it.year}" if with_year else f"{it.day} {it:%b}"


def days(they: Days) -> str:
    if len(they) == 1:
        return day(they.since)
    return f"{day(they.since, with_year=they.since.year != they.until.year)} to {day(they.until)}"
