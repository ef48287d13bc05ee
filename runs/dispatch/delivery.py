"""Giving a daemon its commands, and keeping its answers."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

import orjson
from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from cliq.core.limits import MEGABYTE
from cliq.core.problems import Problem
from cliq.protocol import commands
from cliq.protocol.commands import COMMANDS, CommandResponse, Delivery, Limits
from cliq.protocol.features import Feature
from cliq.protocol.fields import MAX_ERROR_LENGTH
from cliq.protocol.states import RunState
from hub.common.addresses import hub_url
from runs.connections.models import ConnectionTest
from runs.connections.outcomes import stamp_delivery
from runs.costs.queries import own_prices
from runs.daemons.models import Daemon
from runs.dispatch.approval import why_barred
from runs.dispatch.fitness import Fitness, missing_labels, needs_from
from runs.dispatch.handout import hand_out_soon, take_back
from runs.dispatch.holds import hold_if_blocked
from runs.dispatch.models import Command
from runs.dispatch.resuming import undo_resume
from runs.history import lifecycle
from runs.history.models import Run
from runs.reports.redaction import redactor_for, remember_given

KEPT_FOR = timedelta(days=7)
MAX_ANSWER_BYTES = MEGABYTE

_MOST_AT_ONCE = 50


def send(daemon: Daemon, command: commands.Command) -> Command:
    """Queue a command. The row that it gives gets the answer."""
    run_id = command.run_id if isinstance(command, commands.RunCommand) else None
    body = command.model_dump(mode="json", exclude_unset=True, exclude={"run_id"})
    return daemon.commands.create(run_id=run_id, path=command.path, body=body)


def deliver(daemon: Daemon) -> list[Delivery]:
    """Every command that it has not answered, oldest first."""
    oldest = daemon.commands.due().order_by("created_at")[:_MOST_AT_ONCE]
    due = [
        command
        for command in oldest
        if not (hold_if_blocked(command) or _requeued(command, daemon))
    ]
    if due:
        sent = Command.objects.filter(id__in=[command.id for command in due])
        sent.update(delivery_count=F("delivery_count") + 1)
    return [
        Delivery(
            id=command.id,
            path=command.path,
            body=_completed(command, daemon).model_dump(),
            delivery_count=command.delivery_count + 1,
        )
        for command in due
    ]


def take_answers(daemon: Daemon, responses: Iterable[CommandResponse]) -> None:
    by_id = {response.command_id: response for response in responses}
    for command in daemon.commands.filter(id__in=by_id, answered_at=None) if by_id else ():
        response = _redacted(by_id[command.id], daemon, command.run)
        if response.refusal is None or command.run is None:
            _keep(command, response)
            continue
        with lifecycle.locked(command.run) as run:
            if _keep(command, response):
                error = f"The daemon `{daemon}` refused it: {response.refusal[:MAX_ERROR_LENGTH]}"
                _take_refusal(run, command, error)


def forget_old_commands() -> None:
    """One about a run waits for its answer for as long as the run does."""
    cutoff = timezone.now() - KEPT_FOR
    Command.objects.filter(Q(answered_at__lt=cutoff) | Q(run=None, created_at__lt=cutoff)).delete()


def _requeued(command: Command, daemon: Daemon) -> bool:
    """Take a run back if it has become unfit for this daemon since its hand-out."""
    if not (command.starts_run and command.run and (lack := _late_lack(command.run, daemon))):
        return False
    with lifecycle.locked(command.run) as run:
        if run.state != RunState.QUEUED:  # it has started, and the daemon will not start it twice
            return False
        if str(run.lease_id) == command.body.get("lease_id"):
            take_back(run, f"The daemon `{daemon}` can no longer take it. {lack.message}")
            hand_out_soon(run.realm_id)
    return True


def _late_lack(run: Run, daemon: Daemon) -> Problem | None:
    """Its approval has ended, a label is gone, or a server needs more than the daemon knows."""
    if barred := why_barred(run, daemon.realm):
        return barred[0]
    if not (run.plan and run.plan.needs_json):
        return None
    needs = needs_from(run.plan.needs_json)
    if unlabelled := missing_labels(needs, daemon):
        return unlabelled[0]
    if set(Feature) <= set(daemon.features):
        return None
    return next(Fitness(needs, daemon.realm).missing_features(daemon), None)


def _completed(command: Command, daemon: Daemon) -> commands.Command:
    """With what is not stored in it: the settings as they are now, and all about the run."""
    kind = COMMANDS[command.path]
    fields: dict[str, Any] = {**command.body, "tx_id": str(command.id), "run_id": command.run_id}
    if kind is commands.StartTest:
        fields |= _values_to_test(command, daemon)
    run = command.run if issubclass(kind, commands.WorkCommand) else None
    if run and (plan := (run.root or run).plan) and plan.needs_json:
        needs = needs_from(plan.needs_json)
        if kind is commands.Cancel and Feature.FINALLY not in needs.features:
            return kind.model_validate(fields)
        # A cancel or a rejection is never held, and what it sets off must get no secret.
        if not command.starts_run and why_barred(run.root or run, daemon.realm):
            return kind.model_validate(fields)
        stamp_delivery(command, needs, daemon.realm)
        fitness = Fitness(needs, daemon.realm)
        values, secrets = fitness.values_for(daemon)
        fields["secrets"] = fitness.shared_secrets(daemon.inventory).hand_over()
        given = {values[agent][key] for agent in secrets for key in secrets[agent]}
        remember_given(run, given | set(fields["secrets"].values()))
        fields |= {"agent_settings": values, "secret_keys": secrets, "limits": _limits()}
        fields["prices"] = own_prices(daemon.org_id)
        if command.starts_run:
            fields |= {
                "team_id": run.team_id,
                "team_label": run.team_label,
                "version": run.team_version,
                "run_name": run.name,
                "run_url": hub_url() + run.path,
                "manifest_yaml": plan.manifest_yaml,
                "run_context": {"inputs": run.inputs, "requirement": run.requirement},
                "workspace": run.workspace or None,
                "worktree": run.worktree,
                "ref": run.ref or None,
                "budget": run.limits or None,
                "plan": orjson.Fragment(plan.plan_json),
                "from_phase": run.resume_from or None,
            }
    return kind.model_validate(fields)


def _values_to_test(command: Command, daemon: Daemon) -> dict[str, Any]:
    """None, if the test has ended in this instant."""
    pending = ConnectionTest.objects.filter(command=command, state=ConnectionTest.State.PENDING)
    if (test := pending.first()) is None:
        return {}
    fitness = Fitness(needs_from(test.needs_json), daemon.realm)
    values, secrets = fitness.values_for(daemon)
    fitness.shared_secrets(daemon.inventory).hand_over()
    return {"agent_settings": values, "secret_keys": secrets}


def _limits() -> Limits:
    return Limits(
        max_artifact_bytes=settings.MAX_ARTIFACT_BYTES,
        max_report_bytes=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )


def _redacted(response: CommandResponse, daemon: Daemon, run: Run | None) -> CommandResponse:
    if len(orjson.dumps(response.body)) > MAX_ANSWER_BYTES:
        body = {
            "error": f"The answer is larger than the limit of {MAX_ANSWER_BYTES // MEGABYTE} MB."
        }
    else:
        body = redactor_for(daemon.org_id, daemon.realm_id, run).value(response.body)
    return response.model_copy(update={"body": body})


def _keep(command: Command, response: CommandResponse) -> bool:
    """Whether this is its first answer."""
    unanswered = Command.objects.filter(id=command.id, answered_at=None)
    answer = {"status_code": response.status_code, "answer": response.body}
    return bool(unanswered.update(answered_at=timezone.now(), **answer))


def _take_refusal(run: Run, command: Command, error: str) -> None:
    if not (command.starts_run and run.state == RunState.QUEUED):
        lifecycle.note(run, "run.command_refused", command=command.path, error=error)
    elif run.started_at:
        undo_resume(run, error)
    else:
        lifecycle.finish(run, RunState.FAILED, error)
