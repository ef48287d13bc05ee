"""The environments that hold agents' dependencies: which ones an agent needs, and their state."""

import os

from cliq.core.errors import CliqError
from cliq.machine.agents_path import LocalAgent
from cliq.machine.environments import node, python
from cliq.machine.environments.recipes import Recipe
from cliq.machine.environments.store import Environment, prune

__all__ = ["Environment", "environments_of", "prune"]


def environments_of(agent: LocalAgent) -> list[Environment]:
    """None if the machine has all that it asks for. Raises `CliqError` for an unreadable list."""
    if agent.manifest.is_builtin or not os.path.isfile(agent.program):  # noqa: PTH113
        return []
    try:
        return list(map(Environment, _recipes_for(agent)))
    except (OSError, ValueError, RuntimeError) as error:  # the last two for NUL and a loop of links
        raise CliqError(f"A file that the agent lists cannot be read: {error}") from None


def _recipes_for(agent: LocalAgent) -> list[Recipe]:
    """A runner in Python needs nothing that the client lacks. One for Node has a package.json."""
    has_entry = agent.has_code and os.path.isfile(agent.entry)  # noqa: PTH113
    own = _recipes_for_entry(agent) if has_entry else []
    runner = node.recipes_for(agent.program, [agent.program.parent]) if agent.spec.runner else []
    return own + runner


def _recipes_for_entry(agent: LocalAgent) -> list[Recipe]:
    entry = agent.entry
    if os.environ.get("CLIQ_INSTALL_DEPENDENCIES") == "0":
        return node.compiler_for(entry)
    folders = [agent.manifest.folder.resolve(), entry.parent.resolve()]
    own = python.recipes_for(entry, folders) + node.recipes_for(entry, folders)
    return node.compiler_for(entry) + own
