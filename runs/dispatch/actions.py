"""Starting a run, and steering it."""

import json
from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction

from catalog.approvals.recording import note_used
from catalog.refusals import ProblemsError, within_limits
from cliq.core import documents
from cliq.core.budgets import Budget
from cliq.core.problems import errors_in
from cliq.core.teams import convert_inputs
from cliq.core.wording import quote, suggest, with_hint
from cliq.protocol.commands import Cancel, RaiseBudget, SupplyInputs
from cliq.protocol.plan import write_plan
from cliq.protocol.states import PhaseStatus, RunState
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, ForbiddenError, InvalidError
from runs.budgets.raising import replace_budget
from runs.budgets.waits import budget_wait
from runs.dispatch import delivery
from runs.dispatch.checking import Order, check_dispatch, require_small
from runs.dispatch.concurrency import limits_of
from runs.dispatch.handout import hand_out_soon, why_waiting
from runs.dispatch.resuming import why_workspace_is_stale
from runs.history import lifecycle
from runs.history.models import Run
from runs.history.queries import visible_runs
from runs.history.waits import asks_for_nested, known_inputs, last_wait
from runs.triggers.models import Trigger


def enqueue(
    access: Access,
    order: Order,
    *,
    run_name: str = "",
    priority: int = 0,
    requirement: str = "",
    tx_id: str = "",
    trigger: Trigger | None = None,
) -> Run:
    """Queue a run if it can work. The same `tx_id` again gives the same run."""
    access.require(Permission.RUN_TEAMS)
    access.require_use_of(order.realm)
    verdict = check_dispatch(order)
    if not verdict.dispatchable or (plan := verdict.checked.plan) is None:
        raise ProblemsError("dispatch_refused", verdict.problems)
    run = Run(
        org=access.org,
        realm=order.realm,
        started_by=access.actor.label,
        starter=access.actor.user,
        trigger=trigger,
        trigger_name=trigger.name if trigger else "",
        tx_id=tx_id,
        team_id=order.version.team_id,
        team_label=str(order.version.team),
        team_version=order.version.version,
        inputs=verdict.checked.values,
        requirement=requirement,
        workspace=order.workspace,
        worktree=order.worktree,
        ref=order.ref,
        priority=priority,
        runs_on=list(plan.labels) or None,
        limits=verdict.budget.as_dict(),
        concurrency=limits_of(plan) or None,
        bound_to=order.daemon,
    )
    run.name = run_name or f"{order.version.team.name}-{run.id.hex[:6]}"
    plan_json = json.dumps(write_plan(plan), separators=(",", ":"))
    try:
        with transaction.atomic():
            manifest = plan.root.bundle.manifest
            run.plan = lifecycle.freeze(access.org, manifest, plan_json, verdict.needs.to_text())
            run.save(force_insert=True)
            note_used(order.realm, verdict.standings)
            phases = verdict.checked.team.by_name.values()
            lifecycle.list_phases(run, ((phase.name, phase.agent.name) for phase in phases))
            lifecycle.note(run, "run.queued", by=run.started_by)
            for warning in verdict.problems:
                if warning.code in ("agent_outdated", "last_test_failed"):
                    lifecycle.note(run, "run.warned", **warning.as_dict())
            run.save(update_fields=["last_number"])
            _record(
                access,
                AuditAction.RUN_ENQUEUE,
                run,
                team=str(order.version),
                realm=order.realm.slug,
                trigger=trigger.name if trigger else None,
                budget=run.limits or None,
            )
            hand_out_soon(run.realm_id)
    except IntegrityError:
        if earlier := enqueued_with(access, tx_id):
            return earlier
        if tx_id and access.org.runs.filter(tx_id=tx_id).exists():
            raise ConflictError("This `tx_id` is taken. Send another.", field="tx_id") from None
        raise ConflictError("Its realm or its daemon has just been deleted.") from None
    return run


def enqueued_with(access: Access, tx_id: str) -> Run | None:
    return visible_runs(access).filter(tx_id=tx_id).exclude(tx_id="").first() if tx_id else None


def cancel(access: Access, run: Run) -> None:
    _require_steering(access, run)
    _require_root(run)
    with lifecycle.locked(run) as run:
        if run.state == RunState.CANCELLED:
            return
        if run.is_finished and not run.is_lost:
            raise ConflictError(f"The run is over already: it is {run.state}.")
        if run.daemon and (run.lease_id or run.origin == Run.Origin.CLI):
            delivery.send(run.daemon, Cancel(run_id=run.id, lease_id=run.lease_id))
        lifecycle.cancel(run, f"Cancelled by {access.actor.label}.")
        _record(access, AuditAction.RUN_CANCEL, run)
        hand_out_soon(run.realm_id)


