"""The Cortex of the daemon's realm. A call waits for the Hub, so an agent reads what it wrote."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from cliq.core.cortex import Content, Selector
from cliq.core.errors import CliqError
from cliq.daemon.connection import Connection, HubError

PATIENCE_MINUTES = 30

_PAGE = 200


@dataclass(frozen=True)
class HubStore:
    connection: Connection
    lease_id: str | None

    async def write(self, content: Content, tx_id: str, run_id: str, phase: str) -> str:
        source = {"run_id": run_id, "lease_id": self.lease_id, "phase": phase, "tx_id": tx_id}
        stored = await self._call("write", entity=content.entity, data=content.data, **source)
        return str(stored["id"])

    async def query(self, selector: Selector) -> AsyncIterator[dict[str, Any]]:
        cursor = None
        while True:
            page = await self._call(
                "query", selector=selector.as_json(), limit=_PAGE, cursor=cursor
            )
            for item in page["items"]:
                yield item["data"]
            if not (cursor := page["next_cursor"]):
                return

    async def _call(self, verb: str, **body: Any) -> Any:
        try:
            async with asyncio.timeout(PATIENCE_MINUTES * 60):
                reply = await self.connection.retry(
                    lambda: self.connection.post(f"cortex/{verb}", body)
                )
        except TimeoutError:
            raise CliqError(f"The Hub has not answered for {PATIENCE_MINUTES} minutes.") from None
        except HubError as error:
            if error.status == HTTPStatus.NOT_FOUND:  # the route itself never says so to us
                raise CliqError("This Hub has no Cortex. Ask an admin to upgrade it.") from None
            raise CliqError(str(error)) from None
        return reply["data"]
