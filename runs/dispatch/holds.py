"""Keeping a waiting run waiting while something that it needs to go on is missing."""

from dataclasses import replace

from django.db.models import Q

from cliq.core.problems import Problem
from cliq.protocol.commands import DeliverVerdict, RaiseBudget, SupplyInputs
from cliq.protocol.states import PhaseStatus
from runs.daemons.models import Daemon
from runs.dispatch.approval import why_barred
from runs.dispatch.fitness import Fitness, faults_of, missing_labels, needs_from
from runs.dispatch.models import Command
from runs.dispatch.needs import Needs
from runs.history import lifecycle
from runs.history.models import Run
from runs.history.queries import latest_attempts

_LET_IT_GO_ON = (DeliverVerdict.path, SupplyInputs.path, RaiseBudget.path)


def hold_if_blocked(command: Command) -> bool:
    """Whether it must not be delivered now."""
    if not (command.run and (problems := _obstacles(command))):
        return False
    with lifecycle.locked(command.run.root or command.run) as run:
        if Command.objects.due().filter(id=command.id).update(is_held=True):
            lifecycle.note(run, "run.held", reason=" ".join(each.message for each in problems))
    return True


def release_unblocked() -> None:
    for command in Command.objects.filter(answered_at=None, is_held=True):
        if not _obstacles(command):
            Command.objects.filter(id=command.id).update(is_held=False)


def why_held(run: Run) -> list[Problem]:
    held = Command.objects.filter(Q(run=run) | Q(run__root=run), answered_at=None, is_held=True)
    return list(dict.fromkeys(problem for command in held for problem in _obstacles(command)))


def _obstacles(command: Command) -> list[Problem]:
    action = command.body.get("payload", {}).get("action", "")
    if command.path not in _LET_IT_GO_ON or action == "REJECT":
        return []
    run, daemon = command.run and (command.run.root or command.run), command.daemon
    if run is None or run.plan is None or not run.plan.needs_json:
        return []
    if faults := faults_of(daemon) or why_barred(run, daemon.realm):
        return faults
    needs = needs_from(run.plan.needs_json)
    if not _lacks(needs, daemon):
        return []
    phases = _still_to_run(run, is_sent_back=action.startswith("ROUTE"))
    (agents, settings), secrets = run.plan.plan.uses(phases), run.plan.plan.secrets(phases)
    left = replace(
        needs,
        agents=[need for need in needs.agents if need.agent in agents],
        settings=[need for need in needs.settings if (need.agent, need.key) in settings],
        secrets={name: phase for name, phase in needs.secrets.items() if name in secrets},
    )
    return _lacks(left, daemon)


def _lacks(needs: Needs, daemon: Daemon) -> list[Problem]:
    fitness = Fitness(needs, daemon.realm)
    unfit = [*missing_labels(needs, daemon), *fitness.missing_features(daemon)]
    return [*unfit, *fitness.unusable_settings(daemon.inventory)]


def _still_to_run(run: Run, *, is_sent_back: bool) -> set[str]:
    """A finished phase counts too while a gate can send the work back to it."""
    assert run.plan
    attempts, phases = latest_attempts(run), run.plan.team.by_name
    coming = [name for name, each in attempts.items() if each.status == PhaseStatus.PENDING]
    if is_sent_back or any(phases[name].type == "gate" for name in coming if name in phases):
        return set(phases)
    open_ = (PhaseStatus.PENDING, PhaseStatus.RUNNING)
    return {name for name, each in attempts.items() if each.status in open_}
