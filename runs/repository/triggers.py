"""The `triggers` of cliq.yml. One is known by its team and its name."""

import shlex
from typing import Any

from django.db import transaction

from catalog.teams.queries import ref_of
from cliq.core.documents import Node
from cliq.core.wording import quote, suggest, with_hint
from hub.api.bodies import parse
from hub.common.errors import InvalidError, RefusalError
from hub.orgs.queries import get_realm
from runs.daemons.queries import daemons_of
from runs.repository.plan import Plan
from runs.triggers import actions
from runs.triggers.bodies import NewTrigger, TriggerFields
from runs.triggers.makers import lapse_of
from runs.triggers.models import Trigger
from runs.triggers.queries import triggers_of

_DEFAULTS = {"timezone": "UTC", "overlap": "skip", "enabled": True}


def label_of(trigger: Trigger) -> str:
    return f"{trigger.team}: {trigger.name}"


def describe(trigger: Trigger) -> dict[str, Any]:
    timing = ("cron", "timezone", "overlap", "match", "once_per")
    return _without_defaults(
        {
            "name": trigger.name,
            "team": trigger.team_label.removeprefix(f"@{trigger.org.slug}/"),
            "kind": str(trigger.kind),
            "realm": None if trigger.realm.is_default else trigger.realm.slug,
            "enabled": trigger.is_enabled,
            **{name: getattr(trigger, name) or None for name in timing},
            **dict(sorted(trigger.order.items())),
        }
    )


def apply(plan: Plan, triggers: Node) -> None:
    stored = {label_of(trigger): trigger for trigger in triggers_of(plan.access)}
    seen = set()
    for node in triggers.children():
        label, daemon = _label_at(plan, node), node["daemon_id"].value
        if label in seen:
            plan.refuse(node["name"], "duplicate_name", f"{quote(label)} is here twice.")
        elif daemon and not daemons_of(plan.access).filter(key=daemon).exists():
            plan.lack("daemon", daemon, f"the trigger {label}")
        else:
            with plan.step(node):
                _apply(plan, node, stored.get(label))
        seen.add(label)


def prune(plan: Plan, triggers: Node) -> None:
    kept = {_label_at(plan, node) for node in triggers.children()}
    for trigger in (each for each in triggers_of(plan.access) if label_of(each) not in kept):
        with plan.step(None):
            actions.delete(plan.access, trigger.id)
            plan.note("remove", "trigger", label_of(trigger))


def _label_at(plan: Plan, node: Node) -> str:
    team = node["team"].value
    try:
        team = ref_of(plan.access.org, team).unpinned
    except RefusalError:
        team = quote(team)  # saving it says what is wrong
    return f"{team}: {node['name'].value.strip()}"


def _apply(plan: Plan, node: Node, trigger: Trigger | None) -> None:
    if trigger is None:
        trigger = actions.create(plan.access, _fields(plan, node)).trigger
        command = f"cliq trigger replace-secret {shlex.quote(str(trigger))}"
        detail = trigger.cron or f"`{command}` gives its address and a secret for the sender."
        plan.note("create", "trigger", label_of(trigger), detail)
        return
    if trigger.kind != node["kind"].value:
        message = f"`{trigger}` is a {trigger.kind}, and stays one. Give the new one another name."
        raise InvalidError(message, field="kind")
    before = describe(trigger)
    if before != _without_defaults(node.value):
        with transaction.atomic():
            after = describe(actions.update(plan.access, trigger.id, _fields(plan, node)).trigger)
            if changed := [key for key in after | before if after.get(key) != before.get(key)]:
                plan.note("change", "trigger", label_of(trigger), ", ".join(changed))
                return
            transaction.set_rollback(True)  # it was only spelt otherwise, so it keeps its maker
    lapse = lapse_of(trigger)
    # A CI's token is replaced from time to time. A webhook's secret may have left with its maker.
    if lapse and trigger.is_schedule and trigger.is_enabled and trigger.maker_token:
        actions.update(plan.access, trigger.id, _fields(plan, node))
        plan.note("change", "trigger", label_of(trigger), f"It is resumed. {lapse}")
    elif lapse:
        plan.warn(
            node, "trigger_paused", f"`{trigger}` is paused. {lapse}", "Resume it on its page."
        )


def _fields(plan: Plan, node: Node) -> NewTrigger:
    """Every field counts as given, so one that the file leaves out gets its default again."""
    slugs, slug = [realm.slug for realm in plan.access.org.realms.all()], node["realm"].value
    if slug is not None and slug not in slugs:
        raise InvalidError(
            with_hint(f"There is no realm {quote(slug)}.", suggest(slug, slugs)), field="realm"
        )
    realm = get_realm(plan.access, slug=slug)
    fields = parse(
        NewTrigger, {**node.value, "realm_id": realm.id, "is_enabled": node["enabled"].value}
    )
    given = {name: getattr(fields, name) for name in TriggerFields.model_fields}
    return fields.model_copy(update=given | {"overlap": fields.overlap or ""})


def _without_defaults(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value != _DEFAULTS.get(key)}
