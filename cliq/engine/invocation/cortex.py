"""An agent's calls to Cortex, and the store that answers them in a local run."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any, Protocol
from uuid import uuid4

from cliq.core.cortex import MAX_RESULT_BYTES, MAX_RESULTS, Content, Selector, digest_of, text_of
from cliq.core.errors import CliqError
from cliq.core.limits import MEGABYTE
from cliq.engine.invocation.loopback import Message
from cliq.machine import cortex as local


class Store(Protocol):
    """Its methods raise `CliqError`."""

    async def write(self, content: Content, tx_id: str, run_id: str, phase: str) -> str:
        """Store it once for each `tx_id`, and give its id."""

    def query(self, selector: Selector) -> AsyncIterator[dict[str, Any]]:
        """The data of each match, the oldest first."""


class LocalStore:
    async def write(self, content: Content, tx_id: str, run_id: str, phase: str) -> str:
        return str((await asyncio.to_thread(local.write, content, tx_id, run_id))["id"])

    async def query(self, selector: Selector) -> AsyncIterator[dict[str, Any]]:
        for found in await asyncio.to_thread(local.query, selector, MAX_RESULTS + 1):
            yield found["data"]


class Cortex:
    """For one attempt at a phase, which `phase` names with the phases that it is nested in."""

    def __init__(self, store: Store, run_id: str, phase: str, handoffs: str = "") -> None:
        self._store, self._run_id, self._phase, self._handoffs = store, run_id, phase, handoffs
        self._written: Counter[str] = Counter()

    def for_receiver(self, handoff: str) -> "Cortex":
        """It counts its own writes, since a caller that starts anew skips the finished handoffs."""
        return Cortex(self._store, self._run_id, self._phase, f"{self._handoffs}/{handoff}")

    async def write(self, message: Message) -> Message:
        content = Content.read(message.get("entity"), message.get("data"))
        tx_id = self._tx_id(content)
        return {"id": await self._store.write(content, tx_id, self._run_id, self._phase)}

    async def query(self, message: Message) -> Message:
        items, size = [], 0
        async for data in self._store.query(Selector.read(message.get("selector", {}))):
            items.append(data)
            size += len(text_of(data).encode())
            if len(items) > MAX_RESULTS or size > MAX_RESULT_BYTES:
                raise CliqError(
                    f"The selector matches more than the limit of {MAX_RESULTS:,} entities or "
                    f"{MAX_RESULT_BYTES // MEGABYTE} MB. Add a field to narrow it."
                )
        return {"items": items}

    def _tx_id(self, content: Content) -> str:
        """Data without an `id` gets the same one in a later attempt, which so adds no copy."""
        if content.key:
            return str(uuid4())
        what = digest_of(content.entity, content.data)
        self._written[what] += 1
        return digest_of(self._run_id, self._phase, self._handoffs, what, self._written[what])
