"""Whether an agent's program would start. Its dependencies are installed, but it is not run."""

import asyncio
import re
import subprocess
import sysconfig
import traceback
from functools import partial
from pathlib import Path

from semver import Version

from cliq.cli.doctor.findings import Finding
from cliq.engine.invocation import building, launching
from cliq.machine.agents_path import LocalAgent
from cliq.machine.environments import Environment
from cliq.machine.environments.node import is_typescript, runs_on_node
from cliq.terminal import output

_OLDEST_NODE = Version(20, 19)
_NODE_FAULT = re.compile(r"\[stdin\]:(\d+)\n.*^(SyntaxError: [^\n]*)", re.DOTALL | re.MULTILINE)
_FIXES = {
    "entry_missing": "Build the agent, or correct `entry`.",
    "binary_missing": "Install it, or add its folder to PATH.",
    "node_outdated": "Upgrade Node.",
    "agent_not_runnable": "Give it a `#!` line and run `chmod +x`.",
}


def check_entry(agent: LocalAgent) -> Finding | None:
    if agent.manifest.is_builtin:
        return None
    try:
        launching.command_of(agent)
        # Only a build can tell, and one that failed for the daemon may work by now.
        environments = asyncio.run(building.prepare(agent, partial(output.say, err=True)))
    except building.BuildError as error:
        fix = f"Mend that, and run `cliq doctor {agent.spec.name}` again."
        return Finding("error", "dependencies", str(error), fix)
    except launching.CannotStartError as error:
        if not agent.spec.is_runnable:
            return Finding("warning", "manifest", str(error), "It can only be cataloged.")
        topic = "binary" if error.code in ("binary_missing", "node_outdated") else "manifest"
        return Finding("error", topic, str(error), _FIXES.get(error.code, "Mend its definition."))
    if not agent.has_code:
        return None
    entry = agent.entry
    try:
        if entry.suffix == ".py":
            return _check_python(entry) if all(map(_has_this_python, environments)) else None
        return _check_node(entry) if runs_on_node(entry) else None
    except (OSError, subprocess.TimeoutExpired) as error:
        return Finding("error", "manifest", f"Cannot check {entry}: {error}", "Try it by hand.")


def _has_this_python(environment: Environment) -> bool:
    """Another version may have syntax that this one does not know."""
    return (environment.path / "lib" / f"python{sysconfig.get_python_version()}").is_dir()


def _check_python(entry: Path) -> Finding | None:
    try:
        compile(entry.read_bytes(), entry, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        fault = traceback.format_exception_only(error)[-1].strip()
        place = f"{entry}:{getattr(error, 'lineno', None) or 1}"
        return Finding("error", "manifest", f"{place}: {fault}", "Correct that line.")
    return None


def _check_node(entry: Path) -> Finding | None:
    version = _node("--version").stdout.decode().strip().removeprefix("v")
    if not Version.is_valid(version) or Version.parse(version) < _OLDEST_NODE:
        message = f"It needs Node {_OLDEST_NODE} or newer, and this is {version or 'unknown'}."
        return Finding("error", "binary", message, "Upgrade Node.")
    if is_typescript(entry):
        return None
    # Either kind will do, whatever package.json says: the daemon loads a file as what it is.
    source = entry.read_bytes()
    checked = _node("--check", "--input-type=module", source=source)
    if checked.returncode and _node("--check", "--input-type=commonjs", source=source).returncode:
        found = _NODE_FAULT.search(checked.stderr.decode(errors="replace"))
        message = f"{entry}:{found[1]}: {found[2]}" if found else f"Node cannot read {entry}."
        fix = "Correct that line. If it is TypeScript, end the file's name in `.ts`."
        return Finding("error", "manifest", message, fix)
    return None


def _node(*options: str, source: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["node", *options], input=source, capture_output=True, timeout=60)
