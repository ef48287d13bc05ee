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
        status, body = self._post(verb, json.dumps(dict(message), default=_plain).encode())
        reply: dict[str, Any] = json.loads(body)
        if status != 200:
            raise AgentError("call_refused", f"The daemon refused `{verb}`. {reply['error']}")
        return reply

    def _post(self, verb: str, body: bytes) -> tuple[int, bytes]:
        """By hand, since even `http.client` takes as long to load as all the rest of a start."""
        request = (
            f"POST /{verb} HTTP/1.1\r\nHost: {self._address}\r\nConnection: close\r\n"
            f"Authorization: Bearer {self._token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        host, _, port = self._address.partition(":")
        with socket.socket() as line, line.makefile("rb") as answer:
            line.connect((host, int(port)))
            line.sendall(request.encode() + body)
            head, _, content = answer.read().partition(b"\r\n\r\n")
        if not content:
            raise ConnectionError("The daemon hung up without an answer.")
        return int(head.split()[1]), content


def _plain(value: object) -> object:
    """Paths, dates and the like are sent as their text."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return list(value) if isinstance(value, set | frozenset) else str(value)
