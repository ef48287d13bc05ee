"""Firing triggers. Each firing is one transaction, under its trigger's lock.

So a Hub that dies half way leaves nothing behind: the time is still due, or the sender has had
no answer, and the next try does all of it.
"""

import logging
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from catalog.teams.lookups import check_in
from catalog.teams.queries import get_version
from cliq.core.problems import Problem
from cliq.core.wording import quote
from hub.access.actors import Access, Actor
from hub.api.bodies import parse
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import NotFoundError, RefusalError, UnavailableError
from hub.encryption.cipher import decrypt
from runs.dispatch.bodies import NewRun
from runs.dispatch.orders import place
from runs.history.models import IS_ACTIVE
from runs.triggers import events, notices, schedules
from runs.triggers.deliveries import Delivery
from runs.triggers.makers import access_of, lapse_of
from runs.triggers.models import Firing, Trigger
from runs.triggers.queries import hold, with_makers

logger = logging.getLogger(__name__)

MAX_BACKLOG = 20  # unfinished runs of a schedule whose overlap is `queue`
KEPT = timedelta(days=30)
KEPT_IF_IGNORED = timedelta(days=3)


def fire_due() -> None:
    due = Trigger.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    for trigger_id in list(due.values_list("id", flat=True)):
        try:
            _fire_on_time(trigger_id)
        except Exception:  # it stays due, and must not keep the others from their turn
            logger.exception("The trigger %s could not fire.", trigger_id)


@sensitive_variables()
def receive(trigger_id: UUID, delivery: Delivery) -> Firing:
    """Nothing is written or locked for a sender who does not know the secret."""
    webhooks = Trigger.objects.filter(id=trigger_id, kind=Trigger.Kind.WEBHOOK)
    if (ciphertext := webhooks.values_list("encrypted_secret", flat=True).first()) is None:
        raise NotFoundError("There is no such trigger.")
    if (secret := decrypt(ciphertext)) is None:
        raise UnavailableError("None of the Hub's keys opens this trigger's secret. Replace it.")
    delivery.require_proof(secret)
    event = delivery.event()
    with transaction.atomic():
        if (trigger := hold(trigger_id, with_makers())) is None:
            raise NotFoundError("There is no such trigger.")
        firing = firing_for(trigger, Firing.Cause.WEBHOOK, delivery.id)
        if firing.state == Firing.State.STARTED:
            return firing
        maker = _maker_or_pause(trigger)
        if delivery.is_ping:
            return _settle(firing, Firing.State.IGNORED, "It is GitHub's ping.")
        subject = events.subject_of(event, trigger.once_per)
        if reason := events.mismatch(trigger.match, event):
            _about(trigger, subject).update(subject="")
            return _settle(firing, Firing.State.IGNORED, reason)
        if trigger.once_per and not subject:
            reason = f"The event has no {quote(trigger.once_per)}."
            return _settle(firing, Firing.State.IGNORED, reason)
        if _about(trigger, subject).exists():
            reason = f"This {quote(trigger.once_per)} has had its run, and has matched ever since."
            return _settle(firing, Firing.State.IGNORED, reason)
        if maker is None:
            why = f"paused. {trigger.lapse}" if trigger.is_enabled else "turned off."
            return _settle(firing, Firing.State.SKIPPED, f"The trigger is {why}")
        return start(firing, maker, event, subject)


def firing_for(trigger: Trigger, cause: Firing.Cause, delivery_id: str) -> Firing:
    """A repeated delivery has the earlier one's firing, and is tried again if that had no run."""
    same = trigger.firings.filter(cause=cause, delivery_id=delivery_id).exclude(delivery_id="")
    earlier = same.first() if delivery_id else None
    return earlier or Firing(trigger=trigger, cause=cause, delivery_id=delivery_id)


