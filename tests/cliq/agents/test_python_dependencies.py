"""A Python agent's dependencies, installed by the real uv from local wheels."""

import asyncio
import os
import sys
import threading
import time
from base64 import b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cliq.engine.invocation import Output, invoke
from cliq.machine.environments import store
from tests.support.engine import files_holding
from tests.support.packages import OFFLINE, add_project, add_wheel, require_wheels
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

GREET = "import greeter\nreturn greeter.VERSION"
TEAM = "name: t\nversion: 1.0.0\nphases: [{name: a, agent: tally}]\n"


@pytest.fixture(autouse=True)
def offline(monkeypatch, cliq):
    cliq.env |= OFFLINE
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def folder(bench):
    folder = bench.add_python(GREET).parent
    add_wheel(folder)
    return folder


def built(bench):
    return list(bench.folder.glob("home/environments/*/build-*"))


def slow_build(bench, folder):
    """It notes its process, and then waits for the file `go`."""
    wheel, notes, go = add_wheel(folder), bench.folder / "pids", bench.folder / "go"
    code = f"""
def build_wheel(target, *_):
    print(os.getpid(), file=open({str(notes)!r}, "a"), flush=True)
    while not os.path.exists({str(go)!r}): time.sleep(0.02)
    return os.path.basename(shutil.copy({str(wheel)!r}, target))
"""
    add_project(folder, code)
    notes.touch()
    return lambda: notes.read_text().split(), go


def has_ended(pid):
    return not os.path.exists(f"/proc/{pid}")  # noqa: PTH110


def test_it_has_its_own_versions_and_the_sdk_and_nothing_else_of_the_client(bench):
    body = """
    import httpx, importlib.util
    return {"text": httpx.VERSION, "data": [n for n in ("pydantic", "cliq.core")
                                            if importlib.util.find_spec(n)]}
    """
    folder = bench.add_python(body).parent
    add_wheel(folder, "httpx", "0.1")
    require_wheels(folder, "httpx==0.1", "cliq-client")
    before = sorted(folder.rglob("*"))

    assert bench.run() == Output("0.1", [])
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_list_is_read_as_it_was_saved(bench, folder, encoding, newline):
    digest = sha256(add_wheel(folder).read_bytes()).hexdigest()
    text = f"# é\n--find-links=wheels\ngreeter==1.0 \\\n  --hash=sha256:{digest}  # via\n"
    (folder / "requirements.txt").write_text(text, encoding, newline=newline)
    assert bench.run() == Output("1.0")


def test_a_script_block_is_installed(bench, folder):
    entry = folder / "agent.py"
    block = '# /// script\n# dependencies = ["greeter"]\n# [tool.uv]\n# find-links = ["wheels"]\n'
    entry.write_text(f"{block}# ///\n{entry.read_text()}", newline="\r\n")
    assert bench.run() == Output("1.0")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dependencies = [greeter]", "is not valid"),
        ('dependencies = "greeter"', "dependencies: Input should be a valid list"),
        ('requires-python = ">=3.99"', "3.99"),
    ],
)
def test_a_block_that_cannot_be_met_says_why(bench, line, cause):
    bench.add(f"# /// script\n# {line}\n# ///\n")
    failure = bench.run()
    assert failure.code == "agent_build_failed"
    assert cause in failure.message


@pytest.mark.parametrize("block", ["script \n# {}\n# ///", "script\n# {}\n# ///\t"])
def test_a_block_with_a_trailing_space_is_not_passed_over(bench, block):
    bench.add("# /// " + block.format('dependencies = ["greeter"]') + "\n")
    assert "ends in a space" in bench.run().message


@pytest.mark.parametrize(
    ("text", "cause"),
    [("-r gone.txt", "gone.txt is not a file"), ("-r wheels", "not a file"), ("./a\0", "null")],
)
def test_a_list_that_cannot_be_read_says_why(bench, folder, text, cause):
    (folder / "requirements.txt").write_text(text)
    assert cause in bench.run().message


def test_what_the_daemons_python_has_already_is_not_built(bench):
    folder = bench.add_python("import sys, yaml\nreturn sys.prefix").parent
    lines = ["httpx[socks]>=0.20", "cliq-client", "pywin32; sys_platform == 'win32'"]
    require_wheels(folder, *lines)
    assert (bench.run(), built(bench)) == (Output(sys.prefix), [])


def test_installing_can_be_turned_off(bench, monkeypatch):
    require_wheels(bench.add_python("return 'ran'").parent, "unused")
    monkeypatch.setenv("CLIQ_INSTALL_DEPENDENCIES", "0")
    assert bench.run() == Output("ran")


def test_equal_content_shares_a_build_and_a_change_makes_a_new_one(bench, folder):
    twin = bench.add_python(GREET, name="twin").parent
    for each in (folder, twin):
        (each / "requirements.txt").write_text("-r base.txt")
        (each / "base.txt").write_text(f"-f {folder}/wheels\ngreeter==1.0")
    add_wheel(folder, version="2.0")
    assert (bench.run(), bench.run("twin"), len(built(bench))) == (Output("1.0"), Output("1.0"), 1)

    (folder / "base.txt").write_text("-f wheels\ngreeter")
    assert bench.run() == Output("2.0")
    add_wheel(folder, version="3.0")
    assert bench.run() == Output("3.0")


