"""What `cliq cortex` does."""

import json
import sys
from itertools import islice
from typing import Any
from uuid import uuid4

from cliq.client import Hub
from cliq.core.cortex import Content, Selector, text_of
from cliq.core.documents import normalise
from cliq.core.errors import CliqError
from cliq.machine import cortex as local_cortex
from cliq.machine import files
from cliq.machine.credentials import current_hub
from cliq.terminal import output
from cliq.terminal.confirming import confirm

_PAGE = 200
_SHOWN_LENGTH = 80


class Entities:
    def __init__(self, org: str | None, realm: str | None, *, local: bool, as_json: bool) -> None:
        if local and (org or realm):
            raise CliqError("This machine's Cortex has no orgs or realms.", "Leave out --local.")
        self._org, self._realm, self._as_json = org, realm, as_json
        self._hub = None if local else current_hub()

    def show(self, entity: str | None, where: str, limit: int) -> None:
        selector = Selector.read(_object(where, "--where") | ({"entity": entity} if entity else {}))
        if hub := self._hub:
            asked = {"selector": selector.as_json(), "limit": min(limit + 1, _PAGE)}
            listed = hub.paginate("cortex/query", realm_id=self._realm_id(hub), **asked)
            found = list(islice(listed, limit + 1))
        else:
            found = local_cortex.query(selector, limit + 1)
        if self._as_json:
            output.show_json(found[:limit])
        elif found:
            output.show_table(map(_row, found[:limit]), ("ID", "ENTITY", "RUN", "DATA"))
        else:
            output.say("No entity matches.")
        if len(found) > limit:
            output.warn(f"More than {limit:,} match. Raise --limit to see the rest.")

    def write(self, entity: str, text: str) -> None:
        content = Content.read(entity, _object(text, "The data"))
        if hub := self._hub:
            sent = {"entity": content.entity, "data": content.data}
            stored = hub.call("cortex/write", realm_id=self._realm_id(hub), **sent)
        else:
            stored = local_cortex.write(content, str(uuid4()))
        output.show_result(
            stored, f"Stored {stored['entity']} as {stored['id']}.", as_json=self._as_json
        )

    def delete(self, id: str, *, yes: bool) -> None:
        confirm(f"delete the entity {id}", yes=yes)
        if self._hub:
            self._hub.call("cortex/delete", id=id)
        else:
            local_cortex.delete(id)
        output.show_result({"deleted": True}, f"Deleted {id}.", as_json=self._as_json)

    def _realm_id(self, hub: Hub) -> str:
        return hub.realm(hub.org(self._org), self._realm).id


def _object(text: str, what: str) -> dict[str, Any]:
    hint = """Write it like '{"id": "tabs"}'."""
    if text == "-":
        text = normalise(files.read_stream(sys.stdin.buffer, what))
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CliqError(f"{what} is not JSON: {error}.", hint) from None
    if not isinstance(value, dict):
        raise CliqError(f"{what} must be a JSON object.", hint)
    return value


def _row(found: dict[str, Any]) -> list[str]:
    data = text_of(found["data"])
    shown = data if len(data) <= _SHOWN_LENGTH else f"{data[:_SHOWN_LENGTH]}…"
    return [found["id"], found["entity"], (found["run_id"] or "")[:8], shown]
