"""One invocation, from finding the agent to its outcome."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Any

from cliq.core.errors import CliqError
from cliq.core.redaction import Redactor
from cliq.core.settings.resolution import Resolution
from cliq.core.wording import quote, with_hint
from cliq.engine.invocation import building, launching, loopback, oauth, prompts
from cliq.engine.invocation.commands import Shell, scripts_of
from cliq.engine.invocation.conversation import Conversation
from cliq.engine.invocation.data_file import DataFile
from cliq.engine.invocation.handoffs import Caller, Handoffs
from cliq.engine.invocation.loopback import Message
from cliq.engine.invocation.outcomes import (
    ERROR_TAIL,
    CommandResult,
    Failure,
    Outcome,
    Output,
    PhaseError,
    Result,
    ReviewRequest,
    Tested,
    Usage,
    Verdict,
)
from cliq.engine.invocation.payload import definition_of, payload_of
from cliq.engine.invocation.processes import (
    TOKEN_VARIABLES,
    Process,
    Program,
    started,
)
from cliq.engine.invocation.requests import Condition, Host, Invocation
from cliq.engine.invocation.steps import Steps
from cliq.engine.invocation.transcript import Transcript
from cliq.machine.agents_path import LocalAgent

_EXIT_GRACE_SECONDS = 2


async def invoke(invocation: Invocation, host: Host) -> Outcome:
    """Run a gate's commands, if it is one, and then the phase's agent.

    Whatever the agent or the team does wrong comes back as a `Failure`. To time it out or stop it,
    cancel the task: the cancellation goes on once every process of the phase has ended.
    """
    return await _invoke(invocation, host, Steps(host, invocation.attempt))


async def _receive(invocation: Invocation, host: Host, steps: Steps) -> Result:
    return (await _invoke(invocation, host, steps)).result


async def _invoke(invocation: Invocation, host: Host, steps: Steps) -> Outcome:
    attempt, result = _Attempt(invocation, host, steps), None
    try:
        result = await _or_failure(attempt.run())
    finally:
        attempt.steps.close(result)
        if attempt.usage:
            attempt.add_usage(Usage())  # for the time since its last call
    return Outcome(result, attempt.usage, attempt.checks)


async def evaluate(condition: Condition, invocation: Invocation, host: Host) -> Result:
    """Test a phase's `if`. It can be stopped as `invoke` can."""

    async def test() -> Result:
        redactor = _redactor(invocation, _tokens())
        return Tested(await Shell(invocation, redactor, host.log).holds(condition))

    return await _or_failure(test())


async def _or_failure(work: Awaitable[Result]) -> Result:
    try:
        return await work
    except PhaseError as error:
        return error.failure
    except CliqError as error:
        return Failure("cannot_start", with_hint(error.message, error.hint))