def start(firing: Firing, access: Access, event: Any = None, subject: str = "") -> Firing:
    """Queue the run with these rights, or keep the reason why not."""
    trigger = firing.trigger
    if reason := _overlap(trigger):
        return _settle(firing, Firing.State.SKIPPED, reason)
    try:
        firing.run = place(access, parse(NewRun, _filled(trigger, event)), trigger)
    except RefusalError as refusal:
        _settle(firing, Firing.State.REFUSED, refusal.message, _problems_of(refusal))
        notices.tell_of_refusal(firing)
        return firing
    firing.subject = subject
    return _settle(firing, Firing.State.STARTED)


def pause_lapsed() -> None:
    for seen in with_makers().filter(is_enabled=True, lapse="").defer("order", "match"):
        if lapse_of(seen):
            with transaction.atomic():
                if trigger := hold(seen.id, with_makers()):
                    _maker_or_pause(trigger)


def forget_old_firings() -> None:
    now = timezone.now()
    ignored = Q(state=Firing.State.IGNORED, created_at__lt=now - KEPT_IF_IGNORED)
    old = Q(created_at__lt=now - KEPT, subject="")
    for trigger_id in list(Trigger.objects.values_list("id", flat=True)):
        Firing.objects.filter(ignored | old, trigger=trigger_id).delete()


@transaction.atomic
def _fire_on_time(trigger_id: UUID) -> None:
    trigger = hold(trigger_id, with_makers().filter(due_at__lte=timezone.now()))
    if trigger is None or (maker := _maker_or_pause(trigger)) is None:
        return
    # A Hub whose clock is behind may have made a time due again that another Hub has fired.
    if not trigger.firings.filter(scheduled_for=trigger.due_at).exists():
        cause = Firing.Cause.SCHEDULE
        start(Firing(trigger=trigger, cause=cause, scheduled_for=trigger.due_at), maker)
    # From now, so that all the times which an outage has missed make one firing.
    trigger.due_at = schedules.next_time(trigger.cron, trigger.timezone, timezone.now())
    trigger.save(update_fields=["due_at"])


def _maker_or_pause(trigger: Trigger) -> Access | None:
    """The rights to act with, unless the trigger is off or they have ended."""
    if not trigger.is_enabled or trigger.lapse:
        return None
    if not (lapse := lapse_of(trigger)):
        return access_of(trigger)
    trigger.lapse, trigger.due_at = lapse, None
    trigger.save(update_fields=["lapse", "due_at"])
    audit.record_in(trigger.org, Actor(), AuditAction.TRIGGER_PAUSE, trigger, reason=lapse)
    notices.tell_of_pause(trigger)
    return None


def _about(trigger: Trigger, subject: str) -> QuerySet[Firing]:
    firings = trigger.firings.exclude(subject="")
    return firings.filter(subject=subject) if subject else firings.none()


def _overlap(trigger: Trigger) -> str:
    if not trigger.is_schedule:
        return ""
    unfinished = list(trigger.runs.filter(IS_ACTIVE).values_list("name", "realm"))
    if unfinished and trigger.overlap == Trigger.Overlap.SKIP:
        name, realm_id = unfinished[0]
        which = f"`{name}`" if realm_id == trigger.realm_id else "in another realm"
        return f"Its run {which} had not ended."
    return f"{len(unfinished)} of its runs had not ended." if len(unfinished) >= MAX_BACKLOG else ""


def _filled(trigger: Trigger, event: Any) -> dict[str, Any]:
    if trigger.is_schedule:
        return trigger.run_body
    version = get_version(trigger.org, trigger.team_id, trigger.version)
    inputs = check_in(trigger.org, version.source).inputs
    json_inputs = {each.name for each in inputs if each.type == "json"}
    return events.Filler(event).order(trigger.run_body, json_inputs)


def _problems_of(refusal: RefusalError) -> list[dict[str, Any]]:
    whole = Problem("error", refusal.code, refusal.message, refusal.field)
    listed = (refusal.details or {}).get("problems", [whole.as_dict()])
    return [problem for problem in listed if problem["severity"] == "error"][:100]


def _settle(
    firing: Firing,
    state: Firing.State,
    reason: str = "",
    problems: list[dict[str, Any]] | None = None,
) -> Firing:
    firing.state, firing.reason, firing.problems = state, reason, problems or []
    firing.created_at = timezone.now()
    firing.save()
    return firing
