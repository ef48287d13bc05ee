"""A run's maps, each summed up so that a thousand items can be taken in."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from cliq.core.limits import MAX_MAP_ITEMS
from cliq.protocol.states import RunState
from runs.history.models import Run

_MOST_LISTED = 10
_WORTH_A_LOOK = (RunState.FAILED, RunState.CRASHED, RunState.AWAITING_INPUT, RunState.RUNNING)


class Item(NamedTuple):
    number: int
    state: str
    run_id: UUID | None = None  # None until it starts


@dataclass
class Map:
    phase: str
    size: int
    keeps_items: bool  # from an earlier attempt
    started: dict[int, Item] = field(default_factory=dict)  # each item's latest run
    listed: list[Run] = field(default_factory=list)

    def add(self, item: Item) -> None:
        """An attempt starts its items in order, so one that comes again belongs to the next."""
        if item.number in self.started and not self.keeps_items:
            self.started.clear()
        self.started[item.number] = item

    @cached_property
    def items(self) -> list[Item]:
        return [self.started.get(number) or Item(number, "pending") for number in range(self.size)]

    @property
    def counts(self) -> list[tuple[str, int]]:
        return Counter(item.state for item in self.items).most_common()


def maps_of(run: Run) -> list[Map]:
    """In the order in which they started."""
    maps: dict[str, Map] = {}
    starts = run.events.filter(event_type="map.started").order_by("number")
    for phase, payload in starts.values_list("phase", "payload"):
        keeps_items = isinstance(payload, dict) and bool(payload.get("done"))
        maps[phase] = Map(phase, _size(payload), keeps_items)
    if not maps:
        return []
    items = run.children.filter(parent_phase__in=maps, item_index__isnull=False)
    columns = ("parent_phase", "item_index", "state", "id")
    for phase, number, state, run_id in items.order_by("created_at").values_list(*columns):
        maps[phase].add(Item(number, state, run_id))
    for each in maps.values():
        each.listed = _listed(each, items)
    return list(maps.values())


def _listed(map_: Map, runs: QuerySet[Run]) -> list[Run]:
    """All the items of a small map, and of a large one those that need attention most."""
    items = map_.items
    if map_.size > _MOST_LISTED:
        items = [item for state in _WORTH_A_LOOK for item in items if item.state == state]
    ids = [item.run_id for item in items[:_MOST_LISTED] if item.run_id]
    found = runs.filter(id__in=ids).only("item_index", "state", "error", "inputs", "parent")
    return sorted(found, key=lambda run: ids.index(run.id))


def _size(payload: Any) -> int:
    """A daemon may have put anything in a payload."""
    number = payload.get("items") if isinstance(payload, dict) else None
    return min(number, MAX_MAP_ITEMS) if isinstance(number, int) and number > 0 else 0
