"""The log, and the steps that divide a phase's work."""

import os
from collections.abc import Mapping
from types import TracebackType
from typing import Any, Literal

from cliq.sdk.daemon import Daemon

Ending = Literal["done", "failed", "skipped", "waiting"]


class Log:
    """Lines for the run's log. `data` is any JSON value, shown after the message."""

    def __init__(self, daemon: Daemon, step: str | None = None) -> None:
        self._daemon, self._step = daemon, step

    def debug(self, message: object, data: Any = None) -> None:
        self._write("debug", message, data)

    def info(self, message: object, data: Any = None) -> None:
        self._write("info", message, data)

    def warn(self, message: object, data: Any = None) -> None:
        self._write("warn", message, data)

    def error(self, message: object, data: Any = None) -> None:
        self._write("error", message, data)

    def _write(self, level: str, message: object, data: Any) -> None:
        line = {"level": level, "message": str(message), "data": data, "step": self._step}
        self._daemon.call("log", line)


class Step:
    """An open part of a phase's work. Any thread may use it, and `with` ends it."""

    def __init__(
        self, daemon: Daemon, name: str, kind: str, id: str | None, parent: str | None
    ) -> None:
        self.id = id or os.urandom(8).hex()
        self.log = Log(daemon, self.id)
        self._daemon, self._has_ended = daemon, False
        daemon.call("step", {"id": self.id, "parent": parent, "kind": kind, "name": name})

    def step(self, name: str, *, kind: str = "", id: str | None = None) -> "Step":
        """Open a step under this one."""
        return Step(self._daemon, name, kind, id, self.id)

    def report_usage(self, usage: Mapping[str, float | str | None]) -> None:
        """In place of `ctx.report_usage`: it counts for the phase, and shows on this step."""
        self._daemon.call("usage", {**usage, "step": self.id})

    def end(self, status: Ending = "done", error: str = "") -> None:
        self._daemon.call("end_step", {"id": self.id, "status": status, "error": error})
        self._has_ended = True

    def __enter__(self) -> "Step":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # After a terminator the daemon takes no call, and ends the step itself.
        if self._has_ended or isinstance(error, SystemExit):
            return
        if error is None:
            self.end()
        else:
            self.end("failed", str(error) or type(error).__name__)
