"""A run, as the Hub has it."""

import heapq
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

from cliq.client import Hub, Org, RefusedError, UnavailableError
from cliq.protocol.states import UNFINISHED
from cliq.terminal import output

PAGE = 200
_LOG_PAGE = 10_000
_PAUSE_SECONDS = 0.5
_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class HubRun:
    hub: Hub
    org: Org
    id: str
    name: str

    @classmethod
    def get(cls, hub: Hub, run_id: str) -> Self:
        about = hub.call("runs/get_by_id", run_id=run_id)
        org = next(org for org in hub.orgs().values() if org.id == about["org_id"])
        return cls(hub, org, about["run_id"], about["run_name"])

    def on_hub(self) -> Self:
        return self

    def call(self, route: str, **body: Any) -> Any:
        return self.hub.call(route, run_id=self.id, **body)

    def status(self) -> dict[str, Any]:
        about = self.call("runs/get_by_id")
        reviews = [
            review
            for run in self.with_nested(only_open=True)
            for review in self.hub.paginate("reviews/get", run_id=run.id, status="pending")
        ]
        return {
            **about,
            "url": self.hub.run_page(self.org, self.id),
            "phases": self.call("runs/get_status"),
            "steps": self.steps(),
            "usage": self.call("runs/get_usage"),
            "reviews": reviews,
            "asks_for": self.asks_for() if about["state"] == "awaiting_input" else None,
            "nested_runs": self.nested(),
        }

    def steps(self) -> list[dict[str, Any]]:
        try:
            return list(self.hub.paginate("runs/get_steps", run_id=self.id, limit=PAGE))
        except RefusedError as refusal:
            if refusal.code != "not_found":  # the first release's Hub has no such route
                raise
            return []

    def nested(self) -> list[dict[str, Any]]:
        """The runs of its team phases, oldest first."""
        return list(self.hub.paginate("runs/get", parent_run_id=self.id, limit=PAGE))[::-1]

    def with_nested(self, *, only_open: bool = False) -> Iterator["HubRun"]:
        """Itself, and all that is nested in it at any depth."""
        yield self
        for each in self.nested():
            if each["state"] in UNFINISHED or not only_open:
                run = replace(self, id=each["run_id"], name=each["run_name"])
                yield from run.with_nested(only_open=only_open)

    def asks_for(self) -> dict[str, Any] | None:
        """The inputs that it last waited for, with the agent's message."""
        match self.last_event("phase.waiting"):
            case {"payload": {"reason": "inputs"} as asked}:
                names = asked["inputs"] if isinstance(asked.get("inputs"), list) else []
                return {"inputs": [*map(str, names)], "message": str(asked.get("message") or "")}
        return None

    def last_event(self, event_type: str) -> Any:
        total = self.call("runs/get_events", limit=1)["total"]
        for offset in reversed(range(0, total, PAGE)):
            # Large events come in several shorter pages.
            pages = self.hub.paginate("runs/get_events", run_id=self.id, offset=offset, limit=PAGE)
            if found := [each for each in islice(pages, PAGE) if each["event_type"] == event_type]:
                return found[-1]
        return None

    def entries(self) -> Iterator[dict[str, Any]]:
        """Its events and log lines so far, in order."""
        found = self.hub.paginate("runs/get_events", run_id=self.id, limit=PAGE)
        events = ({"kind": "event", **event} for event in found)
        return heapq.merge(events, self._lines(), key=lambda entry: entry["id"])

    def follow(self, after_id: int = 0) -> Iterator[dict[str, Any]]:
        """Each entry once, over any number of connections. The last is of the kind `end`."""
        lost_at = None
        while True:
            try:
                for kind, data in self.hub.listen("runs/stream", run_id=self.id, after_id=after_id):
                    yield {"kind": kind, **data}
                    if kind == "end":
                        return
                    after_id, lost_at = data["id"], None
                lost_at = None
            except UnavailableError as error:
                lost_at = _wait_to_retry(error, lost_at)
            time.sleep(_PAUSE_SECONDS)

    def _lines(self) -> Iterator[dict[str, Any]]:
        query = {"run_ids": [self.id], "limit": _LOG_PAGE, "after_id": 0}
        while lines := self.hub.call("runs/get_logs", **query)["lines"]:
            yield from ({"kind": "log", **line} for line in lines)
            query["after_id"] = lines[-1]["id"]


def _wait_to_retry(error: UnavailableError, lost_at: float | None) -> float:
    if lost_at is None:
        output.warn(f"{error.message} Trying again.")
        return time.monotonic()
    if time.monotonic() - lost_at > _PATIENCE_SECONDS:
        error.hint = "The run is not affected. Follow it again with `cliq logs -f`."
        raise error
    return lost_at
