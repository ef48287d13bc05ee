"""Making, changing, firing and deleting triggers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from catalog.refusals import ProblemsError, within_limits
from catalog.teams.queries import ref_of
from cliq.core import documents
from cliq.core.problems import Problem, errors_in
from cliq.core.teams import convert_inputs
from hub.access.actors import Access
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.api.bodies import parse
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from hub.encryption.cipher import encrypt
from hub.webhooks.signing import new_secret
from runs.budgets.bodies import budget_in
from runs.daemons.queries import daemons_of
from runs.dispatch.bodies import RunSpec
from runs.dispatch.checking import Order, check_dispatch
from runs.dispatch.orders import order_of
from runs.triggers import events, firing, queries, schedules
from runs.triggers.bodies import ORDER_FIELDS, NewTrigger, TriggerFields
from runs.triggers.makers import lapse_of
from runs.triggers.models import Firing, Trigger

MAX_TRIGGERS = 500
_ONLY_FOR = {
    **dict.fromkeys(["cron", "timezone", "overlap"], "schedule"),
    **dict.fromkeys(["match", "once_per"], "webhook"),
}
_OF_THE_RUN = RunSpec.model_fields.keys() - {"org_id"}
_OWN_FAULTS = ("input_", "ref_invalid", "workspace_required", "worktree_required")
_AUDITED = ("name", "is_enabled", "team_label", "realm", "made_by", "cron", "timezone", "overlap")


@dataclass(frozen=True)
class Saved:
    trigger: Trigger
    problems: list[Problem]  # what dispatch would say of it now
    secret: str | None = field(default=None, repr=False)  # a new one, which is never shown again


@sensitive_variables()
@transaction.atomic
def create(access: Access, fields: NewTrigger) -> Saved:
    access = lock_org(access, Permission.RUN_TEAMS)
    if access.org.triggers.count() >= MAX_TRIGGERS:
        raise ConflictError(f"An org has at most {MAX_TRIGGERS} triggers. Delete one first.")
    trigger = Trigger(org=access.org, kind=fields.kind)
    secret = None if trigger.is_schedule else _give_secret(trigger)
    problems = _save(access, trigger, fields, {})
    audit.record(access, AuditAction.TRIGGER_CREATE, trigger, kind=trigger.kind, **_facts(trigger))
    return Saved(queries.get_trigger(access, trigger.id), problems, secret)


@transaction.atomic
def update(access: Access, trigger_id: UUID, fields: TriggerFields) -> Saved:
    """Change what is given, and keep the rest. The editor becomes its maker, which resumes it."""
    trigger = _hold(access, trigger_id)
    _require_own_daemon(access, trigger)
    before, values, realm = _facts(trigger), _values(trigger), trigger.realm
    resumed = {"resumed": True} if lapse_of(trigger) else {}
    problems = _save(access, trigger, fields, trigger.run_body)
    if realm.is_private and trigger.realm != realm:  # their reasons tell of that realm
        trigger.firings.exclude(state=Firing.State.STARTED).delete()
    details = {name: fact for name, fact in _facts(trigger).items() if fact != before[name]}
    now = _values(trigger)
    changed = sorted(name for name in {*values, *now} if values.get(name) != now.get(name))
    audit.record(access, AuditAction.TRIGGER_UPDATE, trigger, changed=changed, **details | resumed)
    return Saved(queries.get_trigger(access, trigger.id), problems)


@sensitive_variables()
@transaction.atomic
def replace_secret(access: Access, trigger_id: UUID) -> Saved:
    """An edit like any other: whoever knows the secret uses the maker's rights."""
    trigger = _hold(access, trigger_id)
    _require_own_daemon(access, trigger)
    if trigger.is_schedule:
        raise ConflictError(f"`{trigger}` is a schedule, and has no secret.")
    secret = _give_secret(trigger)
    _hand_to(access, trigger)
    audit.record(access, AuditAction.TRIGGER_UPDATE, trigger, replaced="secret")
    return Saved(trigger, [], secret)


@transaction.atomic
def delete(access: Access, trigger_id: UUID) -> Trigger:
    """With its firings. Its runs stay, and keep its name."""
    trigger = _hold(access, trigger_id)
    audit.record(access, AuditAction.TRIGGER_DELETE, trigger, team=trigger.team_label)
    trigger.delete()
    return trigger


@transaction.atomic
def fire(access: Access, trigger_id: UUID, event: Any, tx_id: str = "") -> Firing:
    """Now, with the caller's own rights, and whatever `match` says."""
    trigger = _hold(access, trigger_id)
    _require_own_daemon(access, trigger)
    if lapse := lapse_of(trigger):
        raise ConflictError(f"`{trigger}` is paused. {lapse} Resume it first.")
    events.require_readable(event)
    fired = firing.firing_for(trigger, Firing.Cause.HAND, tx_id)
    if fired.state == Firing.State.STARTED:
        return fired
    fired.fired_by = access.actor.label
    firing.start(fired, access, event)
    audit.record(access, AuditAction.TRIGGER_FIRE, trigger, state=fired.state)
    return fired


def _hold(access: Access, trigger_id: UUID) -> Trigger:
    access.require(Permission.RUN_TEAMS)
    if (trigger := queries.hold(trigger_id, queries.triggers_of(access))) is None:
        raise NotFoundError(f"{access.org} has no such trigger.")
    access.require_use_of(trigger.realm)
    return trigger


