"""The conversation: ask the model, run the tools that it calls, and ask again."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import lm15

from cliq.builtins.model_api.endpoint import Endpoint
from cliq.builtins.model_api.tools import Toolbox
from cliq.core.answers import misfit, object_in
from cliq.core.errors import CliqError
from cliq.core.wording import quote
from cliq.sdk import AgentError, LlmContext

_MAX_TURNS = 50  # as in the manifests, for a setting that was left blank
_CORRECTIONS = 2  # of an answer that does not fit its schema


@dataclass(frozen=True)
class Options:
    max_turns: int
    max_tokens: int | None
    temperature: float | None

    @classmethod
    def of(cls, ctx: LlmContext) -> Self:
        return cls(
            int(number(ctx, "max_turns", least=1) or _MAX_TURNS),
            int(number(ctx, "max_tokens", least=1) or 0) or None,
            number(ctx, "temperature", least=0, most=2),
        )


@dataclass(frozen=True)
class Conversation:
    endpoint: Endpoint
    model: str
    options: Options
    tools: Toolbox
    schema: dict[str, Any] | None = None
    system: str | None = None

    def answer(self, prompt: str) -> str:
        """The last reply. It may still not fit the schema."""
        max_turns, config = self.options.max_turns, self._config()
        messages, corrections = [lm15.Message.user(prompt)], 0
        for turn in range(1, max_turns + 1):
            request = lm15.Request(
                self.model,
                tuple(messages),
                system=self.system,
                tools=self.tools.offered,
                config=config,
            )
            reply = self.endpoint.ask(request)
            reply.require_whole()
            messages.append(reply.message)
            if reply.calls:
                if turn < max_turns:
                    messages.append(lm15.Message.tool(self.tools.answers(reply.calls)))
                continue
            if not reply.text.strip():
                return _without_answer(has_worked=len(messages) > 2)
            fault = fault_in(reply.text, self.schema)
            if not fault or corrections == _CORRECTIONS or turn == max_turns:
                return reply.text
            corrections += 1
            self.endpoint.caller.log.warn("The answer does not fit its `output`. Asking again.")
            messages.append(lm15.Message.user(f"{fault} Answer again, with only the JSON."))
        message = f"The model had not finished within `max_turns`, which is {max_turns}."
        raise AgentError("max_turns", message)

    def _config(self) -> lm15.Config:
        has_tools = bool(self.tools.offered)
        # A server that holds every reply to the schema leaves the model no way to call a tool.
        is_enforced = self.schema and not has_tools
        form: dict[str, Any] = {"type": "json_schema", "schema": self.schema}
        config = lm15.Config(
            max_tokens=self.options.max_tokens,
            temperature=self.options.temperature,
            response_format=form if is_enforced else None,
        )
        return self.endpoint.dialect.configured(config, has_tools=has_tools)


def number(ctx: LlmContext, name: str, *, least: float, most: float = math.inf) -> float | None:
    """The phase's input of that name, or else the setting."""
    given = ctx.phase_inputs.get(name, ctx.settings.get(name))
    if given is None or given == "":
        return None
    with suppress(ValueError, TypeError, OverflowError):
        if least <= (value := float(given)) <= most and math.isfinite(value):
            return value
    bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
    raise AgentError("bad_setting", f"`{name}` must be a number {bounds}, not {quote(given)}.")


def fault_in(answer: str, schema: dict[str, Any] | None) -> str | None:
    if schema is None:
        return None
    if (data := object_in(answer)) is None:
        return "The answer holds no JSON object."
    with suppress(CliqError):  # no answer could mend the schema
        return misfit(data, schema)
    return None


def _without_answer(*, has_worked: bool) -> str:
    if has_worked:
        return "The model finished without a last message."
    raise AgentError("empty_reply", "The model gave an empty answer.")
