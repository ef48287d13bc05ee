"""Which agent a phase names, whether it can run here, and the command that starts it."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode

from semver import Version

from cliq.core.documents import Document, Node
from cliq.core.phases.fields import shape_of
from cliq.core.problems import Leniency, errors_in
from cliq.core.requirements import Unmet
from cliq.core.settings.resolution import Resolution, Value, resolve
from cliq.core.spec import AgentSpec
from cliq.core.wording import listing, quote, with_hint
from cliq.engine.invocation.outcomes import PhaseError
from cliq.engine.invocation.processes import Module, Program, Script
from cliq.engine.invocation.requests import Invocation
from cliq.machine.agents_path import AgentsPath, LocalAgent
from cliq.machine.environments import Environment
from cliq.machine.environments.node import MODULES, is_typescript, runs_on_node
from cliq.machine.environments.python import INTERPRETER
from cliq.machine.requirements import PROGRAMS, unmet_here

_NODE_HOOK = Path(__file__).with_name("node_hook.mjs")


class CannotStartError(PhaseError):
    """The agent cannot start."""


def find_agent(invocation: Invocation, warn: Callable[[str], None]) -> LocalAgent:
    name, pin = invocation.agent, invocation.version
    path = AgentsPath.configured(warn)
    agent = path.resolve(name, pin)
    if invocation.checksum and (agent := agent or path.resolve(name)):
        _require_checksum(agent, invocation.checksum)
    if agent is None and pin and (other := path.resolve(name)):
        raise CannotStartError(
            "agent_version_mismatch",
            f"The phase needs {quote(name)} {pin}, and this machine has {other.spec.version}.",
        )
    if agent is None:
        raise CannotStartError(
            "agent_not_found", f"There is no agent {quote(name)} on the agents path."
        )
    if agent.shadows:
        warn(f"{quote(name)} in {agent.manifest.path.parent} shadows another of its name.")
    return agent


def _require_checksum(agent: LocalAgent, checksum: str) -> None:
    if agent.spec.checksum != checksum:
        message = f"{agent.manifest.path} differs from the definition that the run was checked for."
        raise CannotStartError("agent_copy_differs", message)


def resolve_settings(
    spec: AgentSpec, hub: Mapping[str, str], local: Mapping[str, str]
) -> Resolution:
    org, own = ({key: Value(text) for key, text in layer.items()} for layer in (hub, local))
    return resolve(spec, org=org, local=own)


def is_fatal(unmet: Unmet, agent: LocalAgent) -> bool:
    """A custom manifest may be from before settings had types, and mean something else by them."""
    return unmet.code != "setting_invalid" or agent.manifest.is_builtin


def require_needs(agent: LocalAgent, resolution: Resolution, warn: Callable[[str], None]) -> None:
    found = unmet_here(resolution)
    for each in found:
        if not is_fatal(each, agent):
            warn(each.message)
    if unmet := [each for each in found if is_fatal(each, agent)]:
        keys = [each.setting for each in unmet if each.is_setting]
        fixes = [f"Set {listing(keys, 'and')}."] if keys else []
        raise CannotStartError(unmet[0].code, " ".join([*(each.message for each in unmet), *fixes]))


def require_rules(agent: LocalAgent, invocation: Invocation) -> None:
    """Hold a built-in's inputs to its manifest's rules: only now are all their values known."""
    for field in agent.spec.inputs.values() if agent.manifest.is_builtin else ():
        if field.has_rules:
            # The team may be from the first release.
            root = Node(Document(), dict(invocation.fields), leniency=Leniency.UNLESS_FATAL)
            shape_of(field).check(root[field.name])
            for fault in errors_in(root.document.problems):
                message = with_hint(f"{fault.path}: {fault.message}", fault.hint)
                raise CannotStartError("bad_input", message)


def command_of(agent: LocalAgent, environments: Sequence[Environment] = ()) -> Program:
    """`environments` are those that hold its dependencies."""
    if agent.manifest.is_builtin:
        return Module(f"cliq.builtins.{agent.manifest.path.parent.name}.agent")
    _require_runnable(agent)
    program, runner = agent.program, agent.spec.runner
    if program.suffix == ".py":
        if runner and not runner.loads_entry:
            return Module(f"cliq.runners.{runner.program.removesuffix('.py').replace('/', '.')}")
        if environments:
            return [str(environments[0].path / INTERPRETER), "-u", str(program)]
        return Script(program)
    if not runs_on_node(program):
        if not os.access(program, os.X_OK):
            message = f"The agent's entry, {program}, is not for Python or Node, nor an executable."
            raise CannotStartError("agent_not_runnable", message)
        return [str(program)]
    if "node" not in PROGRAMS:
        node = Unmet("binary_missing", agent.spec.name, "node")
        raise CannotStartError(node.code, node.message)
    if runner and runner.least_node:
        _require_node(agent, runner.least_node)
    return _node_command(agent, [each.path.resolve() / MODULES for each in environments])


def _require_runnable(agent: LocalAgent) -> None:
    spec = agent.spec
    if not spec.is_runnable:
        message = f"{quote(spec.name)} is a {spec.product} agent, which Cliq cannot run."
        raise CannotStartError("agent_not_runnable", message)
    for obstacle in spec.obstacles:
        raise CannotStartError(obstacle.code, with_hint(obstacle.message, obstacle.hint))
    # Path.is_file raises for an overlong name.
    if agent.has_code and not os.path.isfile(agent.entry):  # noqa: PTH113
        raise CannotStartError("entry_missing", f"The agent's entry, {agent.entry}, is not a file.")


def _require_node(agent: LocalAgent, least: str) -> None:
    node = Path(shutil.which("node") or "node").resolve()
    held = _version_of(node, node.stat().st_mtime_ns)
    wanted = Version.parse(least, optional_minor_and_patch=True)
    if not Version.is_valid(held) or Version.parse(held) < wanted:
        needs = f"{quote(agent.spec.name)} needs Node {least} or newer"
        raise CannotStartError("node_outdated", f"{needs}, and this is {held or 'unknown'}.")


@lru_cache(8)
def _version_of(node: Path, changed_at: int) -> str:
    try:
        said = subprocess.run(["node", "--version"], capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return said.decode(errors="replace").strip().removeprefix("v")


def _node_command(agent: LocalAgent, modules: Sequence[Path]) -> list[str]:
    """`import` finds the folders of modules through the hook, and `require` through NODE_PATH."""
    query = [("modules", folder.as_uri()) for folder in modules]
    options = ["--disable-warning=MODULE_TYPELESS_PACKAGE_JSON"]
    if agent.has_code and is_typescript(agent.entry):
        query.append(("typescript", ""))
        options.append("--enable-source-maps")
    command = [
        "node",
        *options,
        "--import",
        f"{_NODE_HOOK.as_uri()}?{urlencode(query)}",
        str(agent.program),
    ]
    search = os.pathsep.join(filter(None, [*map(str, modules), os.environ.get("NODE_PATH")]))
    return ["/usr/bin/env", f"NODE_PATH={search}", *command] if modules else command
