"""`claude-code`: Claude Code in print mode."""

import json
import re
from collections import defaultdict

from cliq.builtins import reach
from cliq.builtins.coding import MCP_START_SECONDS, CodingAgent, Json
from cliq.core.settings.servers import transport_of
from cliq.sdk import CliContext
from cliq.sdk.contexts import BudgetLeft

# Those that would ask first. Not `bypassPermissions`, which refuses to run as root.
_WORKERS_TOOLS = (
    *("Bash", "Read", "Edit", "Write", "NotebookEdit", "Monitor"),
    *("WebFetch", "WebSearch", "Skill", "Workflow"),
)
_TOTALS = (
    *("inputTokens", "outputTokens", "costUSD"),
    *("cacheReadInputTokens", "cacheCreationInputTokens"),
)
_OTHER_SIGN_INS = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


class ClaudeCode(CodingAgent):
    binary = "claude"
    args = ("--print", "--output-format=stream-json", "--verbose")
    key_variable = "ANTHROPIC_API_KEY"
    refusal = re.compile(r"run /login|Invalid API key|Failed to authenticate|API Error: 401")
    tunables = ("max_turns",)

    def __init__(self) -> None:
        super().__init__()
        self._replies: dict[str, set[str]] = defaultdict(set)  # their ids, by model
        self._withheld: set[str] = set()
        self._usage: Json = {}  # so far: a background task leads to a further result
        self._session = ""
        self._reported: Json = {}
        self._streamed: dict[str, Json] = {}  # the usage of each reply that is not reported yet

    def options(self, ctx: CliContext) -> list[str]:
        self._sign_in(ctx)
        self.env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"  # or `@path` in the prompt is read
        self.env.setdefault("MCP_TIMEOUT", str(MCP_START_SECONDS * 1000))
        options = [f"--add-dir={folder}" for folder in reach.run_folders(ctx)]
        allowed = [f"mcp__{name}" for name in ctx.mcp_servers]
        if self.read_only:
            options += self._only_reading(ctx)
        else:
            options.append("--permission-mode=acceptEdits")
            allowed += _WORKERS_TOOLS
        if allowed:
            options.append(f"--allowedTools={','.join(allowed)}")
        if turns := ctx.phase_inputs.get("max_turns"):
            options.append(f"--max-turns={turns}")
        if servers := {name: self._server(ctx, each) for name, each in ctx.mcp_servers.items()}:
            options.append(f"--mcp-config={json.dumps({'mcpServers': servers})}")
        self.secret_variables += _OTHER_SIGN_INS
        self.unset_secrets_in("CLAUDE_ENV_FILE")
        return options

    def capping(self, left: BudgetLeft) -> list[str]:
        return [f"--max-budget-usd={left['cost_usd']:.10f}"] if left["cost_usd"] else []

    def resuming(self, command: list[str]) -> list[str]:
        return [*command, f"--resume={self._session}"]

    def on_event(self, ctx: CliContext, event: Json) -> None:
        self._session = event.get("session_id") or self._session
        match event:
            case {"subtype": "init", "mcp_servers": list(servers)}:
                self._withheld = set(_WORKERS_TOOLS) - set(event.get("tools", ()))
                self._require_servers(ctx, servers)
            case {"subtype": "api_retry", "error": error, "attempt": int(attempt)}:
                reason = f"{error} ({event.get('error_status') or 'no reply'})"
                if error == "authentication_failed" and attempt > 1:  # it may renew a token once
                    raise self.refused(ctx, reason)
                ctx.log.warn(f"Trying the model again, after: {reason}")
            case {"subtype": "permission_denied", "tool_name": tool}:
                self.denied(ctx, tool, event.get("message", ""))
            case {"type": "assistant", "message": {"content": list(blocks)} as message}:
                self._take_reply(ctx, message, blocks, is_own=not event.get("parent_tool_use_id"))
            case {"type": "user"} if self.has_budget:  # a tool has ended
                self._note_budget(ctx.budget_left())
            case {"type": "result"}:
                self._finish(ctx, event)

    def on_exit(self, ctx: CliContext) -> None:
        """A resumed session's totals include what it had used before."""
        if not self._usage:  # it was stopped before its result
            for reply in self._streamed.values():
                self.report(ctx, reply)
        for model, usage in self._usage.items():
            before = self._reported.get(model, {})
            new = {name: max(usage.get(name, 0) - before.get(name, 0), 0) for name in _TOTALS}
            read, written = new["cacheReadInputTokens"], new["cacheCreationInputTokens"]
            is_guess = usage.get("costBasis") == "unknown"  # at another model's price
            calls = len(self._replies.pop(model.partition("[")[0], ()))
            self.report(
                ctx,
                {
                    "model": model,
                    "tokens_in": new["inputTokens"] + read + written,
                    "tokens_out": new["outputTokens"],
                    "tokens_cache_read": read,
                    "tokens_cache_write": written,
                    "llm_calls": calls or int(usage != before),
                    "cost_usd": None if is_guess or "costUSD" not in usage else new["costUSD"],
                },
            )
        self._reported |= self._usage
        self._usage, self._streamed = {}, {}

    def _take_reply(
        self, ctx: CliContext, message: Json, blocks: list[Json], *, is_own: bool
    ) -> None:
        """A subagent's words are not the answer."""
        reply, usage = message.get("id", ""), message.get("usage") or {}
        self._replies[message.get("model", "")].add(reply)
        read = usage.get("cache_read_input_tokens") or 0
        written = usage.get("cache_creation_input_tokens") or 0
        if tokens_in := (usage.get("input_tokens") or 0) + read + written:
            self._streamed[reply] = {
                "model": message.get("model", ""),
                "tokens_in": tokens_in,
                "tokens_out": usage.get("output_tokens") or 0,
                "tokens_cache_read": read,
                "tokens_cache_write": written,
                "llm_calls": 1,
            }
        for block in blocks:
            if block.get("type") == "tool_use":
                self._use(ctx, block["name"])
            elif block.get("type") == "text" and is_own:
                self.said(ctx, block["text"])

    def _note_budget(self, left: BudgetLeft) -> None:
        unreported = sum(each["tokens_in"] + each["tokens_out"] for each in self._streamed.values())
        is_used_up = left["tokens"] is not None and left["tokens"] <= unreported
        self.is_at_budget |= is_used_up or left["cost_usd"] == 0

    def _require_servers(self, ctx: CliContext, servers: list[Json]) -> None:
        states = {server["name"]: server["status"] for server in servers}
        for name in ctx.mcp_servers:
            if (state := states.get(name, "blocked")) != "connected":
                raise self.server_failed(ctx, f"The status of `{name}` is `{state}`.")

    def _use(self, ctx: CliContext, tool: str) -> None:
        self.using(ctx, tool)
        if tool in self._withheld:  # which Claude does not count as a denial
            self.denied(ctx, tool, "It is switched off.")

    def _sign_in(self, ctx: CliContext) -> None:
        if ctx.api_key:
            for name in _OTHER_SIGN_INS:
                self.env.pop(name, None)
        if base_url := ctx.settings.get("base_url"):
            self.env["ANTHROPIC_BASE_URL"] = base_url
            # Or the `env` of a settings file would choose another address or key.
            self.env["CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"] = "1"
        if ctx.is_test:
            self.env["CLAUDE_CODE_MAX_RETRIES"] = "1"

    def _only_reading(self, ctx: CliContext) -> list[str]:
        """The user's own rules and servers cannot allow a tool that is not there."""
        hidden = [f"Read(/{path}{end})" for path in reach.daemon_files(ctx) for end in ("", "/**")]
        permissions = {"blockReadsOutsideWorkingDirectories": True, "deny": hidden}
        settings = self.folder / "settings.json"
        settings.write_text(json.dumps({"permissions": permissions}))
        return [
            "--permission-mode=dontAsk",
            "--tools=Read,Glob,Grep",
            "--strict-mcp-config",
            f"--add-dir={reach.checkout(ctx)}",
            f"--settings={settings}",
        ]

    def _server(self, ctx: CliContext, server: Json) -> Json:
        if "tools" in server:  # a rule can only deny tools by name, and the user's can allow any
            relay, variable = self.relayed(server)
            return {"type": "stdio", **relay, "env": {variable: f"${{{variable}}}"}}
        config: Json = self.referenced(ctx, server, "${%s}")
        # Claude expands a header a second time, which would change a `${…}` inside a secret.
        self.env["CLIQ_DOLLAR"] = "$"
        for text in config.get("headers", {}).values():
            if (name := text.removeprefix("${").removesuffix("}")) in self.secret_variables:
                self.env[name] = self.env[name].replace("${", "${CLIQ_DOLLAR}{")
        return {"type": config.pop("transport", transport_of(server)), **config}

    def _finish(self, ctx: CliContext, result: Json) -> None:
        self.is_finished, self.answer = True, result.get("result") or self.answer
        self._usage = result.get("modelUsage") or {}
        # An interruption can come too late, after its last word.
        self.is_at_budget &= result.get("subtype") != "success"
        self.is_at_budget |= result.get("subtype") == "error_max_budget_usd"
        for denial in result.get("permission_denials") or ():
            self.denied(ctx, denial["tool_name"])
        if result.get("is_error") or result.get("subtype") != "success":
            self.problem = result.get("result") or f"It stopped with `{result.get('subtype')}`."


if __name__ == "__main__":
    ClaudeCode().start()
