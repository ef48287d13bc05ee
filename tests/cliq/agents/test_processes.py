"""Nothing that a phase starts outlives it."""

import asyncio
import os
import re
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from cliq.core.errors import CliqError
from cliq.engine.invocation import Command, Output, invoke, processes
from cliq.engine.invocation.processes import started

# Each holds the named pipe open for as long as it lives. One leaves its session and its parent.
PROCESS_TREE = """
import os, signal, time
held = os.open("alive", os.O_WRONLY)
if os.fork() == 0:
    if os.uname().sysname == "Linux":
        os.setsid()
    if os.fork():
        os._exit(0)
    os.write(held, b"!")
    print("ready", flush=True)
time.sleep(60)
"""


@pytest.fixture
def alive(bench):
    os.mkfifo(bench.workspace / "alive")
    pipe = os.open(bench.workspace / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield pipe
    os.close(pipe)


def anyone_holds(pipe):
    with suppress(BlockingIOError):
        while os.read(pipe, 100):
            pass
        return False
    return True


@pytest.mark.parametrize("stubborn", [False, True])
def test_cancelling_ends_the_whole_tree(bench, alive, stubborn):
    ignoring = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    bench.add(ignoring * stubborn + PROCESS_TREE)

    async def cancel_when_ready():
        task = asyncio.create_task(invoke(bench.invocation(), bench))
        while "ready" not in bench.logged:
            assert not task.done()
            await asyncio.sleep(0.01)
        assert anyone_holds(alive)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel_when_ready())
    assert not anyone_holds(alive)


def test_a_cancel_that_comes_while_leftovers_are_being_ended_waits_for_them(bench, alive):
    slowly = "echo ending; until test -e go; do sleep 0.01; done; exit"
    leftover = f"exec 3> alive; trap '{slowly}' TERM; sleep 60 & echo > armed; wait"
    os.mkfifo(bench.workspace / "armed")
    commands = [Command([f"({leftover}) & read armed < armed"])]

    async def cancel_meanwhile():
        task = asyncio.create_task(invoke(bench.invocation("exec", commands=commands), bench))
        while "\nending\n" not in bench.logged:
            assert not task.done()
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task], timeout=0.05)
        assert not (task.done() and anyone_holds(alive))
        (bench.workspace / "go").touch()
        await asyncio.wait([task])
        assert task.cancelled()

    asyncio.run(cancel_meanwhile())
    assert not anyone_holds(alive)