class _Attempt:
    def __init__(self, invocation: Invocation, host: Host, steps: Steps) -> None:
        self.invocation, self.host = invocation, host
        self._began = time.monotonic()
        self.usage = Usage()
        self.checks: list[CommandResult] = []
        self.redactor = Redactor(())
        self.steps = steps

    def add_usage(self, used: Usage) -> None:
        so_far = round((time.monotonic() - self._began) * 1000)
        used = replace(used, duration_ms=so_far - self.usage.duration_ms)
        self.usage += used
        self.host.add_usage(used)

    async def run(self) -> Result:
        invocation = self.invocation
        agent = launching.find_agent(invocation, self._warn)
        self.host.found(agent.spec)
        resolution = launching.resolve_settings(
            agent.spec, invocation.hub_settings, invocation.local_settings
        )
        launching.require_needs(agent, resolution, self._warn)
        launching.require_rules(agent, invocation)
        self.redactor = _redactor(invocation, _secrets_of(resolution))
        if agent.manifest.is_builtin and agent.spec.name == "team":
            return Failure("agent_not_runnable", "`team` runs only a phase of `type: team`.")
        shell = Shell(invocation, self.redactor, self.host.log)
        try:
            if agent.manifest.is_builtin and agent.spec.name == "exec":
                ran = await shell.run_all(invocation.commands, stop_at_failure=True)
                result = _exec_result([result for _, result in ran])
            else:
                result = _fitted(await self._run_agent(agent, resolution, shell), invocation)
                shell.data_file.collect()
        finally:
            shell.data_file.discard()
        return self._with_data(result, shell.data_file)

    def _warn(self, text: str) -> None:
        self.host.log(f"[warn] {text}\n")

    async def _run_agent(self, agent: LocalAgent, resolution: Resolution, shell: Shell) -> Result:
        environments = await building.prepare(agent, lambda text: self.host.log(f"{text}\n"))
        invocation, command = self.invocation, launching.command_of(agent, environments)
        if invocation.is_gate:
            ran = await shell.run_all(invocation.commands, stop_at_failure=False)
            due, checks = [each for each, _ in ran], [result for _, result in ran]
        else:
            due, checks = [each for each in invocation.commands if await shell.is_due(each)], []
        self.checks = checks
        grave = [check for check in checks if check.exit_code and check.escalate_on_fail]
        if grave and agent.spec.agent_type == "llm":  # a model could talk its way past them
            return Verdict("ESCALATE", "\n\n".join(check.failure for check in grave))
        scripts = scripts_of(due)
        values = {name: text for script in scripts for name, text in script.env.items()}
        payload = payload_of(replace(invocation, commands=due), resolution, scripts, checks)
        if agent.spec.runner:
            payload["team"] = invocation.team
            payload["definition"] = definition_of(agent)
            payload["checkpoints"] = invocation.checkpoints and str(invocation.checkpoints)
        if tokens := await oauth.tokens_for(invocation, resolution.servers):
            self.redactor = _redactor(invocation, [*_secrets_of(resolution), *tokens.values()])
            oauth.add_tokens(payload, tokens)
        return await self._spawn(command, payload, shell.env | values)

    def _with_data(self, result: Result, file: DataFile) -> Result:
        """What the agent itself gives as its data goes first."""
        data = self.redactor.value(file.data)
        if isinstance(result, Failure) and result.output:
            return replace(result, output=replace(result.output, data=data))
        if isinstance(result, Output) and result.data is None:
            file.require_sound()
            return replace(result, data=data)
        return result

    async def _spawn(
        self, command: Program, payload: dict[str, Any], env: dict[str, str]
    ) -> Result:
        invocation, workspace = self.invocation, self.invocation.workspace
        caller = Caller(invocation, self.host, self.steps, self.redactor, self.add_usage)
        conversation = Conversation(
            self.host,
            self.redactor,
            workspace,
            invocation.limits,
            invocation.prices,
            self.add_usage,
            self.steps,
            Handoffs(caller, _receive),
            invocation.cortex,
        )
        stdout = Transcript(self.redactor, self.host.log)
        stderr = Transcript(self.redactor, self.host.log, keep=ERROR_TAIL)

        async def handle(verb: str, message: Message) -> Message:
            process.drain()  # what it printed before this call comes first in the log
            return await conversation.handle(verb, message)

        try:
            async with (
                loopback.listening(handle) as callback,
                started(
                    command,
                    cwd=workspace,
                    env=env,
                    stdin=json.dumps(payload | {"callback": callback}).encode() + b"\n",
                    stdout=stdout.write,
                    stderr=stderr.write,
                ) as process,
            ):
                code = await _until_ended(process, conversation.ended)
        finally:
            stdout.flush()
            stderr.flush()
        if conversation.ended.done():
            return conversation.ended.result()
        message = f"{quote(self.invocation.agent)} exited with code {code} and reported no result."
        return Failure("no_terminator", f"{message}\n{stderr.text}".strip(), code)


async def _until_ended(process: Process, ended: asyncio.Future[Result]) -> int | None:
    """The exit code, unless the agent lingers after its terminator.

    A terminator alone does not finish the phase: the agent's files may be written as it exits.
    """
    exited = asyncio.ensure_future(process.wait())
    either: list[asyncio.Future[Any]] = [exited, ended]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if ended.done() and (error := ended.exception()):
            raise error
        await asyncio.wait([exited], timeout=_EXIT_GRACE_SECONDS)
        return exited.result() if exited.done() else None
    finally:
        exited.cancel()


def _redactor(invocation: Invocation, own: Sequence[str]) -> Redactor:
    given = frozenset([*invocation.secrets, *own])
    return invocation.redactor_for(given, frozenset(invocation.other_secrets))


def _secrets_of(resolution: Resolution) -> list[str]:
    own = (entry.text or "" for entry in resolution.entries.values() if entry.secret)
    return [*own, *_tokens()]


def _tokens() -> list[str]:
    return [os.environ.get(name, "") for name in TOKEN_VARIABLES]


def _exec_result(results: Sequence[CommandResult]) -> Result:
    output = Output("".join(result.output for result in results))
    if results and (last := results[-1]).exit_code:
        return Failure("command_failed", last.failure, last.exit_code, output)
    return output


def _fitted(result: Result, invocation: Invocation) -> Result:
    """Hold the result to what this type of phase can come to."""
    if not invocation.is_gate:
        if isinstance(result, Verdict | ReviewRequest):
            return Failure("not_a_gate", "The agent acted as a gate, but its phase is not one.")
        return result
    if isinstance(result, Output):
        result = prompts.verdict_in(result.text)
    if not isinstance(result, Verdict) or result.action != "ROUTE":
        return result
    target = result.target or next(iter(invocation.route_targets), None)
    if target in invocation.route_targets:
        return replace(result, target=target)
    where = f"to {quote(target)}" if target else "anywhere"
    note = f"The gate cannot send the work back {where}."
    return Verdict("ESCALATE", f"{note}\n\n{result.reason}".strip())
