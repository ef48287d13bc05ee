"""The parts of a config that a valid agent can reach."""

from collections.abc import Iterator
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas.config import BUILT_IN_PROVIDERS
from cliq.core.formats.clearideas.manifest import steps_in
from cliq.core.formats.clearideas.policies import summarizer_of


def agents_in(agent: Node) -> Iterator[Node]:
    """Itself, and the manifests that are written out in its sub-runs."""
    yield agent
    for step in steps_in(agent):
        if step["manifest"].present:
            yield from agents_in(step["manifest"])


def prompts_in(agent: Node) -> list[Node]:
    return [step for step in steps_in(agent) if step["type"].value == "prompt"]


def models_in(agent: Node) -> list[Node]:
    """The runtime sets up all of these as it starts, even those that no step calls."""
    holders = [agent, *prompts_in(agent)]
    models = (each["model"] for holder in holders for each in (holder, summarizer_of(holder)))
    return [model for model in models if model.present]


def profile_of(model: Node, config: Any) -> Any:
    return config.get("models", {}).get(model["ref"].value, {})


def provider_of(model: Node, config: Any) -> tuple[str, Any]:
    """Its name, and its definition unless there is none."""
    name = model["provider"].value or profile_of(model, config).get("provider", "")
    built_in = {"driver": BUILT_IN_PROVIDERS[name]} if name in BUILT_IN_PROVIDERS else None
    return name, config.get("providers", {}).get(name, built_in)


def bound(agent: Node, section: str, config: Any) -> Iterator[tuple[Node, Any]]:
    """Each of its `connections` or `workspaces` that the config has, with that definition."""
    for binding in agent[section].children():
        if definition := config.get(section, {}).get(binding["ref"].value):
            yield binding, definition


def vital_connections(agent: Node, config: Any) -> set[str]:
    """A run goes on without any other, and opens none unless a step names a tool."""
    if not any(step["tools"].value for step in prompts_in(agent)):
        return set()
    return {
        binding["ref"].value
        for binding, connection in bound(agent, "connections", config)
        if binding["required"].value or connection.get("required")
    }


def mode_of(binding: Node, definition: Any) -> str:
    """An agent can narrow what the config allows, but not widen it."""
    return "read" if binding["mode"].value == "read" else str(definition.get("mode", "read"))
