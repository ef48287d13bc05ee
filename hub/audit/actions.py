"""Writing to the audit log, inside the transaction of the write that is recorded."""

from typing import Any

from hub.access.actors import Access, Actor
from hub.audit.models import AuditAction, AuditEvent
from hub.common.sql import insert
from hub.orgs.models import Org


def record(access: Access, action: AuditAction, target: object, /, **details: Any) -> None:
    record_in(access.org, access.actor, action, target, **details)


def record_personal(actor: Actor, action: AuditAction, target: object, /, **details: Any) -> None:
    """Record a change to a person's own credentials in each org that those open."""
    orgs: list[Org | None] = [access.org for access in actor.accesses]
    for org in orgs or [None]:
        record_in(org, actor, action, target, **details)


def record_in(
    org: Org | None, actor: Actor, action: AuditAction, target: object, /, **details: Any
) -> None:
    event = AuditEvent(
        org=org,
        user=actor.user,
        token_id=actor.token.id if actor.token else None,
        actor=actor.label,
        action=action,
        target=str(target),
        details=details,
    )
    insert(event)
