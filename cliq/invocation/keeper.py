"""A small program that runs another, and ends all that it started once the line goes dead.

Usage: `keeper.py LINE COMMAND…`, where LINE is the descriptor of a socket. The keeper writes the
command's exit code to it. The daemon holds the other end, which closes even if it is killed.
"""

import ctypes
import os
import signal
import sys
import threading

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2
_KILL_ROUNDS = 50  # bounded, since a process that changed its user cannot be killed
_ON_LINUX = sys.platform == "linux"


def keep(line: int, command: list[str]) -> None:
    os.set_inheritable(line, False)
    if _ON_LINUX:  # orphans come to us, so not even a program that detaches itself gets away
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        child = os.posix_spawnp(
            command[0], command, os.environ, setpgroup=0, setsigdef=ignored_by_python
        )
    except OSError as error:
        print(f"Cannot start {command[0]}: {error.strerror}.", file=sys.stderr, flush=True)
        os.write(line, b"127\n")
        return
    reaper = threading.Thread(target=_reap, args=(child, line), daemon=True)
    reaper.start()
    try:
        os.read(line, 1)
    except ConnectionError:
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end(child, reaper)


def _reap(child: int, line: int) -> None:
    """Returns when no child is left."""
    while True:
        try:
            pid, status = os.wait()
            if pid == child:
                code = os.waitstatus_to_exitcode(status)
                os.write(line, b"%d\n" % (code if code >= 0 else 128 - code))
        except ChildProcessError:
            return
        except ConnectionError:
            continue


def _end(child: int, reaper: threading.Thread) -> None:
    for number, wait in [(signal.SIGTERM, _GRACE_SECONDS), *[(signal.SIGKILL, 0.1)] * _KILL_ROUNDS]:
        if _ON_LINUX and not reaper.is_alive():
            return
        for pid in _descendants() if _ON_LINUX else [-child]:
            try:
                os.kill(pid, number)
            except (ProcessLookupError, PermissionError):
                continue
        reaper.join(wait)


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
    keep(int(sys.argv[1]), sys.argv[2:])
