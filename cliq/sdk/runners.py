"""What the runners of other formats extend. It is no part of the public API."""

from collections.abc import Mapping
from typing import Any, TypedDict

from cliq.sdk.agents import LlmAgent
from cliq.sdk.contexts import LlmContext


class Definition(TypedDict):
    path: str  # its file, or the folder that it is
    folder: str
    entry: str | None  # the agent's own code, if the runner loads any
    manifest: Any  # as it was checked, which the files may no longer be
    beside: dict[str, Any]  # likewise, the files that go with it, by their roles


class RunnerContext(LlmContext):
    definition: Definition
    checkpoints: str | None  # a folder to make, which is the same until the phase starts afresh
    team: str  # as `@scope/name`

    def hand_off(self, agent: str, context: Mapping[str, Any] | None) -> dict[str, Any]:
        """Run one of the spec's `handoffs`. Gives its `output`, or an `error`."""
        return self._daemon.call("handoff", {"agent": agent, "context": context})


class Runner(LlmAgent):
    context_class = RunnerContext
