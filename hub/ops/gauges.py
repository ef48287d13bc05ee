"""The metrics that are read from the database at each scrape. Each app registers its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Gauge:
    """With a `label`, `read` gives a number for each of its values."""

    name: str
    description: str
    read: Callable[[], float | Mapping[str, float]]
    label: str = ""


registered: dict[str, Gauge] = {}


def register(*gauges: Gauge) -> None:
    registered.update({gauge.name: gauge for gauge in gauges})
