"""`cursor`: Cursor's `agent` in print mode."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from cliq.builtins.coding import CodingAgent, Json
from cliq.builtins.project_config import servers_added
from cliq.sdk import CliContext

_DENIALS = {"rejected", "permissionDenied", "writePermissionDenied"}


class Cursor(CodingAgent):
    binary = "agent"
    args = ("--print", "--output-format=stream-json", "--trust")
    key_variable = "CURSOR_API_KEY"
    refusal = re.compile(r"API key is invalid|Authentication required|Not logged in", re.IGNORECASE)

    def options(self, ctx: CliContext) -> list[str]:
        wanted = {
            "--mode=ask": self.read_only,
            "--force": not self.read_only or ctx.mcp_servers,  # or their tools are rejected
            "--approve-mcps": ctx.mcp_servers,
        }
        return [option for option, applies in wanted.items() if applies]

    def configured(self, ctx: CliContext) -> AbstractContextManager[None]:
        servers = self.referenced(ctx, ctx.mcp_servers, "${env:%s}")
        for each in servers.values():
            each.pop("transport", None)  # it finds that out by itself
        return servers_added(Path(ctx.project_dir, ".cursor", "mcp.json"), servers)

    def on_event(self, ctx: CliContext, event: Json) -> None:
        match event:
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                self.said(ctx, "".join(block.get("text", "") for block in blocks))
            case {"type": "tool_call", "subtype": "started", "tool_call": dict(call)}:
                self.using(ctx, next(iter(call), "a tool"))
            case {"type": "tool_call", "subtype": "completed", "tool_call": dict(call)}:
                for tool, details in call.items():
                    if isinstance(details, dict) and _DENIALS & set(details.get("result") or ()):
                        self.denied(ctx, tool)
            case {"type": "result"}:
                self._report(ctx, event.get("usage") or {})
                # Its `result` is all the messages run together, so the last one is preferred.
                self.is_finished, self.answer = True, self.answer or event.get("result") or ""
                if event.get("is_error"):
                    self.problem = event.get("result") or "It failed."

    def on_exit(self, ctx: CliContext) -> None:
        self.report_if_cut_short(ctx)

    def _report(self, ctx: CliContext, usage: Json) -> None:
        read, written = usage.get("cacheReadTokens", 0), usage.get("cacheWriteTokens", 0)
        self.report(
            ctx,
            {
                "model": ctx.model,
                "tokens_in": usage.get("inputTokens", 0) + read + written,
                "tokens_out": usage.get("outputTokens", 0),
                "tokens_cache_read": read,
                "tokens_cache_write": written,
                "llm_calls": 1,
            },
        )


if __name__ == "__main__":
    Cursor().start()
