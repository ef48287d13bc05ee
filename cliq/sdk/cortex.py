"""Memory that outlasts a run."""

from collections.abc import Mapping
from typing import Any

from cliq.sdk.daemon import Daemon


class Cortex:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon

    def query(self, selector: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        """The data of each `entity` that has the selector's other fields, the oldest first."""
        message = {"selector": {} if selector is None else _plain(selector)}
        return list(self._daemon.call("cortex_query", message)["items"])

    def write(self, entity: str, data: Mapping[str, Any]) -> str:
        """Store it in place of any with the same `data["id"]`. Gives the id that Cortex uses."""
        message = {"entity": entity, "data": _plain(data)}
        return str(self._daemon.call("cortex_write", message)["id"])


def _plain(value: object) -> object:
    """What is no mapping is left for the daemon to refuse."""
    return dict(value) if isinstance(value, Mapping) else value
