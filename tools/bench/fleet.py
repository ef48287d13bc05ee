"""Daemons that poll without end, on bare sockets so that they cost the machine little."""

import asyncio
import json
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from queue import SimpleQueue
from typing import Any, Self

_POLL_SECONDS = 25
_HEARTBEAT_SECONDS = 20
_ARRIVALS_A_SECOND = 500  # while it connects
_HEARTBEAT_LINES = 10

Line = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Fleet(threading.Thread):
    """Of the daemons `d0`, `d1` and so on, which the token has registered."""

    def __init__(self, port: int, token: str, size: int) -> None:
        super().__init__(daemon=True)
        self.port, self.token, self.size = port, token, size
        self._arrivals: SimpleQueue[tuple[str, float]] = SimpleQueue()
        self._connected, self._beating, self._stopping = (threading.Event() for _ in range(3))
        self._failure: BaseException | None = None

    def __enter__(self) -> Self:
        self.start()
        self._connected.wait()
        return self

    def __exit__(self, *failure: object) -> None:
        self._stopping.set()
        self.join()
        if self._failure:
            raise self._failure

    @contextmanager
    def beating(self) -> Iterator[None]:
        """Meanwhile each sends heartbeats too, as it would with a run, or in the first release."""
        self._beating.set()
        try:
            yield
        finally:
            self._beating.clear()

    def arrival_of(self, run_id: str) -> float:
        """When a daemon was told to start it, by `time.perf_counter`."""
        while (arrival := self._arrivals.get(timeout=60))[0] != run_id:
            pass  # an earlier run, whose lease has run out
        return arrival[1]

    def run(self) -> None:
        try:
            asyncio.run(self._live())
        except BaseException as error:
            self._failure = error
            self._connected.set()

    async def _live(self) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._beat(first)) for first in range(_HEARTBEAT_LINES)]
            began = time.monotonic()
            for number in range(self.size):
                due = began + number * _POLL_SECONDS / self.size + self.size / _ARRIVALS_A_SECOND
                tasks.append(group.create_task(self._poll(number, await self._connect(), due)))
                await asyncio.sleep(began + number / _ARRIVALS_A_SECOND - time.monotonic())
            self._connected.set()
            while not self._stopping.is_set():
                await asyncio.sleep(0.1)
            for task in tasks:
                task.cancel()

    async def _poll(self, number: int, line: Line, due: float) -> None:
        """The first ends at `due`, so that later ones arrive evenly from when all are connected."""
        body: dict[str, Any] = {"wait_ms": max(round((due - time.monotonic()) * 1000), 0)}
        with closing(line[1]):
            while True:
                commands = (await self._post(line, "sync/poll", number, body))["commands"]
                for command in commands:
                    self._arrivals.put((command["body"]["run_id"], time.perf_counter()))
                answers = [{"command_id": each["id"], "status_code": 200} for each in commands]
                body = {"responses": answers}

    async def _beat(self, first: int) -> None:
        """A few connections carry the heartbeats of all."""
        while not self._beating.is_set():
            await asyncio.sleep(0.1)
        line, began = await self._connect(), time.monotonic()
        with closing(line[1]):
            for number in count(first, _HEARTBEAT_LINES):
                due = began + number * _HEARTBEAT_SECONDS / self.size
                await asyncio.sleep(due - time.monotonic())
                if not self._beating.is_set():
                    return
                await self._post(line, "daemons/heartbeat", number % self.size, {"run_ids": []})

    async def _connect(self) -> Line:
        return await asyncio.open_connection("127.0.0.1", self.port)

    async def _post(self, line: Line, route: str, number: int, fields: dict[str, Any]) -> Any:
        (reader, writer), body = line, json.dumps({"daemon_id": f"d{number}", **fields})
        writer.write(
            f"POST /v1/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
            f"Authorization: Bearer {self.token}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        if head.split()[1] != b"200":
            raise RuntimeError(f"{route}: {reply.decode()}")
        return json.loads(reply)
