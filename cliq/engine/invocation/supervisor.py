"""A small program that runs others, one at a time, and ends all that one started if told to.

Starting Python takes many times as long as a short command, so it stays for the next command. Its
standard input is the line: a socket, whose other end closes even if the daemon is killed.

A request is its size in eight bytes, which bring the three standard streams, and then a marshalled
command, folder and environment. The answer is a line with the exit code, or with minus the `errno`
that kept the command from starting. A full stop follows once all that the command started has
ended, and only then may the next request come. If the line goes dead, it ends them, and exits.

Its arguments are modules to import first. A command may be a module's name, and then runs in a
fork. What that module imports is loaded before the fork, so the next one finds it ready. Such a
module must therefore not read its environment or its folder while it is being imported.

A command may also be a script's path, as bytes, which a fork runs as `python -u` would. That fork
reads its environment from the head of its standard input, so the supervisor never holds a secret.
"""

# A first command waits for this program to start, and `signal`, `socket` and `contextlib` would
# double that time.
import _signal as signal  # type: ignore[import-not-found]
import _socket as socket
import builtins
import ctypes
import errno
import gc
import marshal
import os
import select
import struct
import sys
import time

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2
_PAUSE_SECONDS = 0.1
_KILL_ROUNDS = 50  # bounded, since a process that changed its user cannot be killed
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_ON_LINUX = sys.platform == "linux"
_SIZE, _STREAMS = struct.Struct("Q"), struct.Struct("3i")

Environment = dict[bytes, bytes]


