"""`codex`: `codex exec`."""

import json
import re
import shlex
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any

from cliq.builtins import reach
from cliq.builtins.codex.sessions import counts_of, usage_by_model
from cliq.builtins.coding import MCP_START_SECONDS, CodingAgent, Json
from cliq.core.settings.servers import is_sse
from cliq.core.wording import one_line
from cliq.sdk import AgentError, CliContext

# Codex has no event for either of these.
_DENIAL = re.compile(r"tools::router: error=(?:(\w+) failed: .*?Rejected|(patch) rejected)")
_DEAD_SERVER = re.compile(r"required MCP servers failed to initialize: (.*)")
_NETWORK = re.compile(r"(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)")
_TOOLS = ("command_execution", "file_change", "mcp_tool_call")
_OWN_GUARD = "Use a safer approach"  # to every `rm -f`; the model then finds another way


class Codex(CodingAgent):
    binary = "codex"
    args = ("exec", "--json", "--skip-git-repo-check")
    key_variable = "CODEX_API_KEY"
    refusal = re.compile(r"401 Unauthorized|token could not be refreshed")

    def __init__(self) -> None:
        super().__init__()
        self._home = Path(self.env.get("CODEX_HOME") or Path.home() / ".codex").absolute()
        self._session, self._began = "", time.time() - 2  # a file's clock may be coarse
        self._last_turn = Counter[str]()
        self._reported: dict[str, Counter[str]] = {}  # by model

    def options(self, ctx: CliContext) -> list[str]:
        options, config = self._only_reading(ctx) if self.read_only else self._working(ctx)
        servers = self._servers(ctx)
        self._require_sandbox(ctx, config)
        config |= {"approval_policy": "never", **self._provider(ctx), **servers}
        # Emptied, since `exclude` would replace the user's own list.
        config["shell_environment_policy.set"] = dict.fromkeys(self.secret_variables, "")
        return [*options, *_overrides(config), "-"]

    def resuming(self, command: list[str]) -> list[str]:
        return [*command[:-1], "resume", self._session, "-"]

    def on_event(self, ctx: CliContext, event: Json) -> None:
        match event:
            case {"type": "thread.started", "thread_id": session}:
                self._session = session
            case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                self.said(ctx, text)
            case {"type": "item.started", "item": {"type": kind}}:
                self.using(ctx, kind)
            case {"type": "item.completed", "item": {"type": kind}} if kind in _TOOLS:
                self._after_tool(ctx)
            case {"type": "turn.completed", "usage": dict(usage)}:
                self.is_finished, self._last_turn = True, Counter(counts_of(usage))
                self.is_at_budget = False  # the interruption came too late
            case {"type": "turn.failed", "error": {"message": message}}:
                self.problem = message
            case {"type": "error", "message": message}:  # it may yet reconnect
                if self.refusal.search(message):
                    raise self.refused(ctx, message)
                if ctx.is_test and "waiting for network" in message:  # it would, without end
                    reason = "cannot reach its model. Check the network and the setting `base_url`."
                    raise AgentError("cli_failed", f"`{ctx.binary}` {reason}")
                ctx.log.warn(message)

    def on_exit(self, ctx: CliContext) -> None:
        self._report_new(ctx)
        for line in self.complaints:
            if dead := _DEAD_SERVER.search(line):
                raise self.server_failed(ctx, dead[1])
            if (denial := _DENIAL.search(line)) and _OWN_GUARD not in line:
                self.denied(ctx, denial[1] or denial[2])

    def _after_tool(self, ctx: CliContext) -> None:
        self.has_used_tools = True
        if self.has_budget:
            self._report_new(ctx)
            self.is_at_budget |= 0 in ctx.budget_left().values()

    def _report_new(self, ctx: CliContext) -> None:
        recorded = usage_by_model(self._home, self._session, self._began)
        for model, counts in (recorded or {ctx.model or "": self._last_turn}).items():
            if new := counts - self._reported.get(model, Counter()):
                self.report(ctx, {"model": model, **new})
                self._reported[model] = counts

    def _working(self, ctx: CliContext) -> tuple[list[str], Json]:
        folders = (*reach.git_folders(ctx), *reach.run_folders(ctx))
        options = ["--sandbox=workspace-write", *(f"--add-dir={each}" for each in folders)]
        return options, {"sandbox_workspace_write.network_access": True}

    def _only_reading(self, ctx: CliContext) -> tuple[list[str], Json]:
        """Like `--sandbox=read-only`, but with files hidden. A rule would let a command out."""
        hidden = [*reach.daemon_files(ctx), *self._home.glob("auth.json")]
        access = {":root": "read"} | dict.fromkeys(map(str, hidden), "deny")
        config = {"default_permissions": "cliq", "permissions.cliq.filesystem": access}
        return ["--ignore-rules"], config | {"features.apps": False}

    def _require_sandbox(self, ctx: CliContext, config: Json) -> None:
        """Without one each command fails, and the model ends its turn as if all were well."""
        mode = {} if self.read_only else {"sandbox_mode": "workspace-write"}
        done = self._ask(ctx, "sandbox", *_overrides(config | mode), "--", "true")
        if done.returncode:
            raise AgentError(
                "sandbox_failed",
                "Codex's sandbox cannot start on this machine. On Linux it needs user namespaces, "
                f"which a container may forbid. It said: {one_line(done.stderr)}",
            )

    def _provider(self, ctx: CliContext) -> Json:
        if not (base_url := ctx.settings.get("base_url")):
            return {}
        key = {"env_key": self.key_variable} if ctx.api_key else {}
        provider = {"name": "Cliq", "base_url": base_url, **key}
        return {"model_provider": "cliq", "model_providers.cliq": provider}

    def _servers(self, ctx: CliContext) -> Json:
        """Codex would mix ours with the user's of the same name, so ours then takes another."""
        own = self._users_servers(ctx) if self.read_only or ctx.mcp_servers else {}
        tables = {
            name: {"enabled": False, **address}
            for name, address in own.items()
            if self.read_only or name in ctx.mcp_servers
        }
        for name, server in ctx.mcp_servers.items():
            table = self._reaching(ctx, name, server)
            if "tools" in server:
                table["enabled_tools"] = server["tools"]
            tables[f"cliq_{name}" if name in own else name] = table | {
                "required": True,
                "startup_timeout_sec": MCP_START_SECONDS,
                "default_tools_approval_mode": "approve",  # nobody is there to ask
            }
        return {f"mcp_servers.{name}": table for name, table in tables.items()}

    def _users_servers(self, ctx: CliContext) -> dict[str, Json]:
        """Each with a blank address of its kind, without which it cannot be switched off."""
        try:
            servers = json.loads(self._ask(ctx, "mcp", "list", "--json").stdout)
        except ValueError:  # the run itself will say what is wrong with the configuration
            return {}
        kinds = {server["name"]: server["transport"]["type"] for server in servers}
        return {name: {"command" if kind == "stdio" else "url": ""} for name, kind in kinds.items()}

    def _ask(self, ctx: CliContext, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [ctx.binary, *arguments]
        return subprocess.run(
            command, input="", capture_output=True, cwd=ctx.project_dir, errors="replace"
        )

    def _reaching(self, ctx: CliContext, name: str, server: Json) -> Json:
        if is_sse(server):  # which Codex does not speak
            relay, variable = self.relayed(server)
            return relay | {"env_vars": [variable, *filter(_NETWORK.fullmatch, self.env)]}
        return self._http(ctx, name, server) if "url" in server else self._stdio(ctx, server)

    def _http(self, ctx: CliContext, name: str, server: Json) -> Json:
        if self.is_secret(ctx, server["url"]):
            raise AgentError(
                "mcp_unsupported",
                f"The URL of the MCP server `{name}` holds a secret, which Codex could only be "
                "given on its command line. Send the secret in a header.",
            )
        headers = {key: self.variable(text) for key, text in server.get("headers", {}).items()}
        return {"url": server["url"], "env_http_headers": headers}

    def _stdio(self, ctx: CliContext, server: Json) -> Json:
        """Codex passes variables on but neither renames nor expands them, so a shell does."""
        words, env = [server["command"], *server.get("args", [])], server.get("env", {})
        if not any(self.is_secret(ctx, text) for text in (*words, *env.values())):
            return {"command": words[0], "args": words[1:], "env": env}
        passed = []

        def word(text: str) -> str:
            if not self.is_secret(ctx, text):
                return shlex.quote(text)
            passed.append(self.variable(text))
            return f'"${passed[-1]}"'

        exports = [f"export {shlex.quote(key)}={word(text)}" for key, text in env.items()]
        script = "; ".join([*exports, f"exec {' '.join(map(word, words))}"])
        return {"command": "/bin/sh", "args": ["-c", script], "env_vars": passed}


def _overrides(config: Json) -> list[str]:
    return [word for key, value in config.items() for word in ("-c", f"{key}={_toml(value)}")]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(item)}' for key, item in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)  # the other values are written alike


if __name__ == "__main__":
    Codex().start()
