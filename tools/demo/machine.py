"""The demo daemon's machine: a home and a PATH of its own, with none of the user's keys."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tools.local_hub import ROOT

PROGRAMS = Path(sys.prefix, "programs")  # what `make programs` installs
_OLDEST_NODE = (22, 20)
_RUNNER = ROOT / "cliq/runners/clearideas/package.json"
# The locale, and what npm needs to reach its registry.
_PASSED_ON = re.compile(
    r"LANG|LC_\w+|TMPDIR|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|NPM_CONFIG_\w+|HTTPS?_PROXY",
    re.IGNORECASE,
)


class Machine:
    def __init__(self, folder: Path, programs: Path = PROGRAMS) -> None:
        self.home, self._bin = folder, folder / "bin"
        self._bin.mkdir(parents=True)
        self._link("python3", sys.executable)
        self.has_git = self._link("git", shutil.which("git"))
        # Never the user's own copy, which may be signed in.
        self.has_claude = self._link("claude", shutil.which("claude", path=programs / "bin"))
        self.has_node = self._add_node(programs)

    @property
    def env(self) -> dict[str, str]:
        npm = {"NPM_CONFIG_USERCONFIG": ".npmrc", "NPM_CONFIG_CACHE": ".npm"}
        no_proxy = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
        return {
            **{name: str(Path.home() / file) for name, file in npm.items()},
            **{name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
            **dict.fromkeys(("no_proxy", "NO_PROXY"), no_proxy.rstrip(",")),
            "HOME": str(self.home),
            "PATH": f"{self._bin}{os.pathsep}{os.defpath}",
            "CLIQ_HOME": str(self.home / "cliq"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def _link(self, name: str, program: str | None) -> bool:
        if program:
            (self._bin / name).symlink_to(Path(program).absolute())
        return bool(program)

    def _add_node(self, programs: Path) -> bool:
        for path in (programs / "bin", None):
            node, npm = (shutil.which(name, path=path) for name in ("node", "npm"))
            if node and npm and (program := _if_new_enough(node)):
                self._link("node", program)
                self._add_npm(npm, programs / "clearideas/node_modules")
                return True
        return False

    def _add_npm(self, npm: str, modules: Path) -> None:
        """If Clear Ideas' runtime is installed already, the daemon's build of it is only a link."""
        if not _has_pinned_runtime(modules):
            self._link("npm", npm)
            return
        modules_word, npm_word = shlex.quote(str(modules)), shlex.quote(npm)
        script = self._bin / "npm"
        script.write_text(
            "#!/bin/sh\n"
            'if [ "$1" = ci ] && grep -q @clearideas/agent-runtime package.json; then\n'
            f"  exec ln -s {modules_word} node_modules\n"
            "fi\n"
            f'exec {npm_word} "$@"\n'
        )
        script.chmod(0o755)


def _if_new_enough(node: str) -> str | None:
    """The program itself, since a version manager's shim would not work in another home."""
    command = [node, "--print", "process.versions.node + ' ' + process.execPath"]
    said = subprocess.run(command, capture_output=True, text=True).stdout
    found = re.fullmatch(r"(\d+)\.(\d+)\S* (.+)\n", said)
    return found[3] if found and (int(found[1]), int(found[2])) >= _OLDEST_NODE else None


def _has_pinned_runtime(modules: Path) -> bool:
    pins = json.loads(_RUNNER.read_bytes())["dependencies"]
    files = {modules / name / "package.json": version for name, version in pins.items()}
    return all(f.is_file() and json.loads(f.read_bytes())["version"] == v for f, v in files.items())
