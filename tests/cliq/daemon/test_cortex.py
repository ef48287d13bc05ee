"""The daemon's way to its realm's Cortex, over a network that loses things."""

import asyncio
from types import SimpleNamespace

import httpx
import pytest

from cliq.core.errors import CliqError
from cliq.daemon.connection import Connection
from cliq.daemon.cortex import HubStore
from cliq.engine.invocation.cortex import Cortex
from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.support.relay import Relay


def test_a_write_whose_reply_is_lost_is_stored_once_and_read_at_once(
    live_server, cast, monkeypatch
):
    monkeypatch.setattr("cliq.daemon.cortex._PAGE", 1)
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator)
    run, lost = daemon.start(), []

    def lose_the_first_reply(route, body, forward):
        reply = forward(body)
        return reply if lost else lost.append(reply)

    def as_the_first_release(route, body, forward):
        error = {"code": "not_found", "message": "There is nothing at this address."}
        return httpx.Response(404, json={"ok": False, "error": error})

    async def use(relay):
        connection = Connection(SimpleNamespace(hub=relay.url, token=daemon.token))
        cortex = Cortex(HubStore(connection, run.lease_id), run.id, "build")
        relay.meddle = lose_the_first_reply
        for number in (1, 2):
            await cortex.write({"entity": "note", "data": {"n": number}})
        assert await cortex.query({}) == {"items": [{"n": 1}, {"n": 2}]}

        relay.meddle = as_the_first_release
        with pytest.raises(CliqError, match="This Hub has no Cortex"):
            await cortex.query({})
        await connection.close()

    with Relay(live_server.url) as relay:
        asyncio.run(use(relay))
    assert lost[0].json()["data"]["run_id"] == run.id
