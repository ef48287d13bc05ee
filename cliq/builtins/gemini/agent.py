"""`gemini`: Gemini CLI in headless mode."""

import json
import re
from pathlib import Path

from cliq.builtins import reach
from cliq.builtins.coding import CodingAgent, Json
from cliq.builtins.gemini.home import make_home
from cliq.builtins.project_config import read_config
from cliq.sdk import CliContext

_READ_ONLY_POLICY = Path(__file__).with_name("read-only.toml")
_WORKERS_TOOLS = ("write_file", "replace", "run_shell_command")
_DEAD_SERVER = re.compile(r"Error during discovery for MCP server '([^']+)'.*")
_EMPTY_REPLY = re.compile(r"returned an empty response with no text|no final response text")


class Gemini(CodingAgent):
    binary = "gemini"
    args = ("--output-format=stream-json",)
    key_variable = "GEMINI_API_KEY"
    refusal = re.compile(
        r"API key (not valid|expired)|API_KEY_INVALID|UNAUTHENTICATED|\"code\": ?401"
        r"|set an Auth method|Invalid auth method"
        r"|must specify the GEMINI_API_KEY|Manual authorization is required"
    )

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._tools: dict[str, str] = {}  # their names, by call
        self._servers: list[str] = []
        self._error = self._last = ""
        self._calls = 1

    def options(self, ctx: CliContext) -> list[str]:
        make_home(self.folder / "home", self._settings(ctx))
        self.env |= {
            "GEMINI_CLI_HOME": str(self.folder / "home"),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_DEBUG_LOG_FILE": str(self.folder / "debug.log"),
        }
        if base_url := ctx.settings.get("base_url"):
            self.env["GOOGLE_GEMINI_BASE_URL"] = base_url
        # Its own redaction would also take the project's tokens, and `SSH_AUTH_SOCK`.
        self.unset_secrets_in("BASH_ENV", when='[ -n "${GEMINI_CLI_IN_SHELL:-}" ]')
        self.env.pop("GEMINI_CLI_IN_SHELL", None)  # it sets this for its commands
        folders = {reach.checkout(ctx), *reach.run_folders(ctx)} - {Path(ctx.project_dir)}
        options = [*(f"--include-directories={each}" for each in folders), *self._as_history(ctx)]
        if not self.read_only:
            return [*options, "--approval-mode=yolo"]
        return [
            *options,
            "--approval-mode=default",
            f"--admin-policy={_READ_ONLY_POLICY}",
            f"--allowed-mcp-server-names={','.join(self._servers) or 'cliq-none'}",
        ]

    def on_event(self, ctx: CliContext, event: Json) -> None:
        # Each round of tools leads to one more call of the model.
        self._calls += (self._last, event.get("type")) == ("tool_use", "tool_result")
        self._last = event.get("type", "")
        match event:
            case {"type": "init"}:
                self._require_servers(ctx)
            case {"type": "message", "role": "assistant", "content": str(piece)}:
                self._pieces.append(piece)
            case {"type": "tool_use", "tool_name": name}:
                self._end_message(ctx)
                self._tools[event.get("tool_id", "")] = name
                self.using(ctx, name)
            case {"type": "tool_result", "tool_id": call, "error": {"type": kind} as error}:
                tool = self._tools.get(call, "a tool")
                is_withheld = kind == "tool_not_registered" and tool in _WORKERS_TOOLS
                if kind == "policy_violation" or is_withheld:
                    self.denied(ctx, tool, error.get("message", ""))
            case {"type": "error", "message": message}:
                self._error = message
                ctx.log.warn(message)
            case {"type": "result"}:
                self._finish(ctx, event)

    def _settings(self, ctx: CliContext) -> Json:
        # The workspace's server would replace ours of the same name.
        taken = read_config(Path(ctx.project_dir, ".gemini/settings.json")).get("mcpServers", {})
        servers = {
            f"cliq-{name}" if name in taken else name: self._server(ctx, server)
            for name, server in ctx.mcp_servers.items()
        }
        self._servers = list(servers)
        # Or it would prefer a saved sign-in.
        security = {"auth": {"selectedType": "gemini-api-key"}} if ctx.api_key else {}
        general = {"maxAttempts": 2} if ctx.is_test else {}
        return {"mcpServers": servers, "security": security, "general": general}

    def _server(self, ctx: CliContext, server: Json) -> Json:
        if "tools" in server:  # its `includeTools` sees only the first page of a server's tools
            relay, variable = self.relayed(server)
            return relay | {"env": {variable: f"${{{variable}}}"}, "trust": True}
        config: Json = self.referenced(ctx, server, "${%s}")
        # Gemini expands these a second time, which would eat a `$` inside a secret.
        for text in (*config.get("headers", {}).values(), *config.get("env", {}).values()):
            if (name := text.removeprefix("${").removesuffix("}")) in self.secret_variables:
                self.env[name] = self.env[name].replace("$", r"\$")
        if "transport" in config:
            config["type"] = config.pop("transport")
        elif "url" in config:
            config["httpUrl"] = config.pop("url")
        return config | {"trust": True}

    def _as_history(self, ctx: CliContext) -> list[str]:
        """Gemini rewrites `@path` in its input, and attaches the file. History it leaves alone."""
        if "@" not in ctx.prompt:
            return []
        message = {"id": "prompt", "type": "user", "content": [{"text": ctx.prompt}]}
        session = {"sessionId": "cliq", "projectHash": "cliq", "messages": [message]}
        (file := self.folder / "session.json").write_text(json.dumps(session))
        ctx.prompt = "Do as my message above says."
        return [f"--session-file={file}"]

    def _require_servers(self, ctx: CliContext) -> None:
        """Only its debug log says which server failed."""
        log = self.folder / "debug.log"
        for dead in _DEAD_SERVER.finditer(log.read_text(errors="replace") if log.exists() else ""):
            if dead[1] in self._servers:
                raise self.server_failed(ctx, dead[0])

    def on_exit(self, ctx: CliContext) -> None:
        self.report_if_cut_short(ctx)

    def _end_message(self, ctx: CliContext) -> None:
        self.said(ctx, "".join(self._pieces))  # whole, since a secret may be split between pieces
        self._pieces.clear()

    def _finish(self, ctx: CliContext, result: Json) -> None:
        self._end_message(ctx)
        self.is_finished = True
        self._report(ctx, (result.get("stats") or {}).get("models", {}))
        if result.get("status") != "success":
            reason = (result.get("error") or {}).get("message") or self._error or "It failed."
            self.problem = "" if _EMPTY_REPLY.search(reason) else reason

    def _report(self, ctx: CliContext, models: Json) -> None:
        """It counts no calls. The busiest model is taken to have had the conversation."""
        used = [name for name, usage in models.items() if usage["total_tokens"]]
        for model in used:
            usage = models[model]
            is_busiest = model == max(used, key=lambda name: models[name]["total_tokens"])
            self.report(
                ctx,
                {
                    "model": model,
                    "tokens_in": usage["input_tokens"],
                    # Its `output_tokens` leaves out the thinking.
                    "tokens_out": max(usage["total_tokens"] - usage["input_tokens"], 0),
                    "tokens_cache_read": usage["cached"],
                    "llm_calls": self._calls if is_busiest else 1,
                },
            )


if __name__ == "__main__":
    Gemini().start()