def test_a_local_project_is_built_again_when_its_code_changes(bench, folder):
    add_wheel(folder, version="2.0")
    build = "lambda to, *_: os.path.basename(shutil.copy(open('choice').read(), to))"
    add_project(folder, f"build_wheel = {build}")
    for version in ("1.0", "2.0"):
        (folder / "project/choice").write_text(f"../wheels/greeter-{version}-py3-none-any.whl")
        assert bench.run() == Output(version)


def test_a_build_prunes_what_nothing_has_wanted_for_two_weeks(bench, folder):
    require_wheels(folder, "greeter")
    bench.run()
    [old] = built(bench)
    os.utime(old.parent, (0, time.time() - store.KEPT_SECONDS - 1))
    require_wheels(folder, "greeter==1.0")
    bench.run()
    assert not old.parent.exists()

    [used] = built(bench)
    os.utime(used.parent, (0, 0))
    bench.run()
    store.prune()
    assert built(bench) == [used]


def test_a_build_gets_no_secret(bench, folder, monkeypatch):
    given = {"CLIQ_TOKEN": "x", "UV_X": "cliq_dt_x", "OPENAI_KEY": "x", "DB": "x", "CC": "x"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    add_project(folder, f"sys.exit('It saw ' + str([n for n in {list(given)} if n in os.environ]))")
    (folder / "requirements.txt").write_text("./project  # ${CLIQ_TOKEN}")
    assert "It saw ['CC']" in bench.run().message


def test_an_indexs_password_is_sent_to_it_and_shown_nowhere(bench, folder, monkeypatch):
    heard = []

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers["Authorization"])
            self.send_error(403)

    monkeypatch.delenv("UV_OFFLINE")
    monkeypatch.setenv("WAY_IN", "canary-7Hq2")
    with HTTPServer(("127.0.0.1", 0), Index) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        index = f"-i http://ada:${{WAY_IN}}@127.0.0.1:{server.server_port}/simple"
        (folder / "requirements.txt").write_text(f"{index}\ngreeter")
        refused = bench.run().message
        server.shutdown()
    assert heard[-1] == f"Basic {b64encode(b'ada:canary-7Hq2').decode()}"
    assert "403" in refused
    # uv quotes a line that it cannot read.
    (folder / "requirements.txt").write_text("greeter @ http://ada:canary/x@127.0.0.1:port/a b")
    misread = bench.run().message
    assert "127.0.0.1" in misread
    assert "canary" not in refused + misread + bench.logged
    assert not files_holding("canary", bench.folder / "home")


def test_a_build_that_takes_too_long_is_ended_and_tried_again(bench, folder, monkeypatch):
    _, go = slow_build(bench, folder)
    monkeypatch.setenv("CLIQ_BUILD_TIMEOUT", "1")
    assert "took more than 1 s" in bench.run().message
    assert built(bench) == []
    monkeypatch.delenv("CLIQ_BUILD_TIMEOUT")
    go.touch()
    assert bench.run() == Output("1.0")


@pytest.mark.parametrize(
    ("count", "age", "is_due"),
    [(1, 20, False), (1, 31, True), (2, 31, False), (99, 3601, True), (1, -600, True)],
)
def test_the_pause_after_a_failure_doubles_up_to_an_hour(count, age, is_due):
    assert store.FailedBuild("", time.time() - age, count).is_due_again is is_due


def test_a_killed_build_ends_and_those_who_waited_for_it_make_one_more(bench, cliq, folder):
    builders, go = slow_build(bench, folder)

    async def run_two():
        both = asyncio.gather(*(invoke(bench.invocation(), bench) for _ in range(2)))
        await asyncio.to_thread(eventually, lambda: bench.logged.count("Installing") == 2)
        doctor.kill()
        await asyncio.to_thread(eventually, lambda: has_ended(builders()[0]))
        go.touch()
        return [outcome.result for outcome in await both]

    with cliq.started("doctor", CLIQ_AGENTS_PATH=str(folder.parent)) as doctor:
        eventually(builders)
        assert asyncio.run(run_two()) == [Output("1.0")] * 2
    assert len(built(bench)) == 1


def test_the_doctor_and_a_local_run_name_a_failed_build_before_anything_runs(cliq, folder):
    cliq.env["CLIQ_AGENTS_PATH"] = str(folder.parent)
    cliq.write("t/team.yml", TEAM)
    require_wheels(folder, "greetr")

    [finding] = [f for f in cliq.json("doctor", exits=1)["findings"] if f["status"] == "error"]
    assert (finding["check"], finding["agent"]) == ("dependencies", "tally")
    assert "greetr" in finding["message"]
    refusal = cliq.run("run", "./t", exits=1).stderr
    assert "greetr" in refusal
    assert "Nothing was run" in refusal

    require_wheels(folder, "greeter")
    assert cliq.json("run", "./t")["phases"][0]["output"] == {"text": "1.0"}
    assert "tally@1.0.0" in cliq.run("status").stdout
    assert "tally: 1.0.0 is set up" in cliq.run("doctor").stdout
