"""Starting a program so that neither it nor anything that it starts is left behind."""

import asyncio
import atexit
import errno
import marshal
import os
import socket
import struct
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import FileIO
from pathlib import Path
from typing import Any

from cliq.core.errors import CliqError
from cliq.core.secrecy import TOKEN_PREFIXES

TOKEN_VARIABLES = ("CLIQ_TOKEN", "CLIQ_DAEMON_TOKEN")
_SUPERVISOR = str(Path(__file__).with_name("supervisor.py"))
_LOADED_BY_EVERY_AGENT = ("runpy", "pkgutil", "cliq.sdk")
_PIPE_BYTES = 1024 * 1024  # the most that a pipe can hold, so one read empties it
_IDLE_SECONDS = 3
_SAFE_ENVIRONMENT_BYTES = 100_000

Sink = Callable[[bytes], None]


@dataclass(frozen=True, slots=True)
class Module:
    """A built-in agent's. It runs in a fork of a Python that has loaded the SDK already."""

    name: str


@dataclass(frozen=True, slots=True)
class Script:
    """For this Python. It runs in a fork of one that has loaded the SDK, and holds no secret."""

    path: Path


Program = Sequence[str] | Module | Script


def inherited_environment() -> dict[str, str]:
    """Ours, without a Hub token under any name."""
    return {
        name: value
        for name, value in os.environ.items()
        if name not in TOKEN_VARIABLES and not any(each in value for each in TOKEN_PREFIXES)
    }


class _Pipe:
    """Passes on what is written to it. A background job may keep it open, so no end is awaited."""

    def __init__(self, sink: Sink, fail: Callable[[Exception], None]) -> None:
        self._sink, self._fail = sink, fail
        self._reading, self.writing = os.pipe()
        os.set_blocking(self._reading, False)
        asyncio.get_running_loop().add_reader(self._reading, self.drain)

    def drain(self) -> None:
        try:
            self._sink(os.read(self._reading, _PIPE_BYTES))
        except BlockingIOError:
            pass
        except Exception as error:
            self._fail(error)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._reading)
        self.drain()
        os.close(self._reading)
        os.close(self.writing)


class _Supervisor:
    """A running `supervisor.py`, and our end of its line."""

    def __init__(self, arguments: Sequence[str], env: Mapping[str, str], output: int) -> None:
        self.line, theirs = socket.socketpair()
        self.line.setblocking(False)
        with theirs:
            # Not asyncio's subprocess: cancelled while starting, it would kill only the supervisor.
            self._program = subprocess.Popen(
                [sys.executable, *arguments],
                stdin=theirs.fileno(),
                stdout=output,
                stderr=output,
                cwd="/",
                env={**inherited_environment(), **env},
                start_new_session=True,  # Ctrl-C is for the daemon, which then ends things in order
            )

    def dismiss(self) -> None:
        """Only once nothing runs under it."""
        with self._program, self.line:
            self._program.kill()


class _Pool:
    """Supervisors of one kind. One whose command has left nothing running waits for another."""

    def __init__(
        self, *arguments: str, env: Mapping[str, str] = {}, output: int = subprocess.DEVNULL
    ) -> None:
        self._start = partial(_Supervisor, arguments, env, output)
        self._idle: dict[_Supervisor, asyncio.TimerHandle] = {}
        atexit.register(self._dismiss_all)

    def engage(self, request: bytes, streams: Sequence[int]) -> tuple[_Supervisor, int]:
        """Gives one that has the streams, and how much of the request it has so far."""
        while self._idle:
            supervisor, timer = self._idle.popitem()
            timer.cancel()
            try:
                return supervisor, socket.send_fds(supervisor.line, [request], streams)
            except ConnectionError:  # someone has killed it
                supervisor.dismiss()
        supervisor = self._start()
        return supervisor, socket.send_fds(supervisor.line, [request], streams)

    def release(self, supervisor: _Supervisor) -> None:
        loop = asyncio.get_running_loop()
        self._idle[supervisor] = loop.call_later(_IDLE_SECONDS, self._dismiss, supervisor)

    def _dismiss(self, supervisor: _Supervisor) -> None:
        if self._idle.pop(supervisor, None):
            supervisor.dismiss()

    def _dismiss_all(self) -> None:
        for supervisor in list(self._idle):
            self._dismiss(supervisor)


# This allocator overwrites what is freed, so no secret stays for a later command.
_WIPING = {"PYTHONMALLOC": "debug"}
# -P: the workspace's own files must not stand in for our modules.
_for_commands = _Pool("-PS", _SUPERVISOR, env=_WIPING)
_for_modules = _Pool("-Pu", _SUPERVISOR, *_LOADED_BY_EVERY_AGENT, env=_WIPING)
# A script inherits `sys.stdout`, which remembers whether it was opened on a pipe.
_for_scripts = _Pool("-u", _SUPERVISOR, "importlib.machinery", "cliq.sdk", output=subprocess.PIPE)


def _pool_for(program: Program) -> _Pool:
    if isinstance(program, Script):
        return _for_scripts
    return _for_modules if isinstance(program, Module) else _for_commands


