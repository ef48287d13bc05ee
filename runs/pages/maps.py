"""A run's maps, each summed up so that a thousand items can be taken in."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from cliq.core.limits import MAX_MAP_ITEMS
from cliq.protocol.states import RunState
from hub.access.permissions import Permission
from hub.common.errors import NotFoundError
from hub.web.pages import OrgRequest, org_page
from runs.history.models import Run
from runs.history.queries import get_run

_MOST_LISTED, _MOST_TILES = 10, 100  # on the run's page
_MOST_LISTED_IN_WHOLE = 100
_WORTH_A_LOOK = (RunState.FAILED, RunState.CRASHED, RunState.AWAITING_INPUT, RunState.RUNNING)
_PENDING = "pending"


class Item(NamedTuple):
    number: int
    state: str
    run_id: UUID | None  # None until it starts


class Share(NamedTuple):
    state: str
    start: int  # how many items the shares before it have
    size: int


@dataclass
class Map:
    phase: str
    size: int
    keeps_items: bool  # from an earlier attempt
    runs: QuerySet[Run]  # of all its attempts, oldest first
    is_whole: bool = False  # on a page of its own

    @cached_property
    def states(self) -> list[str]:
        """Of each item's latest run.

        An attempt starts its items in order, so one that comes again belongs to the next.
        """
        started: dict[int | None, str] = {}
        for number, state in self.runs.values_list("item_index", "state"):
            if number in started and not self.keeps_items:
                started.clear()
            started[number] = state
        return [started.get(number, _PENDING) for number in range(self.size)]

    @cached_property
    def shares(self) -> list[Share]:
        """What is pending comes last, so that the bar fills from the left."""
        shares, start, counts = [], 0, Counter(self.states).most_common()
        for state, count in sorted(counts, key=lambda each: each[0] == _PENDING):
            shares.append(Share(state, start, count))
            start += count
        return shares

    @property
    def is_small(self) -> bool:
        return self.size <= _MOST_LISTED

    @property
    def has_tiles(self) -> bool:
        return self.is_whole or self.size <= _MOST_TILES

    @property
    def items(self) -> list[Item]:
        ids = dict(self.runs.values_list("item_index", "id"))
        return [
            Item(number, state, None if state == _PENDING else ids.get(number))
            for number, state in enumerate(self.states)
        ]

    @cached_property
    def listed(self) -> list[Run]:
        """All the items of a small map, and of a large one those that need attention most."""
        states = self.states
        if self.is_small:
            numbers = [number for number, state in enumerate(states) if state != _PENDING]
        else:
            numbers = [n for state in _WORTH_A_LOOK for n, its in enumerate(states) if its == state]
        numbers = numbers[: _MOST_LISTED_IN_WHOLE if self.is_whole else _MOST_LISTED]
        found = self.runs.filter(item_index__in=numbers)
        columns = ("item_index", "state", "error", "inputs", "parent")
        latest = {run.item_index: run for run in found.only(*columns)}
        return [latest[number] for number in numbers if number in latest]


def maps_of(run: Run) -> dict[str, Map]:
    """By phase, in the order in which they started."""
    maps = {}
    starts = run.events.filter(event_type="map.started").order_by("number")
    items = run.children.filter(item_index__isnull=False).order_by("created_at")
    for phase, payload in starts.values_list("phase", "payload"):
        keeps_items = isinstance(payload, dict) and bool(payload.get("done"))
        maps[phase] = Map(phase, _size(payload), keeps_items, items.filter(parent_phase=phase))
    return maps


@org_page(Permission.READ)
def whole_map(request: OrgRequest, run_id: UUID) -> HttpResponse:
    run = get_run(request.access, run_id)
    found = maps_of(run).get(request.GET.get("phase", ""))
    if found is None:
        raise NotFoundError("The run has no such map.")
    found.is_whole = True
    return render(request, "runs/whole_map.html", {"run": run, "map": found})


def _size(payload: Any) -> int:
    """A daemon may have put anything in a payload."""
    number = payload.get("items") if isinstance(payload, dict) else None
    return min(number, MAX_MAP_ITEMS) if isinstance(number, int) and number > 0 else 0
