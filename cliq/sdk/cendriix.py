"""What a Cendriix agent in Python imports as `cendriix` or `cendriix.sdk`."""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from cliq.sdk.daemon import AgentError
from cliq.sdk.runners import RunnerContext

__all__ = ["Agent", "AgentContext", "AgentError", "AgentOutput", "HandoffError", "Workspace"]


class HandoffError(AgentError):
    """If the receiver failed, `reason` is the code that it failed with."""

    def __init__(self, code: str, message: str, reason: str | None = None) -> None:
        super().__init__(code, message)
        self.reason = reason


@dataclass(frozen=True)
class AgentOutput:
    data: Any

    @property
    def text(self) -> str:
        is_text = isinstance(self.data, str)
        return self.data if is_text else json.dumps(self.data, ensure_ascii=False, default=str)


class Workspace:
    """Each name is also spelled as in TypeScript. What is left is None without such a limit."""

    def __init__(self, phase: RunnerContext) -> None:
        self._phase = phase
        self.team_id = self.teamId = phase.team
        self.run_id = self.runId = phase.run_id
        self.path = phase.workspace

    @property
    def cost_cap_remaining(self) -> float | None:
        return self._phase.budget_left()["cost_usd"]

    @property
    def tokens_remaining(self) -> int | None:
        return self._phase.budget_left()["tokens"]

    costCapRemaining = cost_cap_remaining
    tokensRemaining = tokens_remaining


class AgentContext:
    def __init__(self, phase: RunnerContext) -> None:
        self._phase = phase
        self.workspace, self.cortex, self.model = Workspace(phase), phase.cortex, phase.model
        self.settings, self.log, self.ask = phase.settings, phase.log, phase.request_human_input
        self.report_usage, self.wait_for_budget = phase.report_usage, phase.wait_for_budget

    def get(self, key: str, default: Any = None) -> Any:
        """What the phase binds under `inputs`, or what a handoff gave."""
        return self._phase.phase_inputs.get("inputs", {}).get(key, default)

    def output(self, data: Any) -> AgentOutput:
        return AgentOutput(data)

    def handoff(self, agent: str, context: Mapping[str, Any] | None = None) -> Any:
        """Run that agent, and give its output. In an `async` function, await it."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return self._hand_off(agent, context)
        reply: Future[Any] = Future()
        reply.set_running_or_notify_cancel()

        def wait() -> None:
            try:
                reply.set_result(self._hand_off(agent, context))
            except Exception as error:
                reply.set_exception(error)

        # An executor's thread would keep the agent from ending while a handoff still runs.
        threading.Thread(target=wait, daemon=True).start()
        return asyncio.wrap_future(reply)

    def _hand_off(self, agent: str, context: Mapping[str, Any] | None) -> Any:
        reply = self._phase.hand_off(agent, context)
        if "error" in reply:
            raise HandoffError(**reply["error"])
        return reply["output"]


class Agent:
    """Call it with these as keywords, or extend it and define them."""

    id: str
    description: str
    handoffs: Sequence[str] = ()
    execute: Callable[..., AgentOutput | Awaitable[AgentOutput]]

    def __init__(self, **members: Any) -> None:
        vars(self).update(members)
