"""Telling people that a trigger started nothing."""

from datetime import timedelta

from django.utils import timezone

from cliq.core.wording import with_hint
from hub.accounts.models import User
from hub.common.addresses import hub_url
from hub.notices.actions import mail
from hub.orgs.queries import admin_users, insiders_of
from runs.triggers.models import Firing, Trigger

_QUIET = timedelta(hours=1)


def tell_of_refusal(firing: Firing) -> None:
    """A schedule may be refused every minute, so the same problems are mailed once an hour."""
    trigger = firing.trigger
    mailed = trigger.firings.filter(is_mailed=True, created_at__gt=timezone.now() - _QUIET)
    if any(_codes(each) == _codes(firing) for each in mailed):
        return
    trigger.firings.filter(id=firing.id).update(is_mailed=True)
    lines = [with_hint(each.message, each.hint) for each, _ in firing.findings[:20]]
    readers = _maker_of(trigger) or admin_users(trigger.org)
    mail(trigger.org, readers, f"{trigger}: no run was started", _mail_body(trigger, *lines))


def tell_of_pause(trigger: Trigger) -> None:
    """The admins too, since its maker may be gone."""
    readers = [*admin_users(trigger.org), *_maker_of(trigger)]
    remedy = "It starts no run until someone who may run the team resumes it."
    mail(trigger.org, readers, f"{trigger}: paused", _mail_body(trigger, trigger.lapse, remedy))


def _maker_of(trigger: Trigger) -> list[User]:
    """Nobody, if the trigger is hidden from its maker."""
    insiders = insiders_of(trigger.org, trigger.realm)
    return list(User.objects.filter(memberships__in=insiders.filter(user=trigger.maker)))


def _codes(firing: Firing) -> set[str]:
    return {problem["code"] for problem in firing.problems}


def _mail_body(trigger: Trigger, *paragraphs: str) -> str:
    heading = f"{trigger}, a {trigger.kind} that starts {trigger.team_label}"
    return "\n\n".join([heading, *paragraphs, hub_url() + trigger.path])
