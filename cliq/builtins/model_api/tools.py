"""The tools that a model may call."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import lm15

from cliq.builtins.model_api.callers import Caller
from cliq.core.errors import CliqError
from cliq.core.wording import listing, quote

MAX_RESULT = 100_000  # characters

_LONGEST_LOGGED = 200
_LONGEST_NAME = 64
_MOST_AT_ONCE = 8


@dataclass(frozen=True)
class Tool:
    """A `CliqError` from `run` is told to the model, and an `AgentError` fails the phase."""

    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[[dict[str, Any]], str]
    is_concurrent: bool = False  # its calls in one reply run side by side


class Toolbox:
    def __init__(self, caller: Caller, tools: Iterable[Tool]) -> None:
        self._caller, self._log = caller, caller.log
        self._tools = {tool.name: tool for tool in tools}
        self.offered = tuple(
            lm15.FunctionTool(tool.name, tool.description or None, tool.parameters)
            for tool in self._tools.values()
        )

    def answers(self, calls: Sequence[lm15.ToolCallPart]) -> list[lm15.ToolResultPart]:
        """In the order of the calls. Only neighbours overlap, so a write before them is done."""
        results: list[lm15.ToolResultPart] = []
        for is_concurrent, group in groupby(calls, self._is_concurrent):
            run = self._side_by_side if is_concurrent else partial(map, self._answer)
            results += run(group)
        return results

    def _is_concurrent(self, call: lm15.ToolCallPart) -> bool:
        return call.name in self._tools and self._tools[call.name].is_concurrent

    def _side_by_side(self, calls: Iterable[lm15.ToolCallPart]) -> list[lm15.ToolResultPart]:
        pool = ThreadPoolExecutor(_MOST_AT_ONCE)
        try:
            futures = [pool.submit(self._answer, call) for call in calls]
            for future in as_completed(futures):
                future.result()
            return [future.result() for future in futures]
        finally:
            # What fails the phase must not wait for a call that waits for a person.
            pool.shutdown(wait=False, cancel_futures=True)

    def _answer(self, call: lm15.ToolCallPart) -> lm15.ToolResultPart:
        self._log.info(f"Calls {call.name}", {k: brief(v) for k, v in call.input.items()})
        try:
            text, is_error = self._tool(call.name).run(call.input), False
        except CliqError as error:
            text, is_error = error.message, True
            self._log.warn(f"{call.name} failed:", brief(text))
        else:
            self._caller.show_result(call.name, text)
        if (excess := len(text) - MAX_RESULT) > 0:
            text = f"{text[:MAX_RESULT]}\n[{excess:,} more characters are left out]"
        text = text.encode(errors="replace").decode() or "(nothing)"
        return lm15.tool_result(call.id, text, name=call.name, is_error=is_error)

    def _tool(self, name: str) -> Tool:
        if name not in self._tools:
            others = f" Use {listing(self._tools)}." if self._tools else ""
            raise CliqError(f"There is no tool {quote(name)}.{others}")
        return self._tools[name]


def free_name(wanted: str, taken: Iterable[Tool]) -> str:
    """One that all three makers accept, and that no other tool has."""
    name = re.sub(r"^(?=[\d-])|[^\w-]", "_", wanted, flags=re.ASCII)
    if len(name) <= _LONGEST_NAME and all(name != each.name for each in taken):
        return name
    mark = hashlib.sha256(wanted.encode(errors="replace")).hexdigest()[:8]
    return f"{name[: _LONGEST_NAME - 9]}_{mark}"


def brief(value: Any, longest: int = _LONGEST_LOGGED) -> Any:
    """Whole or not at all: cut short, it could end in half a secret."""
    size = len(value if isinstance(value, str) else json.dumps(value))
    return value if size <= longest else f"({size:,} characters)"
