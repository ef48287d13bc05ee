"""What this machine can run, as the Hub needs to know it for dispatch."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cliq.core.errors import CliqError
from cliq.core.limits import KILOBYTE
from cliq.core.settings.resolution import resolve
from cliq.core.spec import Runner
from cliq.core.wording import quote
from cliq.daemon.builds import Builder
from cliq.engine.git import is_repository
from cliq.engine.invocation import launching
from cliq.machine import files
from cliq.machine.agents_path import AgentsPath, LocalAgent
from cliq.machine.fingerprints import fingerprints_of
from cliq.machine.requirements import PROGRAMS, programs_on_path
from cliq.machine.settings import LocalSettings
from cliq.protocol.inventory import MAX_FAULT, MAX_PROGRAMS, AvailableAgent, Copy, Hidden, Inventory

_LEAST_FREE_BYTES = 256 * KILOBYTE


def take_inventory(
    workspaces: Mapping[str, Path], builder: Builder, warn: Callable[[str], None]
) -> Inventory:
    """It holds the names of variables, and the mask for each secret. Raises `CliqError`."""
    try:
        return _take(workspaces, builder, warn)
    except OSError as error:
        raise CliqError(f"Cannot use this machine's files: {error}.") from None


def take_inventory_or_fault(
    workspaces: Mapping[str, Path], builder: Builder, warn: Callable[[str], None]
) -> Inventory:
    """A machine that cannot work says why, and lists no agent, so that no Hub gives it a run."""
    try:
        _require_room(files.home())
        return take_inventory(workspaces, builder, warn)
    except CliqError as error:
        warn(error.message)
        return Inventory(faults=[error.message])


def _require_room(home: Path) -> None:
    try:
        free = shutil.disk_usage(home).free
    except OSError as error:
        raise CliqError(f"Cannot use {home}: {error.strerror}.") from None
    if free < _LEAST_FREE_BYTES:
        raise CliqError(f"The disk that holds {home} is full.")


def _take(
    workspaces: Mapping[str, Path], builder: Builder, warn: Callable[[str], None]
) -> Inventory:
    path = AgentsPath.configured(warn)
    found = path.resolve_all()
    usable = [agent for agent in found if _can_start(agent, warn)]
    builds = {build.name: build for agent in usable if (build := builder.unfinished(agent))}
    offered = [agent for agent in usable if agent.spec.name not in builds]
    specs = [agent.spec for agent in offered]
    local, known = LocalSettings(path.names), [agent.spec for agent in found]
    programs = programs_on_path()
    # Path.is_dir raises for a folder that is closed to us, or on a mount that has gone.
    present = [name for name, folder in workspaces.items() if os.path.isdir(folder)]  # noqa: PTH112
    return Inventory(
        agents=[
            AvailableAgent(name=agent.spec.name, version=version)
            for agent in offered
            if not agent.spec.product
            for version in agent.versions
        ],
        definitions=[
            _copy_of(agent, agent.spec.runner)
            for agent in found
            if agent.spec.runner and agent.spec.name not in builds
        ],
        builds=list(builds.values()),
        binaries=sorted({name for spec in specs for name in spec.binaries if name in PROGRAMS}),
        programs=programs if len(programs) <= MAX_PROGRAMS else None,
        env=sorted({name for spec in specs for name in spec.env if name in os.environ}),
        workspaces=sorted(present),
        repositories=sorted(name for name in present if is_repository(workspaces[name])),
        settings=local.masked(known),
        fingerprints=fingerprints_of(local.secrets(known)),
        hidden={
            key: Hidden.model_validate({"fault": each.fault[:MAX_FAULT], "channels": each.channels})
            for key, each in local.typed_secrets(known).items()
        },
    )


def _copy_of(agent: LocalAgent, runner: Runner) -> Copy:
    spec = agent.spec
    about: dict[str, Any] = {
        "name": spec.name,
        "version": spec.version,
        "checksum": spec.checksum,
        "settings": resolve(spec).missing,
        "inputs": spec.required_inputs,
        "handoffs": spec.handoffs,
        "binaries": spec.binaries,
    }
    try:
        launching.command_of(agent)
    except launching.CannotStartError as error:
        about |= {"fault_code": error.code, "fault": str(error)}
    except CliqError as error:
        about |= {"fault_code": "cannot_start", "fault": error.message}
    return Copy(runner=runner.feature, **about)


def _can_start(agent: LocalAgent, warn: Callable[[str], None]) -> bool:
    if agent.shadows:
        warn(f"{quote(agent.spec.name)} in {agent.manifest.path.parent} shadows another.")
    try:
        launching.command_of(agent)
    except (launching.CannotStartError, CliqError) as error:
        warn(f"Left out {quote(agent.spec.name)}. {error}")
        return False
    return True
