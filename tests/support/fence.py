"""Keeps agents, which run outside pytest-socket, from reaching a maker's default address."""

import atexit
import socket

# A port of ours that nothing listens on.
_held = socket.socket()
_held.bind(("127.0.0.1", 0))
atexit.register(_held.close)

FENCE = {
    "HTTPS_PROXY": f"http://127.0.0.1:{_held.getsockname()[1]}",
    "NO_PROXY": "localhost,127.0.0.1,::1",
}


def fence_in(monkeypatch):
    for name, value in FENCE.items():
        monkeypatch.delenv(name.lower(), raising=False)  # which would go first
        monkeypatch.setenv(name, value)
