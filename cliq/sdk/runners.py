"""What the runners of other formats extend. It is no part of the public API."""

from typing import Any, TypedDict

from cliq.sdk.agents import LlmAgent
from cliq.sdk.contexts import LlmContext


class Definition(TypedDict):
    path: str  # its file, or the folder that it is
    folder: str
    entry: str | None  # the agent's own code, if the runner loads any
    manifest: Any  # as it was checked, which the files may no longer be


class RunnerContext(LlmContext):
    definition: Definition
    checkpoints: str | None  # a folder to make, which is the same until the phase starts afresh


class Runner(LlmAgent):
    context_class = RunnerContext
