"""Calling the daemon that started this agent."""

import json
import os
import socket
from collections.abc import Mapping
from typing import Any


class AgentError(Exception):
    """Raise it to fail the phase with this code. A call that the daemon refuses raises it too."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Daemon:
    def __init__(self, callback: Mapping[str, str]) -> None:
        self._address = callback["url"].removeprefix("http://")
        self._token = callback["token"]

    def call(self, verb: str, message: Mapping[str, Any]) -> dict[str, Any]:
        # Not http.client, which takes longer to import than a small agent takes to run.
        body = json.dumps(dict(message), default=_plain).encode()
        head = (
            f"POST /{verb} HTTP/1.1\r\nHost: {self._address}\r\n"
            f"Authorization: Bearer {self._token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        host, _, port = self._address.partition(":")
        with socket.socket() as connection:
            connection.connect((host, int(port)))
            connection.sendall(head.encode() + body)
            with connection.makefile("rb") as response:
                status, _, content = response.read().partition(b"\r\n\r\n")
        reply: dict[str, Any] = json.loads(content)
        if status.split()[1] != b"200":
            raise AgentError("call_refused", f"The daemon refused `{verb}`. {reply['error']}")
        return reply


def _plain(value: object) -> object:
    """Paths, dates and the like are sent as their text."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return list(value) if isinstance(value, set | frozenset) else str(value)
