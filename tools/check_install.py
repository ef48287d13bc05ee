"""Install the Hub as a user would, in an empty environment outside the checkout, and use it."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
import venv
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from tools.local_hub import PASSWORD, ROOT, free_port

# Where each folder of the checkout lands in the wheel.
_PACKAGED = {name: name for name in ("hub", "catalog", "runs", "cliq")} | {
    name: f"hub/{name}" for name in ("templates", "static")
}


class Machine:
    """A home folder and a virtual environment, which see nothing of the checkout."""

    def __init__(self, home: Path) -> None:
        self.home = home
        venv.create(home / "venv", symlinks=True)
        self.env = {"HOME": str(home), "PATH": f"{home}/venv/bin:{os.environ['PATH']}"}

    def install(self, requirement: str) -> None:
        pins = str(ROOT / "requirements.txt")
        python = str(self.home / "venv/bin/python")
        _uv("pip", "install", "--python", python, "--constraint", pins, requirement)

    def run(self, command: str, stdin: str = "") -> str:
        done = subprocess.run(
            self._own(command),
            cwd=self.home,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        _expect(done.returncode == 0, f"`{command}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    @contextmanager
    def running(self, command: str, *, once_it_says: str) -> Iterator[None]:
        log = self.home / f"{command.split()[0]}.log"
        with (
            log.open("w") as output,
            subprocess.Popen(
                self._own(command), cwd=self.home, env=self.env, stdout=output, stderr=output
            ) as process,
        ):
            try:
                deadline = time.monotonic() + 120
                while once_it_says not in log.read_text():
                    is_starting = process.poll() is None and time.monotonic() < deadline
                    _expect(is_starting, f"`{command}` did not start:\n{log.read_text()}")
                    time.sleep(0.1)
                yield
            finally:
                process.terminate()
        _expect("Traceback" not in log.read_text(), f"`{command}` logged:\n{log.read_text()}")

    def _own(self, command: str) -> list[str]:
        program, *arguments = shlex.split(command)
        return [str(self.home / "venv/bin" / program), *arguments]


def build_wheel(folder: Path) -> Path:
    _uv("build", "--wheel", "--out-dir", str(folder), str(ROOT))
    [wheel] = folder.glob("*.whl")
    wanted = {
        f"{target}/{path.relative_to(ROOT / source)}"
        for source, target in _PACKAGED.items()
        for path in (ROOT / source).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    missing = wanted - set(zipfile.ZipFile(wheel).namelist())
    _expect(not missing, f"The wheel lacks {sorted(missing)}.")
    return wheel


def check_pages(url: str) -> None:
    with httpx.Client(base_url=url, follow_redirects=True, timeout=60) as browser:
        browser.get("/accounts/login/").raise_for_status()
        form = {"login": "ada", "password": PASSWORD}
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        browser.post("/accounts/login/", data=form).raise_for_status()
        pages = {"/orgs/acme/agents/": "claude-code", "/orgs/acme/teams/": "hello-world"}
        for path, text in (pages | {"/docs/api/": "swagger-ui"}).items():
            page = browser.get(path).text
            _expect(text in page and "hub.css" in page, f"{path} lacks {text} or its styles.")
            for address in re.findall(r'"(/static/[^"]+)"', page):
                browser.get(address).raise_for_status()


def check_agents(machine: Machine) -> None:
    """A scaffolded agent on each SDK, run by a daemon after a built-in."""
    phases: list[dict[str, object]] = [
        {"name": "greet", "commands": [{"run": "echo one two three"}]}
    ]
    for name, flag in (("snake", ""), ("script", "--node")):
        folder = json.loads(machine.run(f"cliq agent init {name} {flag} --json"))["path"]
        machine.run(f"cliq agent register {shlex.quote(folder)}")
        phases.append({"name": name, "agent": name, "depends_on": ["greet"]})
    team = {"name": "count", "version": "1.0.0", "phases": phases}
    (machine.home / "team.yml").write_text(json.dumps(team))
    machine.run("cliq team publish team.yml")
    with machine.running("cliqd", once_it_says="Paired with"):
        machine.run("cliq run @acme/count --follow")


def check(machine: Machine) -> None:
    address = f"127.0.0.1:{free_port()}"
    made = machine.run(
        "cliq-hub bootstrap --org acme --username ada --email ada@example.com "
        "--password-stdin --json",
        stdin=PASSWORD,
    )
    machine.env |= {"CLIQ_API_URL": f"http://{address}", "CLIQ_TOKEN": json.loads(made)["token"]}
    with machine.running(f"cliq-hub serve --bind {address}", once_it_says="Cliq Hub is at"):
        check_pages(f"http://{address}")
        check_agents(machine)


def _uv(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def _expect(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"], help="git takes the last commit")
    source = parser.parse_args().source
    with tempfile.TemporaryDirectory(prefix="cliq-install-") as folder:
        machine = Machine(Path(folder))
        from_git = f"git+{ROOT.as_uri()}"
        machine.install(str(build_wheel(machine.home)) if source == "wheel" else from_git)
        check(machine)
    print(f"Installed from {source}: cliq-hub, cliq and cliqd work.")


if __name__ == "__main__":
    main()