def resume(
    access: Access,
    run: Run,
    from_phase: str = "",
    *,
    force: bool = False,
    budget: Budget | None = None,
) -> str:
    """Queue an ended run again for its daemon, and say from which phase it goes on.

    `force` takes its workspace as other runs have left it. A `budget` replaces its limits, and
    also lets a run go on that waits at them.
    """
    _require_steering(access, run, sends_work=True)
    _require_root(run)
    with lifecycle.locked(run) as run:
        if run.origin == Run.Origin.HUB and (wait := budget_wait(run)):
            _raise_budget(access, run, budget, from_phase)
            return wait.phase
        if obstacle := why_not_resumable(run):
            raise ConflictError(obstacle)
        assert run.plan
        phases = [phase.name for phase in run.plan.team.phases]
        if from_phase and from_phase not in phases:
            message = f"The run has no phase {quote(from_phase)}."
            raise InvalidError(with_hint(message, suggest(from_phase, phases)), field="from_phase")
        if run.state == RunState.COMPLETED and not from_phase:
            raise InvalidError("The run completed, so say from which phase.", field="from_phase")
        if force:
            run.workspace_taken_at = None
        elif reason := why_workspace_is_stale(run):
            raise ConflictError(reason, field="force", details={"reason": "workspace_used"})
        changed = replace_budget(run, budget, by=access.actor.label) if budget else {}
        lifecycle.withdraw_requests(run, with_nested=True)
        run.descendants.update(is_lost=False)
        run.attempts.filter(status=PhaseStatus.SKIPPED).update(status=PhaseStatus.PENDING)
        run.state, run.is_lost, run.error, run.completed_at = RunState.QUEUED, False, "", None
        run.lease_id, run.resume_from = None, from_phase
        if run.started_at is None:
            run.daemon = None
        if errors_in(problems := why_waiting(run)):
            raise ProblemsError("dispatch_refused", problems)
        lifecycle.note(run, "run.resumed", from_phase, by=access.actor.label)
        _record(
            access,
            AuditAction.RUN_RESUME,
            run,
            from_phase=from_phase or None,
            force=force or None,
            **changed,
        )
        hand_out_soon(run.realm_id)
        return from_phase or _first_unfinished(run, phases)


def _raise_budget(access: Access, run: Run, budget: Budget | None, from_phase: str) -> None:
    if not budget:
        message = "The run waits at its budget, so it needs a higher one to go on."
        raise ConflictError(message, field="budget", details={"reason": "budget_reached"})
    if from_phase:
        message = "The run goes on where it waits. To repeat a phase, cancel the run first."
        raise InvalidError(message, field="from_phase")
    changed = replace_budget(run, budget, by=access.actor.label)
    if run.daemon:
        delivery.send(run.daemon, RaiseBudget(run_id=run.id, budget=budget))
    _record(access, AuditAction.RUN_RESUME, run, **changed)


def why_not_resumable(run: Run) -> str | None:
    if run.origin != Run.Origin.HUB or run.root_id:
        return "Only a run that the Hub dispatched can be resumed here."
    if not run.is_finished:
        return f"The run is still {run.state.replace('_', ' ')}. Cancel it first."
    if run.is_winding_down:
        return "Its `finally` phases have not ended yet."
    if run.realm_id is None or (run.started_at and run.bound_to_id is None):
        return "The daemon that has this run's files is gone. Run the team again."
    return None


def supply_inputs(access: Access, run: Run, inputs: Mapping[str, Any]) -> None:
    """An agent may ask for inputs that its team does not declare, so only those are checked."""
    _require_steering(access, run, sends_work=True)
    with lifecycle.locked(run) as run, within_limits("inputs"):
        if run.state != RunState.AWAITING_INPUT:
            raise ConflictError(f"The run does not wait for inputs: it is {run.state}.")
        if run.origin == Run.Origin.IMPORT:
            raise ConflictError("This run was imported, so no daemon can take its inputs.")
        if run.origin == Run.Origin.CLI:
            raise ConflictError("This run takes its inputs at the terminal that started it.")
        match (wait := last_wait(run)) and wait.payload:
            case {"reason": "review"}:
                raise ConflictError("The run waits for a review, and not for inputs.")
            case {"reason": "budget"}:
                raise ConflictError(
                    "The run waits at its budget, and not for inputs. Resume it with a higher one."
                )
        require_small({**run.inputs, **inputs})
        declared = [each for each in known_inputs(run) if each.name in inputs]
        converted = convert_inputs(declared, {each.name: inputs[each.name] for each in declared})
        if problems := converted.problems or errors_in(documents.from_value(inputs).problems):
            raise ProblemsError("invalid_params", problems)
        values = {**inputs, **converted.values}
        if not asks_for_nested(run):
            run.inputs = {**run.inputs, **values}
        if run.daemon:
            delivery.send(run.daemon, SupplyInputs(run_id=run.id, inputs=values))
        lifecycle.note(run, "run.inputs_supplied", by=access.actor.label, names=list(values))
        _record(access, AuditAction.RUN_SUPPLY_INPUTS, run, names=list(values))


def may_steer(access: Access, run: Run, *, sends_work: bool = False) -> bool:
    try:
        _require_steering(access, run, sends_work=sends_work)
    except ForbiddenError:
        return False
    return True


def _require_steering(access: Access, run: Run, *, sends_work: bool = False) -> None:
    access.require(Permission.RUN_TEAMS)
    if run.realm:
        access.require_use_of(run.realm)
    user = access.actor.user
    if sends_work and run.daemon and not run.daemon.takes_runs_of(user and user.id):
        raise ForbiddenError(
            f"`{run.daemon}` is a personal daemon, and only its owner gives it work."
        )


def _require_root(run: Run) -> None:
    if run.root_id:
        raise ConflictError(f"This run is nested in the run {run.root_id}. Steer that one.")


def _first_unfinished(run: Run, phases: list[str]) -> str:
    latest = dict(run.attempts.order_by("number").values_list("phase", "status"))
    by_urgency = (PhaseStatus.FAILED, PhaseStatus.PENDING)
    return next((p for status in by_urgency for p in phases if latest[p] == status), phases[-1])


def _record(access: Access, action: AuditAction, run: Run, **details: Any) -> None:
    known = {key: value for key, value in details.items() if value is not None}
    audit.record(access, action, run, run_id=str(run.id), **known)
