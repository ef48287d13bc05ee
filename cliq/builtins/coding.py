"""What the agents that wrap a coding CLI have in common."""

import json
import os
import re
import shlex
import signal
import ssl
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.wording import listing, one_line, quote
from cliq.sdk import AgentError, CliAgent, CliContext
from cliq.sdk.contexts import BudgetLeft

Json = dict[str, Any]

MCP_START_SECONDS = 60  # `npx` may have to download the server first

_LAST_COMPLAINTS = 5
_GO_ON = "You were paused. Go on with the task from where you were."
_TEST_PROMPT = "This is a connection test. Use no tool, and answer with the one word OK."


class CodingAgent(CliAgent):
    """Pipes the prompt to the CLI, and follows the JSON events that it prints, one to a line."""

    key_variable: str
    refusal: re.Pattern[str]  # how the CLI says that its credentials are wrong or missing
    tunables: tuple[str, ...] = ()

    read_only: bool
    folder: Path  # for files that the CLI needs, outside the workspace

    def __init__(self) -> None:
        super().__init__()
        self.env = dict(os.environ)
        # Node reads neither the system's store of authorities nor SSL_CERT_FILE.
        if authorities := ssl.get_default_verify_paths().cafile:
            self.env.setdefault("NODE_EXTRA_CA_CERTS", authorities)
        self.secret_variables: list[str] = []  # to keep from the model's shell
        self.complaints: list[str] = []  # the lines of its standard error
        self.answer = self.problem = ""
        self.is_finished = self.has_used_tools = False
        self.has_budget = False
        self.is_at_budget = False  # `on_event` sets it to have the CLI interrupted, and resumed
        self._denied: set[str] = set()

    def options(self, ctx: CliContext) -> list[str]:
        raise NotImplementedError

    def configured(self, ctx: CliContext) -> AbstractContextManager[None]:
        """Whatever has to be in place while the CLI runs."""
        return nullcontext()

    def on_event(self, ctx: CliContext, event: Json) -> None:
        """Note what it tells. An `AgentError` stops the CLI at once."""
        raise NotImplementedError

    def on_exit(self, ctx: CliContext) -> None:
        """Note what the CLI told in other ways than its events."""

    def capping(self, left: BudgetLeft) -> list[str]:
        """The options that hold the CLI to what is left of the run's budget."""
        return []

    def resuming(self, command: list[str]) -> list[str]:
        """The command that goes on with its session. Needed if it sets `is_at_budget`."""
        raise NotImplementedError

    def report(self, ctx: CliContext, usage: Json) -> None:
        """Never held at the budget, which would not keep the CLI from calling its model."""
        ctx.report_usage({**usage, "wait": False})

    def report_if_cut_short(self, ctx: CliContext) -> None:
        """For a CLI that tells its usage only in its result. A call without tokens is not free."""
        if not self.is_finished and (self.answer or self.has_used_tools):
            self.report(ctx, {"model": ctx.model, "llm_calls": 1})

    def on_invoke(self, ctx: CliContext) -> str:
        for name in ("temperature", "max_turns"):
            if name in ctx.phase_inputs and name not in self.tunables:
                ctx.log.warn(f"`{ctx.binary}` has no option for `{name}`, so it is ignored.")
        if not ctx.prompt:
            raise AgentError("empty_prompt", "Give the phase a role, or the run a requirement.")
        read_only = ctx.phase_type == "gate" or ctx.phase_inputs.get("needs_filesystem") is False
        self._converse(ctx, read_only=read_only)
        return self.answer

    def on_test(self, ctx: CliContext) -> str:
        ctx.prompt = _TEST_PROMPT
        self._converse(ctx, read_only=True)
        means = "the setting `api_key`" if ctx.api_key else "its own sign-in on this machine"
        return f"`{ctx.binary}` got an answer from {ctx.model or 'its model'}, with {means}."

    def said(self, ctx: CliContext, text: str) -> None:
        """The answer is the last message that is not empty."""
        if text.strip():
            self.answer = text
            ctx.log.info(text)

    def using(self, ctx: CliContext, tool: str) -> None:
        self.has_used_tools = True
        ctx.log.debug(f"Using {tool}")

    def denied(self, ctx: CliContext, tool: str, reason: str = "") -> None:
        if reason or tool not in self._denied:
            ctx.log.warn(f"{quote(tool)} was denied. {one_line(reason)}".strip())
        self._denied.add(tool)

    def refused(self, ctx: CliContext, reason: str) -> AgentError:
        if ctx.api_key:
            advice = "had its key refused. Check the setting `api_key`."
        else:
            advice = "is not signed in. Sign it in on this machine, or give the setting `api_key`."
        return AgentError(CREDENTIALS_REFUSED, f"`{ctx.binary}` {advice} It said: {reason}")

    def server_failed(self, ctx: CliContext, reason: str) -> AgentError:
        message = f"`{ctx.binary}` could not start an MCP server. Mend it or disable it. {reason}"
        return AgentError("mcp_failed", message)

    def is_secret(self, ctx: CliContext, text: str) -> bool:
        return any(secret and secret in text for secret in ctx.credentials.values())

    def variable(self, text: str) -> str:
        """Put a text in the CLI's environment, and give its name."""
        name = f"CLIQ_MCP_SECRET_{len(self.secret_variables)}"
        self.env[name] = text
        self.secret_variables.append(name)
        return name

    def referenced(self, ctx: CliContext, value: Any, form: str) -> Any:
        """A server's configuration, with variables in place of the texts that hold a secret."""
        if isinstance(value, dict):
            return {key: self.referenced(ctx, item, form) for key, item in value.items()}
        if isinstance(value, list):
            return [self.referenced(ctx, item, form) for item in value]
        hidden = isinstance(value, str) and self.is_secret(ctx, value)
        return form % self.variable(value) if hidden else value

    def relayed(self, server: Json) -> tuple[Json, str]:
        """A stdio server that offers this one's allowed tools, and the variable that it reads."""
        variable = self.variable(json.dumps(server).replace("$", r"\u0024"))  # a CLI may expand it
        # With `-P`, no file in the workspace can take the place of a module.
        args = ["-P", "-m", "cliq.builtins.mcp_client.relay", variable, str(MCP_START_SECONDS)]
        return {"command": sys.executable, "args": args}, variable

    def unset_secrets_in(self, hook: str, *, when: str = "true") -> None:
        """`hook` is the variable that names a script to run before each of the model's commands."""
        own = [f". {shlex.quote(self.env[hook])}"] if self.env.get(hook) else []
        unset = f"if {when}; then unset {' '.join(self.secret_variables)}; fi"
        (script := self.folder / "env.sh").write_text("\n".join([*own, unset]))
        self.env[hook] = str(script)

    def _converse(self, ctx: CliContext, *, read_only: bool) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that it tidies up
        self.read_only = read_only
        # A CLI may take a server that is allowed no tools for a broken one.
        ctx.mcp_servers = {
            n: each for n, each in ctx.mcp_servers.items() if each.get("tools") != []
        }
        self.secret_variables.append(self.key_variable)
        if ctx.api_key:
            self.env[self.key_variable] = ctx.api_key
        model = [f"--model={ctx.model}"] if ctx.model else []
        with TemporaryDirectory(prefix="cliq-", ignore_cleanup_errors=True) as folder:
            self.folder = Path(folder)
            command = [ctx.binary, *ctx.args, *model, *self.options(ctx)]
            with self.configured(ctx):
                code = self._run_within_budget(ctx, command)
        self._require_success(ctx, code)

    def _run_within_budget(self, ctx: CliContext, command: list[str]) -> int:
        session = command
        while True:
            left = ctx.wait_for_budget()
            self.has_budget = any(limit is not None for limit in left.values())
            code = self._run(ctx, [*session, *self.capping(left)])
            if not self.is_at_budget:
                return code
            ctx.log.info(f"`{ctx.binary}` is paused at the run's budget.")
            self.is_at_budget, self.is_finished, self.problem = False, False, ""
            session, ctx.prompt = self.resuming(command), _GO_ON

    def _run(self, ctx: CliContext, command: list[str]) -> int:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=ctx.project_dir, env=self.env
        )
        listener = threading.Thread(target=self._listen, args=(process.stderr,), daemon=True)
        listener.start()
        threading.Thread(target=_feed, args=(process.stdin, ctx.prompt), daemon=True).start()
        try:
            for event in _events(process.stdout or ()):
                was_going = not self.is_at_budget
                self.on_event(ctx, event)
                if was_going and self.is_at_budget and not self.is_finished:
                    process.send_signal(signal.SIGINT)  # at which it saves its session
            code = process.wait()
            listener.join(1)  # a server that outlives the CLI may hold the pipe open
            return code
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):  # the supervisor ends what is left
                process.wait(1)
            self.on_exit(ctx)

    def _listen(self, stderr: IO[bytes]) -> None:
        for line in stderr:
            os.write(sys.stderr.fileno(), line)
            self.complaints.append(line.decode(errors="replace").strip())

    def _require_success(self, ctx: CliContext, code: int) -> None:
        has_worked = self.is_finished and (self.answer or self.has_used_tools)
        if code or self.problem or not has_worked:
            for reason in [self.problem] if self.problem else self.complaints:
                if self.refusal.search(reason):
                    raise self.refused(ctx, one_line(reason))
            how = f"exited with code {code}" if code else "gave no answer"
            why = self.problem or "\n".join(self.complaints[-_LAST_COMPLAINTS:])
            raise AgentError("cli_failed", f"`{ctx.binary}` {how}. {why}".strip())
        # A read-only phase is meant to be kept in its bounds, but not from its MCP servers.
        denied = [tool for tool in self._denied if not self.read_only or tool.startswith("mcp")]
        if denied:
            raise AgentError(
                "tool_denied",
                f"`{ctx.binary}` was denied {listing(sorted(denied), 'and')}, so its work may not "
                "be whole. The log says why. Check the CLI's own permission rules on this machine.",
            )


def _feed(stdin: IO[bytes], prompt: str) -> None:
    with suppress(BrokenPipeError), stdin:
        stdin.write(prompt.encode(errors="replace"))


def _events(lines: IO[bytes] | tuple[()]) -> Iterator[Json]:
    """Anything else that the CLI prints goes to the log."""
    for line in lines:
        try:
            event = json.loads(line)
        except ValueError:
            event = None
        if isinstance(event, dict):
            yield event
        else:
            os.write(sys.stdout.fileno(), line)
