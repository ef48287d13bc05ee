"""`shell_bash`: a command in the workspace, within limits on its time and its output."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress

from pydantic import Field

from cliq.builtins.model_api.calls import Call
from cliq.builtins.model_api.conversation import number
from cliq.core.errors import CliqError
from cliq.core.formats.clio.hierarchy import SHELL_SECONDS
from cliq.sdk import LlmContext

_KEPT_BYTES = 15_000  # of the output's start, and again of its end
_POLL_SECONDS = 0.05
_MAKERS_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")


class Bash(Call[LlmContext]):
    """Run a bash command in the workspace. What it leaves running is ended with it."""

    name, writes = "shell_bash", True

    command: str = Field(pattern=r"^[^\x00]+$")
    timeout_s: float = Field(default=120, gt=0, description="The seconds that it may take.")

    def run(self, ctx: LlmContext) -> str:
        seconds = min(self.timeout_s, number(ctx, "shell_timeout", least=0.1) or SHELL_SECONDS)
        with subprocess.Popen(
            ["bash", "-c", self.command.encode(errors="replace")],
            cwd=ctx.workspace,
            env=_environment(ctx),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
        ) as process:
            output, code = _follow(process, time.monotonic() + seconds)
        if code is None:
            raise CliqError(f"It was stopped after {seconds:g} s.\n{output}".strip())
        return f"{output}\n[exit code {code}]".lstrip()


def _environment(ctx: LlmContext) -> dict[str, str]:
    """Without a model's key, under whichever name the machine has one."""
    keys = [text.strip() for name, text in ctx.settings.items() if name.endswith("api_key")]
    return {
        name: text
        for name, text in os.environ.items()
        if name not in _MAKERS_KEYS and not any(_holds(text, key) for key in keys if key)
    }


def _holds(text: str, key: str) -> bool:
    """A local server's key may be a word such as `local`, which PATH holds too."""
    return key in text if len(key) >= 12 else key == text


def _follow(process: subprocess.Popen[bytes], deadline: float) -> tuple[str, int | None]:
    """What it printed, and its exit code if it ended in time."""
    assert process.stdout is not None
    pipe, kept, dropped, code = process.stdout.fileno(), bytearray(), 0, None
    while time.monotonic() < deadline:
        if code is None and (code := process.poll()) is not None:
            _end(process)
        if select.select([pipe], [], [], _POLL_SECONDS)[0] and (block := os.read(pipe, 1 << 16)):
            kept += block
            dropped += len(kept[_KEPT_BYTES:-_KEPT_BYTES])
            del kept[_KEPT_BYTES:-_KEPT_BYTES]
        elif code is not None:
            break
        else:
            with suppress(subprocess.TimeoutExpired):  # it may have closed its output
                process.wait(_POLL_SECONDS)
    if code is None:
        _end(process)
    if dropped:
        kept[_KEPT_BYTES:_KEPT_BYTES] = f"\n[{dropped:,} bytes are left out]\n".encode()
    return kept.decode(errors="replace").rstrip("\n"), code


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
