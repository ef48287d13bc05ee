"""A Python agent starts in a fork, and cannot tell that from a new interpreter."""

import asyncio
import os
import re
import sys
from pathlib import Path

import pytest

from cliq.engine.invocation import processes
from cliq.engine.invocation.processes import Script, inherited_environment, started

CURIOUS = """
import atexit, os, signal, sys, threading, time
import helper

sys.stdout.reconfigure(encoding="utf-8")
print(sys.argv, sys.orig_argv, sys.path, sys.flags, __name__, __file__, __spec__, os.getcwd())
print(sys.modules["__main__"].helper.WORD, sys.stdin.read(), sorted(os.environ.items()))
print(os.listdir("/dev/fd"), os.getpgrp() == os.getpid(), signal.getsignal(signal.SIGTERM))
unclosed = open("left-open", "w")
unclosed.write("flushed")
atexit.register(print, "at exit")
threading.Timer(0.05, print, ["a thread"]).start()
"""


def run(program, cwd, **env):
    async def to_its_end():
        out, err, given = bytearray(), bytearray(), inherited_environment() | env
        sinks = {"stdout": out.extend, "stderr": err.extend}
        async with started(program, cwd=cwd, env=given, stdin=b"its input", **sinks) as process:
            return await process.wait(), out.decode(), err.decode()

    return asyncio.run(to_its_end())


@pytest.fixture
def script(tmp_path):
    processes._for_scripts._dismiss_all()  # they have an earlier test's environment
    (folder := tmp_path / "agent").mkdir()
    (folder / "helper.py").write_text("WORD = 'beside it'")
    return folder / "agent.py"


@pytest.mark.parametrize("ending", ["", "sys.exit('Enough.')", "1 / 0"])
def test_it_starts_and_ends_as_in_a_new_python(script, tmp_path, ending):
    script.write_text(CURIOUS + ending)

    forked = run(Script(script), tmp_path, CLIQ_VALUE_1="one")

    assert (tmp_path / "left-open").read_text() == "flushed"
    assert forked == run([sys.executable, "-u", str(script)], tmp_path, CLIQ_VALUE_1="one")
    assert forked[1].endswith("a thread\nat exit\n")


def test_it_gets_a_new_python_if_that_would_start_differently(script, tmp_path):
    script.write_text("import sys; print('cliq.sdk' in sys.modules, sys.flags.optimize)")
    assert run(Script(script), tmp_path, PYTHONOPTIMIZE="1")[1] == "False 1\n"

    script.with_name("struct.py").touch()
    assert run(Script(script), tmp_path)[1] == "False 0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_the_sdk_is_loaded_already_and_nothing_stays_for_the_next(script, tmp_path):
    secret = os.urandom(20).hex()
    script.write_text(
        "import os, sys\n"
        "sdk = vars(sys.modules['cliq.sdk'])\n"
        "print(os.getppid(), sdk.setdefault('seen', os.environ['CLIQ_X']))"
    )

    supervisor, seen = run(Script(script), tmp_path, CLIQ_X=secret)[1].split()

    assert seen == secret
    assert run(Script(script), tmp_path, CLIQ_X="next")[1] == f"{supervisor} next\n"
    about = Path("/proc", supervisor)
    writable = re.findall(r"^(\w+)-(\w+) rw", (about / "maps").read_text(), re.M)
    with (about / "mem").open("rb", buffering=0) as memory:
        for start, end in ((int(start, 16), int(end, 16)) for start, end in writable):
            assert secret.encode() not in os.pread(memory.fileno(), end - start, start)
