"""Runs a Cendriix agent in Python. It starts in that agent's environment, with only `cliq.sdk`."""

import asyncio
import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from cliq.sdk import AgentError, AgentOutput, cendriix
from cliq.sdk.runners import Runner, RunnerContext


class Host(Runner):
    def on_invoke(self, ctx: RunnerContext) -> AgentOutput:
        execute = _execute_of(_load(Path(str(ctx.definition["entry"]))), ctx.agent)
        result = execute(cendriix.AgentContext(ctx))
        result = asyncio.run(result) if inspect.iscoroutine(result) else result
        if result is None:
            raise AgentError("no_output", "`execute` returned nothing. Return `ctx.output(data)`.")
        is_wrapped = isinstance(result, cendriix.AgentOutput)
        output = result if is_wrapped else cendriix.AgentOutput(result)
        return {"text": output.text, "data": output.data}


def _load(entry: Path) -> ModuleType:
    vars(cendriix).update(sdk=cendriix, __path__=[])
    sys.modules["cendriix"] = sys.modules["cendriix.sdk"] = cendriix
    sys.path[0] = str(entry.parent)  # as if it had been started itself
    spec = importlib.util.spec_from_file_location("cendriix_agent", entry)
    if spec is None or spec.loader is None:
        raise AgentError("agent_not_runnable", f"The agent's entry, {entry}, is no `.py` file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _execute_of(module: ModuleType, name: str) -> Callable[..., Any]:
    """That of the agent with this id, or else the module's own, or else its only agent's."""
    held = [each for each in vars(module).values() if _is_agent(each)]
    # An instance goes before its class, since it may have been given arguments.
    agents = {each.id: each for each in sorted(held, key=inspect.isclass, reverse=True)}
    agent: Any = agents.get(name)
    if agent is None and callable(getattr(module, "execute", None)):
        agent = module
    elif agent is None and len(agents) == 1:
        [agent] = agents.values()
    elif agent is None and agents:
        message = (
            f"Its entry has several agents, and none has the id `{name}`: {', '.join(agents)}."
        )
        raise AgentError("several_agents", message)
    elif agent is None:
        message = "Its entry has no `Agent` with an `id` and `execute`, nor a function `execute`."
        raise AgentError("no_agent", message)
    holder: Any = agent() if inspect.isclass(agent) else agent
    execute: Callable[..., Any] = holder.execute
    return execute


def _is_agent(value: object) -> bool:
    has_id = isinstance(inspect.getattr_static(value, "id", None), str)
    return has_id and callable(getattr(value, "execute", None))


if __name__ == "__main__":
    Host().start()