def _require_own_daemon(access: Access, trigger: Trigger) -> None:
    key, user = trigger.order.get("daemon_id"), access.actor.user
    daemon = daemons_of(access).filter(key=key).first() if key else None
    if daemon and not daemon.takes_runs_of(user and user.id):
        raise ForbiddenError(f"`{daemon}` is a personal daemon, and only its owner gives it work.")


def _save(
    access: Access, trigger: Trigger, fields: TriggerFields, stored: Mapping[str, Any]
) -> list[Problem]:
    given = {name: getattr(fields, name) for name in fields.model_fields_set}
    with within_limits():
        values = {"inputs": fields.inputs, "match": fields.match}
        storable = documents.from_value(values, "The trigger")
    if faults := errors_in(storable.problems):
        raise ProblemsError("invalid_params", faults)
    _set_timing(trigger, given)
    # It can be turned off even when its team or its daemon is gone.
    is_turning_off = stored and not trigger.is_enabled and not given.keys() & _OF_THE_RUN
    problems = [] if is_turning_off else _set_order(access, trigger, given, stored)
    _hand_to(access, trigger)
    return problems


def _hand_to(access: Access, trigger: Trigger) -> None:
    actor = access.actor
    trigger.maker, trigger.maker_token = actor.user, None if actor.user else actor.token
    trigger.made_by, trigger.lapse = actor.label, ""
    try:
        trigger.save()
    except IntegrityError:
        message = f"{trigger.team} has a trigger `{trigger}` already."
        raise ConflictError(message, field="name") from None


def _set_timing(trigger: Trigger, given: Mapping[str, Any]) -> None:
    """Its name, and all that decides whether and when it fires."""
    for name, kind in _ONLY_FOR.items():
        if given.get(name) and kind != trigger.kind:
            raise InvalidError(f"Only a {kind} takes `{name}`.", field=name)
    before = trigger.cron, trigger.timezone
    for name in given.keys() & {"name", "is_enabled", *_ONLY_FOR}:
        setattr(trigger, name, given[name])
    if not trigger.is_schedule:
        events.require_valid_match(trigger.match)
        if trigger.once_per:
            events.require_one_path(trigger.once_per, "once_per")
        return
    trigger.cron = schedules.read_cron(trigger.cron)
    trigger.timezone = schedules.read_zone(trigger.timezone or "UTC")
    trigger.overlap = trigger.overlap or Trigger.Overlap.SKIP
    if not trigger.is_enabled:
        trigger.due_at = None
    elif trigger.due_at is None or before != (trigger.cron, trigger.timezone):
        trigger.due_at = schedules.next_time(trigger.cron, trigger.timezone, timezone.now())


def _set_order(
    access: Access, trigger: Trigger, given: Mapping[str, Any], stored: Mapping[str, Any]
) -> list[Problem]:
    merged = {**stored, **given}
    if given.get("daemon_id") and "realm_id" not in given:
        merged["realm_id"] = None  # the daemon's
    if "budget" in given and not budget_in(given["budget"]):  # which takes its limits away
        merged["budget"] = None
    spec = parse(RunSpec, {**merged, "daemon_id": merged.get("daemon_id") or None})
    order = order_of(spec, access)
    access.require_use_of(order.realm)
    trigger.team, trigger.realm = order.version.team, order.realm
    trigger.version = "" if spec.team_id else ref_of(access.org, spec.team).version or ""
    trigger.order = spec.model_dump(mode="json", include=set(ORDER_FIELDS), exclude_defaults=True)
    events.require_valid_templates(trigger.order, has_event=not trigger.is_schedule)
    _require_own_daemon(access, trigger)
    return _check(order)


def _check(order: Order) -> list[Problem]:
    """Refuse what only an edit could mend. The rest may come right before it fires."""
    late = {name: value for name, value in order.inputs.items() if any(events.templates_in(value))}
    known = {name: value for name, value in order.inputs.items() if name not in late}
    ref = "HEAD" if any(events.templates_in(order.ref)) else order.ref
    verdict = check_dispatch(replace(order, inputs=known, ref=ref))
    unknown = convert_inputs(verdict.checked.inputs, late).problems
    late_paths = {f"inputs.{name}" for name in late}
    problems = [
        *(problem for problem in unknown if problem.code == "input_unknown"),
        *(problem for problem in verdict.problems if problem.path not in late_paths),
    ]
    if faults := [each for each in errors_in(problems) if each.code.startswith(_OWN_FAULTS)]:
        raise ProblemsError("dispatch_refused", faults)
    return problems


@sensitive_variables()
def _give_secret(trigger: Trigger) -> str:
    secret = new_secret()
    trigger.encrypted_secret = encrypt(secret)
    return secret


def _values(trigger: Trigger) -> dict[str, Any]:
    """The audit log only names those that changed."""
    return {**trigger.order, "match": trigger.match, "once_per": trigger.once_per}


def _facts(trigger: Trigger) -> dict[str, str | bool]:
    """For the audit log, which holds no input's value."""
    facts = {name.removesuffix("_label"): getattr(trigger, name) for name in _AUDITED}
    return {**facts, "realm": trigger.realm.slug}
