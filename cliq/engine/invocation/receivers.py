"""What the receiver of a handoff is given, and the host through which it reports."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from cliq.core.budgets import Budget
from cliq.core.documents import Document, Node
from cliq.core.phases.checking import PhaseChecker
from cliq.core.phases.controls import declared_by
from cliq.core.problems import errors_in
from cliq.core.spec import HANDOFFS, AgentSpec, Field
from cliq.engine.invocation.outcomes import PhaseError, ReviewRequest, Usage
from cliq.engine.invocation.requests import Artifact, Host
from cliq.protocol.steps import StepChange

_BY_AGENT_TYPE = {"llm": {"role"}, "connector": {"action", "sources", "target_entries"}}
_NEVER_BOUND = {"commands", "model", HANDOFFS}  # dispatch could not check what these would be


def fields_for(spec: AgentSpec, bindings: Mapping[str, Any], caller: str) -> dict[str, Any]:
    """As a phase would have them. A binding fills the input of its name, but never a setting."""
    names = declared_by(spec) | _BY_AGENT_TYPE.get(spec.agent_type, set())
    names -= _NEVER_BOUND | {setting.key for setting in spec.settings}
    fields = {name: value for name, value in bindings.items() if name in names}
    if spec.takes_role:
        fields.setdefault("role", f"`{caller}` has handed you this work. Its context follows.")
    elif spec.runner:
        fields.pop("role", None)
    for field in spec.inputs.values() if spec.runner else ():
        if field.type == "object":
            fields[field.name] = _taken_by(field, bindings)
    phase = Node(Document(), {"name": "handoff", **deepcopy(fields)})
    PhaseChecker(spec).shape_for(phase, "standard").check(phase)
    for fault in errors_in(phase.document.problems):
        raise PhaseError("bad_input", fault.message)
    return fields


def _taken_by(mapping: Field, bindings: Mapping[str, Any]) -> dict[str, Any]:
    keys = {each.name for each in mapping.fields} if mapping.is_closed else bindings.keys()
    return {key: value for key, value in bindings.items() if key in keys}


class ReceiverHost:
    """Its caller's, but it logs to its own step, and remembers under its own `prefix`."""

    def __init__(
        self, host: Host, step: str, prefix: str, add_usage: Callable[[Usage], None]
    ) -> None:
        self._host, self._step, self._prefix, self._add_usage = host, step, prefix, add_usage

    def found(self, agent: AgentSpec) -> None:
        """The phase keeps the version of its own agent."""

    def log(self, text: str, step: str = "") -> None:
        self._host.log(text, step or self._step)

    def step(self, change: StepChange) -> None:
        self._host.step(change)

    def event(self, event_type: str, payload: Any) -> None:
        self._host.event(event_type, payload)

    def remember(self, key: str, value: Any) -> None:
        self._host.remember(self._prefix + key, value)

    def add_usage(self, used: Usage) -> None:
        self._add_usage(used)

    def budget_left(self) -> Budget:
        return self._host.budget_left()

    async def wait_for_budget(self) -> None:
        await self._host.wait_for_budget()

    async def submit_artifact(self, artifact: Artifact) -> str:
        return await self._host.submit_artifact(artifact)

    async def get_artifact(self, uri: str, destination: Path) -> None:
        await self._host.get_artifact(uri, destination)

    async def ask(self, request: ReviewRequest) -> Mapping[str, Any]:
        return await self._host.ask(request)