class Process:
    def __init__(
        self, program: Program, cwd: Path, env: Mapping[str, str], sinks: Sequence[Sink]
    ) -> None:
        self._loop, self._cwd = asyncio.get_running_loop(), cwd
        self._pool = _pool_for(program)
        self._error: Exception | None = None
        self._answer, self._has_hung_up = b"", False
        self._answered, self._gone = asyncio.Event(), asyncio.Event()
        with _starting_in(cwd), ExitStack() as held:
            request = _request(program, cwd.absolute(), env)
            reading, writing = os.pipe()
            self._stdin = held.enter_context(FileIO(writing, "w"))
            with FileIO(reading):
                self._pipes = [held.enter_context(closing(_Pipe(s, self._fail))) for s in sinks]
                streams = (reading, self._pipes[0].writing, self._pipes[-1].writing)
                self._supervisor, sent = self._pool.engage(request, streams)
            self._line, self._unsent = self._supervisor.line, request[sent:]
            self._held = held.pop_all()

    async def feed(self, content: bytes) -> None:
        """Give it its whole standard input, which it may read later or never."""
        try:
            if self._unsent:
                with suppress(ConnectionError):  # `wait` tells of a supervisor that was killed
                    await self._loop.sock_sendall(self._line, self._unsent)
            if content:
                pipe, _ = await self._loop.connect_write_pipe(asyncio.Protocol, self._stdin)
                self._held.callback(lambda: pipe.abort() if pipe.get_write_buffer_size() else None)
                pipe.write(content)
                pipe.close()
            else:
                self._stdin.close()
        finally:
            self._loop.add_reader(self._line.fileno(), self._listen)

    async def wait(self) -> int:
        """The exit code, once all that the program printed has been passed on."""
        await self._answered.wait()
        self.drain()
        if self._error:
            raise self._error
        if (code := int(self._answer.removesuffix(b".") or 1)) < 0:
            raise _refusal(self._cwd, -code, os.strerror(-code))
        return code

    def drain(self) -> None:
        for pipe in self._pipes:
            pipe.drain()

    async def end(self) -> None:
        """A cancellation that comes meanwhile goes on only once everything has ended."""
        self._hang_up()
        try:
            await self._gone.wait()
        except asyncio.CancelledError:
            await self._gone.wait()
            raise

    def _listen(self) -> None:
        try:
            said = self._line.recv(32)
        except ConnectionError:
            said = b""
        self._answer += said
        self._answered.set()
        if said and not said.endswith(b"."):
            return
        self._gone.set()
        self._loop.remove_reader(self._line.fileno())
        if said and not self._has_hung_up:
            self._pool.release(self._supervisor)
        else:
            self._supervisor.dismiss()
        self._pipes = []
        self._held.close()

    def _hang_up(self) -> None:
        if not self._gone.is_set():  # or the supervisor may be another command's by now
            self._has_hung_up = True
            with suppress(OSError):  # the supervisor may have gone
                self._line.shutdown(socket.SHUT_WR)

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._hang_up()


@asynccontextmanager
async def started(
    program: Program,
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdout: Sink,
    stderr: Sink | None = None,
    stdin: bytes = b"",
) -> AsyncIterator[Process]:
    """Leaving the block, however that happens, ends the program's whole process tree.

    A tree that has ended by itself holds no descriptor, however long the block goes on.
    """
    if isinstance(program, Script) and not _is_surely_passable(env):
        program = [sys.executable, "-u", str(program.path)]  # for the system to accept or refuse
    elif isinstance(program, Script):
        with _starting_in(cwd):
            stdin = _framed(_variables(cwd.absolute(), env)) + stdin
    process = Process(program, cwd, env, [stdout, stderr] if stderr else [stdout])
    try:
        await process.feed(stdin)
        yield process
    finally:
        await process.end()


def _request(program: Program, cwd: Path, env: Mapping[str, str]) -> bytes:
    if isinstance(program, Script):
        return _framed((bytes(program.path), bytes(cwd), {}))
    command = program.name if isinstance(program, Module) else [*map(os.fsencode, program)]
    return _framed((command, bytes(cwd), _variables(cwd, env)))


def _variables(cwd: Path, env: Mapping[str, str]) -> dict[bytes, bytes]:
    variables = {os.fsencode(name): os.fsencode(text) for name, text in env.items()}
    return variables | {b"PWD": bytes(cwd)}


def _framed(value: Any) -> bytes:
    body = marshal.dumps(value)
    return struct.pack("Q", len(body)) + body


def _is_surely_passable(env: Mapping[str, str]) -> bool:
    text = "".join(env.values())
    return "\0" not in text and len(text.encode(errors="replace")) < _SAFE_ENVIRONMENT_BYTES


@contextmanager
def _starting_in(cwd: Path) -> Iterator[None]:
    try:
        yield
    except ValueError:
        raise _refusal(cwd, errno.EILSEQ, "") from None
    except OSError as error:
        raise _refusal(cwd, error.errno, error.strerror or str(error)) from None


def _refusal(cwd: Path, number: int | None, cause: str) -> CliqError:
    if number == errno.EILSEQ:
        return CliqError("A command or a value holds a character that cannot be passed.")
    if number == errno.E2BIG:
        return CliqError(
            "A command, or a value in it, is larger than the system allows (128 KB on Linux).",
            "Pass it as a file.",
        )
    return CliqError(f"Cannot start a program in {cwd}: {cause}.")