def test_an_agent_does_not_outlive_a_killed_daemon(bench, alive):
    bench.add(PROCESS_TREE)
    daemon = (
        "import asyncio, pathlib, types\n"
        "from cliq.core.budgets import Budget\n"
        "from cliq.engine.invocation import Invocation, invoke\n"
        "given = Invocation(agent='tally', run_id='r', phase='p', workspace=pathlib.Path())\n"
        "asyncio.run(invoke(given, types.SimpleNamespace(log=print, found=id, budget_left=Budget)))"
    )
    command = [sys.executable, "-uc", daemon]
    with subprocess.Popen(command, cwd=bench.workspace, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        assert anyone_holds(alive)
        process.kill()
    assert select.select([alive], [], [], 20)[0]
    assert not anyone_holds(alive)


def test_a_background_job_serves_later_commands_and_ends_with_the_phase(bench, alive):
    commands = [
        Command(["exec 3> alive; sleep 60 & echo $! > pid"]),
        Command(["kill -0 $(cat pid) && echo running"]),
    ]
    assert bench.run("exec", commands=commands) == Output("running\n")
    assert not anyone_holds(alive)


def test_a_finished_command_keeps_no_descriptor_and_no_process(bench):
    first = Command(["(read go < go; echo late; echo > said) &"])
    others = [Command(["echo $PPID >> supervisors"]), Command(["true &"])] * 10
    last = Command(
        [
            "echo > go; read said < said; echo $(for pid in $(sort -u supervisors); "
            "do kill -0 $pid 2> /dev/null && echo $pid; done)"
        ]
    )
    for name in ("go", "said"):
        os.mkfifo(bench.workspace / name)
    counts, log = [], bench.log
    bench.log = lambda text: (counts.append(len(os.listdir("/dev/fd"))), log(text))  # noqa: PTH208
    assert len(bench.run("exec", commands=[first, *others, last]).text.split()) <= 4
    assert max(counts) <= counts[0] + 15
    assert "\nlate\n" in bench.logged


@pytest.mark.parametrize("speaking", ["print('hello')", "ctx.log.info('hello')"])
def test_a_host_that_fails_ends_the_agent_and_is_not_hidden(bench, speaking):
    bench.add_python(f"{speaking}; time.sleep(600)")

    def full(text, step=""):
        raise OSError("The disk is full.")

    bench.log = full
    with pytest.raises(OSError, match="disk is full"):
        bench.run()


async def printed_by(command, cwd, **env):
    printed = bytearray()
    async with started(command, cwd=cwd, env=env, stdout=printed.extend) as process:
        return await process.wait(), printed.decode()


def shell(script, cwd, **env):
    return asyncio.run(printed_by(["/bin/sh", "-c", script], cwd, **env))


def test_a_command_gets_nothing_of_another_that_runs_or_ran(tmp_path):
    async def beside_another():
        env = {"ITS_SECRET": "only for the first"}
        async with started(["/bin/sleep", "60"], cwd=tmp_path, env=env, stdout=print):
            listing = "import os; print(os.listdir('/dev/fd'), os.environ.get('ITS_SECRET'))"
            return await printed_by([sys.executable, "-c", listing], tmp_path)

    assert asyncio.run(beside_another()) == (0, "['0', '1', '2', '3'] None\n")


def test_the_end_of_one_command_spares_what_another_has_detached(tmp_path):
    async def side_by_side():
        first = ["/bin/sh", "-c", "(sleep 60 & echo $! > pid)"]
        async with started(first, cwd=tmp_path, env={}, stdout=print) as process:
            await process.wait()
            await printed_by(["/bin/sh", "-c", "(sleep 60 &)"], tmp_path)
            os.kill(int((tmp_path / "pid").read_text()), 0)

    asyncio.run(side_by_side())
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_supervisor_that_was_killed_while_idle_is_replaced(tmp_path):
    first = int(shell("echo $PPID", tmp_path)[1])
    assert shell("echo $PPID", tmp_path) == (0, f"{first}\n")
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert shell("echo again", tmp_path) == (0, "again\n")


def test_an_idle_supervisor_is_dismissed(tmp_path, monkeypatch):
    async def run_and_rest():
        _, said = await printed_by(["/bin/sh", "-c", "echo $PPID"], tmp_path)
        await asyncio.sleep(0.02)
        return int(said)

    monkeypatch.setattr(processes, "_IDLE_SECONDS", 0.01)
    with pytest.raises(ProcessLookupError):
        os.kill(asyncio.run(run_and_rest()), 0)


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_a_supervisor_keeps_nothing_of_a_finished_command(tmp_path):
    secret = os.urandom(20).hex()
    _, said = shell(f"echo $PPID # {secret}", tmp_path, SHORT=secret, LONG=secret * 2000)
    about = Path("/proc", said.strip())
    assert (about / "cwd").readlink() == Path("/")
    assert len(list((about / "fd").iterdir())) == 5  # its streams, and the pipe that wakes it
    writable = re.findall(r"^(\w+)-(\w+) rw", (about / "maps").read_text(), re.M)
    with (about / "mem").open("rb", buffering=0) as memory:
        for start, end in ((int(start, 16), int(end, 16)) for start, end in writable):
            assert os.pread(memory.fileno(), end - start, start).count(secret.encode()) == 0


def test_a_module_runs_with_its_own_input_and_exit_code(tmp_path):
    async def run(name, stdin=b""):
        printed = bytearray()
        module = processes.Module(name)
        async with started(module, cwd=tmp_path, env={}, stdout=printed.extend, stdin=stdin) as p:
            return await p.wait(), printed.decode()

    assert asyncio.run(run("json.tool", b"[]")) == (0, "[]\n")
    code, said = asyncio.run(run("json.tool", b"]"))
    assert (code, said.startswith("Expecting value")) == (1, True)
    code, said = asyncio.run(run("no_such_module"))
    assert (code, "No module named" in said) == (1, True)


def test_a_modules_imports_are_loaded_once_and_no_run_sees_what_another_left(tmp_path, monkeypatch):
    (tmp_path / "library.py").write_text("import os\nloaded_by, seen = os.getpid(), []")
    (tmp_path / "user.py").write_text(
        "import os, library\n"
        "if __name__ == '__main__':\n"
        "    library.seen.append(os.environ['WORD'])\n"
        "    print(library.loaded_by == os.getppid(), *library.seen)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(processes, "_for_modules", processes._Pool("-Pu", processes._SUPERVISOR))

    for word in ("first", "second"):
        running = printed_by(processes.Module("user"), tmp_path, WORD=word)
        assert asyncio.run(running) == (0, f"True {word}\n")


def test_a_program_is_looked_for_on_the_path_that_it_is_given(tmp_path):
    (tmp_path / "greet").symlink_to("/bin/sh")
    command = ["greet", "-c", "echo hello"]
    assert asyncio.run(printed_by(command, tmp_path, PATH=str(tmp_path))) == (0, "hello\n")
    missing = "Cannot start greet: No such file or directory.\n"
    assert asyncio.run(printed_by(command, tmp_path)) == (127, missing)


@pytest.mark.parametrize(
    ("folder", "value", "cause"),
    [
        ("gone", "", "gone: No such file or directory"),
        ("", "a\0b", "cannot be passed"),
        ("", "\ud800", "cannot be passed"),
        ("", "x" * 3_000_000, "larger than the system allows"),
    ],
    ids=["folder", "null", "surrogate", "size"],
)
def test_what_cannot_start_says_why_and_does_not_harm_the_next(tmp_path, folder, value, cause):
    with pytest.raises(CliqError, match=cause):
        shell("true", tmp_path / folder, VALUE=value)
    assert shell("echo $PWD", tmp_path) == (0, f"{tmp_path}\n")
