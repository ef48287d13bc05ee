"""Real daemons and local runs, each in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def local_run(machine, call):
    """A process that exits with what a function of `cliq.local` gives."""
    code = f"import sys; from pathlib import Path; from cliq.local import *; sys.exit({call})"
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=machine.folder,
        env=machine.environment(),
        encoding="utf-8",
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    ) as process:
        try:
            yield process
        finally:
            process.kill()