class Supervisor:
    def __init__(self) -> None:
        self._line = socket.socket(fileno=0)
        self._child = self._group = 0
        self._loaded: set[str] = set()
        self._unsent = b""  # gathered, so that a quick command wakes the daemon only once
        self._woken, self._waking = os.pipe()
        os.set_blocking(self._waking, False)
        signal.set_wakeup_fd(self._waking, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        if _ON_LINUX:  # orphans come to us, so not even a program that detaches itself gets away
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def serve(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        try:
            while True:
                self._take_request()
                while self._is_running():
                    self._flush()
                    if self._pause(None if _ON_LINUX else _PAUSE_SECONDS, self._line.fileno()):
                        return
                self._unsent += b"."
                self._flush()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            self._end()
            self._flush()

    def _take_request(self) -> None:
        """Start its command. Nothing of the request outlives this call."""
        size, passed, _, _ = self._line.recvmsg(_SIZE.size, socket.CMSG_SPACE(_STREAMS.size))
        if not passed:
            sys.exit()
        streams = _STREAMS.unpack(passed[0][2])
        request = self._line.recv(_SIZE.unpack(size)[0], socket.MSG_WAITALL)
        command, folder, env = marshal.loads(request)
        if isinstance(command, str) and command not in self._loaded:
            self._loaded.add(command)
            _load_imports_of(command)
        try:
            os.chdir(folder)
            if isinstance(command, str | bytes):
                self._child = os.fork() or self._become(command, env, streams)
            else:
                self._child = _spawn(command, env, streams)
        except (OSError, ValueError) as error:
            self._unsent += b"-%d\n" % getattr(error, "errno", errno.EILSEQ)
        else:
            self._group = self._child
            self._unsent += b"" if self._child else b"127\n"
        finally:
            os.chdir("/")
            for stream in streams:
                os.close(stream)

    def _become(self, command: str | bytes, env: Environment, streams: tuple[int, ...]) -> int:
        """In a fork, which never returns from here."""
        code = 1
        try:
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGCHLD, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            os.setpgid(0, 0)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            for descriptor in (*streams, self._woken, self._waking):
                os.close(descriptor)
            if isinstance(command, str):
                code = _run_module(command, env)
            else:  # Python's own ending, which waits for threads, runs `atexit` and closes files
                ctypes.pythonapi.Py_Exit(_run_script(os.fsdecode(command)))
        finally:
            os._exit(code)

    def _is_running(self) -> bool:
        """Whether anything of the command is. It reaps what has ended."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._child:
                    code, self._child = os.waitstatus_to_exitcode(ended[1]), 0
                    self._unsent += b"%d\n" % (code if code >= 0 else 128 - code)
        except ChildProcessError:
            # Elsewhere than on Linux, orphans go to init, but stay in the group.
            if _ON_LINUX or not (self._group and _kill(-self._group, 0)):
                self._group = 0
                return False
        return True

    def _end(self) -> None:
        kills = [(signal.SIGKILL, _PAUSE_SECONDS)] * _KILL_ROUNDS
        for number, wait in [(signal.SIGTERM, _GRACE_SECONDS), *kills]:
            if not self._is_running():
                return
            for pid in _descendants() if _ON_LINUX else [-self._group]:
                _kill(pid, number)
            deadline = time.monotonic() + wait
            while self._is_running() and time.monotonic() < deadline:
                self._pause(_PAUSE_SECONDS)

    def _pause(self, seconds: float | None, *watched: int) -> bool:
        """Until a signal comes, as when a child ends. Whether one of `watched` is readable."""
        ready, _, _ = select.select([self._woken, *watched], [], [], seconds)
        if self._woken in ready:
            os.read(self._woken, 4096)
        return any(each in ready for each in watched)

    def _flush(self) -> None:
        words, self._unsent = self._unsent, b""
        try:
            if words:
                self._line.sendall(words)
        except ConnectionError:
            pass


def _spawn(command: list[bytes], env: Environment, streams: tuple[int, ...]) -> int:
    """Zero if the program cannot be run, which is the command's own failure, as in a shell."""
    if env.get(b"PATH") != os.environb.get(b"PATH"):  # the search goes by ours
        os.environb[b"PATH"] = env.get(b"PATH", os.defpath.encode())
    actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
    for stream in streams:
        os.set_inheritable(stream, False)
    try:
        return os.posix_spawnp(
            command[0],
            command,
            env,
            file_actions=actions,
            setpgroup=0,
            setsigdef=_IGNORED_BY_PYTHON,
        )
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise
        os.write(streams[2], b"Cannot start %s: %s.\n" % (command[0], str(error.strerror).encode()))
        return 0


def _load_imports_of(module: str) -> None:
    try:
        __import__(module)
    except Exception:  # the fork meets the same error, and has somewhere to report it
        return
    del sys.modules[module]  # the fork runs it anew, as `__main__`
    gc.freeze()  # or each fork's collector would write to, and so copy, all these pages


def _run_module(name: str, env: Environment) -> int:
    """As `python -m` would, but for tidying up at its exit. Gives the exit code."""
    import runpy

    try:
        os.environb.clear()
        os.environb.update(env)
        time.tzset()
        sys.argv = [name]
        runpy.run_module(name, run_name="__main__", alter_sys=True)
    except BaseException as error:
        return _exit_code(error)
    return 0


def _run_script(path: str) -> int:
    """Gives the exit code, unless a new Python has to take this process over."""
    from importlib.machinery import SourceFileLoader

    env = marshal.loads(_read_input(_SIZE.unpack(_read_input(_SIZE.size))[0]))
    folder = os.path.dirname(os.path.realpath(path))  # noqa: PTH120
    if not _started_as_if_for(folder, env):
        os.execve(sys.executable, [sys.executable, "-u", path], env)
    os.environb.clear()
    os.environb.update(env)
    sys.argv, sys.orig_argv, sys.path[0] = [path], [sys.executable, "-u", path], folder
    main = sys.modules["__main__"] = type(sys)("__main__")
    loader = SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __cached__=None, __loader__=loader, __builtins__=builtins)
    try:
        exec(compile(loader.get_data(path), path, "exec"), vars(main))
    except BaseException as error:
        return _exit_code(error)
    return 0


def _started_as_if_for(folder: str, env: Environment) -> bool:
    """Whether a new Python would start with the same options, and load the same modules."""
    changed = {name for name, _ in env.items() ^ os.environb.items()} - {b"PWD"}
    search = env.get(b"PYTHONPATH") or b"/"
    try:
        neighbours = {name.partition(".")[0] for name in os.listdir(folder)}  # noqa: PTH208
    except OSError:
        return False
    return (
        all(name.startswith(b"CLIQ_") for name in changed)
        and all(part.startswith(b"/") for part in search.split(b":"))
        and neighbours.isdisjoint(sys.modules)
        and not sys.flags.safe_path
    )


def _read_input(size: int) -> bytes:
    """With no buffer, since the rest is the script's."""
    content = b""
    while len(content) < size:
        content += os.read(0, size - len(content)) or sys.exit(1)
    return content


def _exit_code(error: BaseException) -> int:
    """Of a program that this ended. It prints what Python would, without the caller's frame."""
    if not isinstance(error, SystemExit):
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
    elif isinstance(error.code, int | None):
        return error.code or 0
    else:
        print(error.code, file=sys.stderr)
    return 1


def _kill(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208  (pathlib loads slowly)
        try:
            with open(f"/proc/{name}/stat", "rb") as file:  # noqa: PTH123
                parent = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    found = children.pop(os.getpid(), [])
    for pid in found:
        found += children.pop(pid, [])
    return found


if __name__ == "__main__":
    for name in sys.argv[1:]:
        __import__(name)
    gc.freeze()
    try:
        Supervisor().serve()
    finally:
        os._exit(0)  # nothing is left to tidy, and a phase may be waiting
