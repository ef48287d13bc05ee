"""An agent that is one conversation with one maker's model."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import ClassVar

from cliq.builtins.model_api.callers import Caller
from cliq.builtins.model_api.conversation import Conversation, Options, number
from cliq.builtins.model_api.dialects import Dialect
from cliq.builtins.model_api.endpoint import Endpoint
from cliq.builtins.model_api.tools import Tool, Toolbox
from cliq.sdk import AgentError, LlmAgent, LlmContext

_MCP_SECONDS = 60


class ModelAgent(LlmAgent):
    address: ClassVar[str]  # the maker's own
    dialect: ClassVar[type[Dialect]]
    gateway_dialect: ClassVar[type[Dialect] | None] = None  # if `base_url` calls for another

    def endpoint(self, caller: Caller, base_url: str, key: str | None) -> Endpoint:
        if base_url.strip():
            return Endpoint(caller, self.gateway_dialect or self.dialect, base_url, key)
        return Endpoint(caller, self.dialect, self.address, key)

    def on_invoke(self, ctx: LlmContext) -> str:
        prompt, endpoint, model = prompt_of(ctx), self._own_endpoint(ctx), model_of(ctx)
        options = Options.of(ctx)
        with _tools(ctx) as tools:
            toolbox = Toolbox(endpoint.caller, tools)
            return Conversation(endpoint, model, options, toolbox, ctx.output_schema).answer(prompt)

    def on_test(self, ctx: LlmContext) -> str:
        return self._own_endpoint(ctx).try_out(model_of(ctx))

    def _own_endpoint(self, ctx: LlmContext) -> Endpoint:
        return self.endpoint(Caller(ctx), ctx.settings.get("base_url", ""), ctx.api_key)


def prompt_of(ctx: LlmContext) -> str:
    if not ctx.prompt:
        raise AgentError("empty_prompt", "Give the phase a role, or the run a requirement.")
    return ctx.prompt


def model_of(ctx: LlmContext) -> str:
    if model := str(ctx.model or "").strip():
        return model
    raise AgentError("bad_setting", "The setting or input `model` is empty.")


def mcp_seconds(ctx: LlmContext) -> float:
    return number(ctx, "mcp_timeout", least=0.1) or _MCP_SECONDS


@contextmanager
def _tools(ctx: LlmContext) -> Iterator[list[Tool]]:
    """Their libraries are slow to import, so only a phase that has tools pays for them."""
    tools: list[Tool] = []
    is_gate = ctx.phase_type == "gate"
    with ExitStack() as stack:
        if str(ctx.phase_inputs.get("needs_filesystem")).lower() == "true":
            from cliq.builtins.model_api.files import file_tools

            tools += file_tools(ctx.workspace, ctx.cliq_home, read_only=is_gate)
        if ctx.mcp_servers:
            from cliq.builtins.model_api.servers import server_tools

            seconds = mcp_seconds(ctx)
            tools += stack.enter_context(server_tools(ctx, seconds=seconds, read_only=is_gate))
        yield tools
