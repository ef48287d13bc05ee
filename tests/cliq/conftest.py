import io
import json
import os
import pty
import select
import socket
import subprocess
import sys
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
import typer.main

from cliq.cli import main
from cliq.terminal import output
from tests.support.fence import FENCE
from tests.support.manifests import ROOT, manifest_text

# Typer builds every command anew at each call, which takes longer than most of them.
get_command = cache(typer.main.get_command)


@dataclass
class Machine:
    """Runs the real command, in a scratch folder with a home and an environment of its own."""

    folder: Path
    env: dict

    @property
    def home(self):
        return Path(self.env["CLIQ_HOME"])

    def environment(self, **changes):
        return {key: value for key, value in {**self.env, **changes}.items() if value is not None}

    def run(self, *args, stdin="", exits=0, program=main, **env):
        """In this process, which saves starting Python for each command."""
        streams = {
            name: io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
            for name, text in {"stdin": stdin, "stdout": "", "stderr": ""}.items()
        }
        output._console.cache_clear()
        with (
            patch.dict(os.environ, self.environment(**env), clear=True),
            patch.multiple(sys, argv=["cliq", *map(str, args)], **streams),
            patch.object(typer.main, "get_command", get_command),
            chdir(self.folder),
            pytest.raises(SystemExit) as ended,
        ):
            program()
        output._console.cache_clear()
        printed = (streams[name].buffer.getvalue().decode() for name in ("stdout", "stderr"))
        result = subprocess.CompletedProcess(args, ended.value.code, *printed)
        assert exits in (None, result.returncode), result.stderr
        return result

    @contextmanager
    def started(self, *args, **env):
        """In a process of its own."""
        with subprocess.Popen(
            [sys.executable, "-m", "cliq", *args],
            cwd=self.folder,
            env=self.environment(**env),
            encoding="utf-8",
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def inside(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        return Machine(self.folder / name, self.env)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def converse(self, *args, answers):
        """Run on a terminal, answering each prompt in turn. Gives all that the screen showed."""
        terminal, device = pty.openpty()
        process = subprocess.Popen(
            [sys.executable, "-m", "cliq", *args],
            cwd=self.folder,
            env=self.environment(),
            start_new_session=True,
            **dict.fromkeys(["stdin", "stdout", "stderr"], device),
        )
        os.close(device)
        screen, waiting = b"", list(answers.items())
        try:
            with suppress(OSError):  # how Linux says that the other end has closed
                while select.select([terminal], [], [], 60)[0] and (more := os.read(terminal, 999)):
                    screen += more
                    if waiting and screen.endswith(waiting[0][0].encode()):
                        os.write(terminal, f"{waiting.pop(0)[1]}\n".encode())
        finally:
            process.kill()
            process.wait()
            os.close(terminal)
        assert not waiting, screen
        return screen.decode()

    @property
    def settings(self):
        file = self.home / "settings.json"
        return json.loads(file.read_text()) if file.exists() else {}

    @settings.setter
    def settings(self, content):
        self.write("home/settings.json", content)
        (self.home / "settings.json").chmod(0o600)

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        file.write_bytes(text.encode() if isinstance(text, str) else text)

    def add_agent(self, folder, **fields):
        self.write(f"{folder}/manifest.json", manifest_text(**fields))


@pytest.fixture
def dead_address():
    """A port of ours that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def cliq(tmp_path, dead_address):
    """A machine with no Hub, not even the default one."""
    env = {"HOME": str(tmp_path), "CLIQ_HOME": str(tmp_path / "home"), "LC_ALL": "C.UTF-8"}
    env["SSL_CERT_DIR"] = str(tmp_path)  # spares each command the loading of every authority
    return Machine(
        tmp_path, {**env, **FENCE, "PYTHONPATH": str(ROOT), "CLIQ_API_URL": dead_address}
    )


@pytest.fixture
def hub(live_server, cast, cliq):
    """The address of a real Hub, which `cliq` is pointed at."""
    cliq.env["CLIQ_API_URL"] = live_server.url
    return live_server.url
