"""A real cliqd in a process of its own, for the demo and the tests."""

import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self


class LocalDaemon:
    """`env` is its whole environment, and must name its `CLIQ_HOME`."""

    def __init__(self, env: Mapping[str, str], *arguments: str) -> None:
        self.env, self.arguments = dict(env), arguments
        self.log_path = Path(env["CLIQ_HOME"]).with_suffix(".log")
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def command(self) -> list[str]:
        return [sys.executable, "-m", "cliq.daemon", *self.arguments]

    @property
    def log(self) -> str:
        return self.log_path.read_text() if self.log_path.exists() else ""

    def start(self) -> None:
        """Start it, and wait until it is paired."""
        pairings = self.log.count("Paired with")
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)
        deadline = time.monotonic() + 90
        while self.log.count("Paired with") == pairings:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The daemon did not start:\n{self.log}")
            time.sleep(0.02)

    def stop(self) -> int | None:
        """Gives its exit status."""
        if self.process is None:
            return None
        self.process.terminate()
        return self.process.wait()
