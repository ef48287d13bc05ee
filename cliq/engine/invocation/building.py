"""Installing an agent's dependencies, under the same supervision as the agent itself."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cliq.core.errors import CliqError
from cliq.core.limits import MEGABYTE
from cliq.core.wording import quote, with_hint
from cliq.engine.invocation.launching import CannotStartError
from cliq.engine.invocation.processes import inherited_environment, started
from cliq.machine.agents_path import LocalAgent
from cliq.machine.environments import Environment, environments_of, privacy, prune
from cliq.machine.environments.recipes import Recipe, Step
from cliq.machine.locks import LockHeldError
from cliq.machine.requirements import PROGRAMS

_TIMEOUT_VARIABLE = "CLIQ_BUILD_TIMEOUT"
_DEFAULT_SECONDS = 900
_LOOK_SECONDS = 0.1


class BuildError(CannotStartError):
    def __init__(self, agent: LocalAgent, cause: str, *, is_recorded: bool) -> None:
        message = f"The dependencies of {quote(agent.spec.name)} could not be installed.\n{cause}"
        super().__init__("agent_build_failed", message)
        self.cause, self.is_recorded = cause, is_recorded


async def prepare(agent: LocalAgent, say: Callable[[str], None]) -> list[Environment]:
    """The agent's environments, once they are built. Raises `BuildError`."""
    if agent.manifest.is_builtin:
        return []
    try:
        environments = await asyncio.to_thread(environments_of, agent)
        if missing := [each for each in environments if not each.is_ready]:
            say(f"Installing the dependencies of {quote(agent.spec.name)}.")
        for environment in missing:
            if error := await _build_once(environment):
                raise BuildError(agent, error, is_recorded=True)
    except (CliqError, OSError) as error:
        raise BuildError(agent, cause_of(error), is_recorded=False) from None
    return environments


def cause_of(error: CliqError | OSError) -> str:
    return privacy.shown(_words_of(error))


async def _build_once(environment: Environment) -> str | None:
    """Why it failed, if it did. Whoever has to wait for another's build shares its outcome."""
    asked_at = time.time()
    while True:
        with suppress(LockHeldError), environment.locked():
            if environment.is_ready:
                return None
            if (failure := environment.failure) and asked_at < failure.at <= time.time():
                return failure.error
            return await _build(environment)
        await asyncio.sleep(_LOOK_SECONDS)


async def _build(environment: Environment) -> str | None:
    await asyncio.to_thread(prune)
    try:
        draft = await asyncio.to_thread(environment.new_draft)
        await _follow(environment.recipe, draft)
        environment.publish(draft)
    except (CliqError, OSError) as error:
        await asyncio.to_thread(environment.discard_drafts)
        cause = await asyncio.to_thread(privacy.shown, _words_of(error), environment.recipe.texts)
        environment.record_failure(cause)
        return cause
    return None


async def _follow(recipe: Recipe, draft: Path) -> None:
    variables = privacy.variables_for(recipe.texts, inherited_environment())
    steps, seconds = recipe.steps(draft), _time_limit()
    try:
        async with asyncio.timeout(seconds):
            while step := await asyncio.to_thread(lambda: next(steps, None)):
                await _run(step, variables)
    except TimeoutError:
        message = f"The build took more than {seconds} s."
        raise CliqError(message, f"{_TIMEOUT_VARIABLE} sets that limit.") from None


async def _run(step: Step, variables: dict[str, str]) -> None:
    program, output = step.command[0], bytearray()
    if program not in PROGRAMS:
        raise CliqError(f"The build needs the program {quote(program)}, which is not on the PATH.")

    def keep(printed: bytes) -> None:
        output.extend(printed)
        del output[MEGABYTE:-MEGABYTE]

    async with started(step.command, cwd=step.cwd, env=variables, stdout=keep) as process:
        code = await process.wait()
    if code:
        said = output.decode(errors="replace").strip()
        raise CliqError(said or f"{quote(Path(program).name)} exited with code {code}.")


def _time_limit() -> int:
    text = os.environ.get(_TIMEOUT_VARIABLE, "").strip() or str(_DEFAULT_SECONDS)
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise CliqError(f"{_TIMEOUT_VARIABLE} must be a whole number of seconds, above 0.")
    return int(text)


def _words_of(error: CliqError | OSError) -> str:
    return str(error) if isinstance(error, OSError) else with_hint(error.message, error.hint)
