"""Runs a Cendriix agent in Python. It starts in that agent's environment, with only `cliq.sdk`."""

import asyncio
import importlib.util
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from cliq.sdk import AgentError, AgentOutput
from cliq.sdk.runners import Runner, RunnerContext


class AgentContext:
    def __init__(self, phase: RunnerContext) -> None:
        self._phase = phase

    def get(self, key: str) -> Any:
        """What the phase binds under `inputs`, or None."""
        return self._phase.phase_inputs.get("inputs", {}).get(key)

    def output(self, data: Any) -> AgentOutput:
        return {"text": json.dumps(data, ensure_ascii=False, default=str), "data": data}


class Host(Runner):
    def on_invoke(self, ctx: RunnerContext) -> AgentOutput | None:
        execute = _execute_of(_load(Path(str(ctx.definition["entry"]))), ctx.agent)
        output = execute(AgentContext(ctx))
        result: AgentOutput | None = asyncio.run(output) if inspect.iscoroutine(output) else output
        return result


def _load(entry: Path) -> ModuleType:
    sys.path[0] = str(entry.parent)  # as if it had been started itself
    spec = importlib.util.spec_from_file_location("cendriix_agent", entry)
    if spec is None or spec.loader is None:
        raise AgentError("agent_not_runnable", f"The agent's entry, {entry}, is no `.py` file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _execute_of(module: ModuleType, agent_id: str) -> Callable[[AgentContext], Any]:
    named = (each for each in vars(module).values() if getattr(each, "id", None) == agent_id)
    for holder in (*(each for each in named if not inspect.isclass(each)), module):
        execute: Callable[[AgentContext], Any] | None = getattr(holder, "execute", None)
        if callable(execute):
            return execute
    message = f"Its entry has no `execute`, nor an object that has one and the id `{agent_id}`."
    raise AgentError("agent_not_runnable", message)


if __name__ == "__main__":
    Host().start()
