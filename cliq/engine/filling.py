"""From a phase as it was written to the invocation of one attempt, with its templates filled."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os.path import normpath
from pathlib import Path

from cliq.core import teams
from cliq.core.bindings import Bindings, MissingSettingError, MissingValueError
from cliq.core.errors import CliqError
from cliq.core.paths import inside
from cliq.core.teams.rules import preamble_of
from cliq.core.templates import lone_reference, split
from cliq.core.wording import quote
from cliq.engine.context import PhaseContext
from cliq.engine.invocation import Command, Condition, Filled, Invocation, PhaseError
from cliq.engine.invocation.cortex import Cortex
from cliq.engine.state import new_id

_TRUTH = {"true": True, "false": False}


@contextmanager
def filling() -> Iterator[None]:
    """Whatever keeps a value from being filled in comes out as a `PhaseError`."""
    try:
        yield
    except MissingValueError as error:
        raise PhaseError("value_missing", str(error)) from None
    except (CliqError, MissingSettingError) as error:
        raise PhaseError("cannot_start", str(error)) from None


@filling()
def invocation_of(context: PhaseContext) -> Invocation:
    team, phase, state, settings = context.team, context.phase, context.state, context.run.settings
    handoffs, of_receivers = team.planned.handoffs.get(phase.name, []), {}
    for key in {each.agent.lower() for each in handoffs}:  # before `_bare`, which notes secrets
        settings.refresh(context.run.plan, key)
        of_receivers[key] = (settings.hub.get(key, {}), settings.local[key])
    settings.refresh(context.run.plan, phase.agent.name)
    bindings, rules = team.bindings(), team.planned.rules_version
    with_secrets = _with_secrets(context, bindings)
    role = {"role": bindings.fill(phase.role)} if phase.role else {}
    return replace(
        _bare(context),
        workspace=_folder(context, bindings),
        env={name: with_secrets.fill(text) for name, text in context.controls.env.items()},
        data_file=None
        if rules == teams.FIRST_RULES
        else context.run.data_files / f"{new_id()}.json",
        scratch=None if rules == teams.FIRST_RULES else context.run.scratch,
        checkpoints=context.run.checkpoints / (state.checkpoints_id or new_id()),
        fields=team.planned.values(phase, bindings) | role,
        commands=[_command(each, with_secrets, rules) for each in phase.commands],
        is_gate=phase.type == "gate",
        route_targets=context.route_targets,
        requirement=context.run.record.requirement,
        inputs=bindings.inputs,
        upstream=context.upstream,
        feedback=context.feedback,
        messages=list(state.messages),
        checkpoint=state.checkpoint,
        remembered=state.remembered,
        cortex=Cortex(settings.cortex, context.run.record.id, context.place.label),
        limits=settings.limits,
        prices=settings.prices,
        get_token=settings.get_token,
        handoffs=handoffs,
        receivers_settings=of_receivers,
        hub_settings=settings.hub.get(phase.agent.key, {}),
        local_settings=settings.local[phase.agent.key],
    )


@filling()
def condition_of(context: PhaseContext) -> tuple[Condition, Invocation]:
    """A phase's `if`, and where to test it.

    It may be there because the phase's `cwd` or a value in its `env` is missing, so the test does
    without those.
    """
    context.run.settings.refresh(context.run.plan)
    bindings, folder, env = context.team.bindings(), context.team.workspace, {}
    with suppress(PhaseError), filling():
        folder = _folder(context, bindings)
    with_secrets = _with_secrets(context, bindings)
    for name, text in context.controls.env.items():
        with suppress(MissingValueError):
            env[name] = with_secrets.fill(text)
    condition = _condition(context.controls.condition, bindings)
    return condition, replace(_bare(context), workspace=folder, env=env)


def _with_secrets(context: PhaseContext, bindings: Bindings) -> Bindings:
    """Call it before `_bare`, which takes note of what to redact."""
    return replace(bindings, secrets=context.run.settings.shared_for(context.run.plan))


def _bare(context: PhaseContext) -> Invocation:
    settings = context.run.settings
    return Invocation(
        agent=context.phase.agent.name,
        version=context.phase.agent.version,
        checksum=context.team.planned.checksums.get(context.phase.name, ""),
        run_id=context.team.id,
        team=str(context.team.planned.ref.unpinned),
        phase=context.phase.name,
        attempt=context.state.attempt,
        workspace=context.team.workspace,
        secrets=frozenset(settings.secrets),
        other_secrets=frozenset(settings.other_secrets),
        redactor_for=settings.redactor_for,
    )


def _folder(context: PhaseContext, bindings: Bindings) -> Path:
    workspace, cwd = context.team.workspace, bindings.fill(context.controls.cwd)
    if normpath(cwd) == ".":
        return workspace
    if not (folder := inside(workspace, cwd)).is_dir():
        raise CliqError(f"Its `cwd`, {quote(cwd)}, is not a folder in the workspace.")
    return folder


def _command(written: teams.Command, bindings: Bindings, rules_version: int) -> Command:
    is_old = rules_version == teams.FIRST_RULES
    condition = _condition(None if is_old else written.condition, bindings)
    try:
        return Command(
            _parts(written.run, bindings),
            bindings.fill(written.name),
            bindings.fill(written.scope),
            written.escalate_on_fail,
            preamble_of(written.run, rules_version),
            condition,
        )
    except MissingValueError as error:  # its `if` may be there for this very case
        return Command([], condition=condition, fault=PhaseError("value_missing", str(error)))


def _condition(text: str | None, bindings: Bindings) -> Condition:
    if text is None:
        return True
    try:
        lone = lone_reference(text.strip(), bindings.syntax)
        said = bindings.value(lone) if lone else text
        if (truth := _TRUTH.get(said.strip().lower())) is not None:
            return truth
        if lone:  # its value is not shown, since it may be a secret
            message = f"{quote(lone.text)} is all of an `if`, so it must be true or false."
            return PhaseError("bad_condition", message)
        return _parts(text, bindings)
    except MissingValueError as error:
        return PhaseError("value_missing", str(error))


def _parts(text: str, bindings: Bindings) -> list[str | Filled]:
    parts = split(text, bindings.syntax)
    return [part if isinstance(part, str) else Filled(bindings.value(part)) for part in parts]
