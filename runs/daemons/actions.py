"""Pairing a daemon, hearing from it, draining it, and letting it go."""

import json
import uuid
from typing import Any

from django.db import transaction
from django.utils import timezone

from cliq.core.secrecy import MASK, MCP_SECRET_PREFIX, looks_secret
from cliq.protocol.daemons import Heartbeat, Registration
from cliq.protocol.inventory import Inventory
from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, ForbiddenError
from hub.tokens.models import Token
from hub.tokens.queries import only_live
from runs.daemons import liveness
from runs.daemons.likeness import note_likeness
from runs.daemons.models import Daemon
from runs.daemons.programs import keep_programs
from runs.dispatch.handout import hand_out_soon
from runs.reports.redaction import redactor_for


def register_daemon(token: Token, registration: Registration) -> Daemon:
    """An id stays bound to the token that registered it, until that token ends."""
    assert token.org_id
    sent = registration.inventory
    return _register(
        token, registration, _stored(token.org_id, token.realm_id, sent) if sent else ""
    )


@transaction.atomic
def _register(token: Token, registration: Registration, inventory_json: str) -> Daemon:
    assert token.org
    assert token.realm
    token.org.lock()
    key = registration.daemon_id or str(uuid.uuid4())
    if only_live(Token.objects.filter(daemons__key=key).exclude(id=token.id)).exists():
        raise ConflictError(
            "Another token has registered this daemon's id. Revoke that, or choose another id.",
            field="daemon_id",
        )
    identity = {"org": token.org, "key": key, "realm": token.realm, "owner": token.user}
    # In another realm, or for another person, it must not inherit the earlier daemon's runs.
    for earlier in Daemon.objects.filter(org=token.org, key=key).exclude(**identity):
        _forget(earlier)
    # Locked, or saving it could undo a drain.
    known = Daemon.objects.select_for_update(no_key=True).filter(**identity).first()
    daemon = known or Daemon(**identity)
    is_new_pairing = daemon.token_id != token.id
    daemon.token, daemon.capacity = token, registration.capacity
    daemon.instance_id, daemon.hostname = registration.instance_id, registration.hostname
    daemon.name = (registration.name or daemon.hostname or key)[:200]
    daemon.version, daemon.features = registration.version, sorted(set(registration.features))
    daemon.labels, daemon.inventory_json = sorted(set(registration.labels)), inventory_json
    daemon.is_online, daemon.last_heartbeat = True, timezone.now()
    daemon.save()
    keep_programs(daemon, registration.inventory.programs if registration.inventory else None)
    note_likeness(daemon)
    if is_new_pairing:
        actor = Actor(token.user, token)
        audit.record_in(token.org, actor, AuditAction.DAEMON_PAIR, daemon, realm=token.realm.slug)
    return daemon


def hear_from(daemon: Daemon, **fields: Any) -> None:
    Daemon.objects.filter(id=daemon.id).update(
        is_online=True, last_heartbeat=timezone.now(), **fields
    )


def take_heartbeat(daemon: Daemon, beat: Heartbeat) -> None:
    # First, since a write may have to wait, and the list would then miss the runs started since.
    if beat.run_ids is not None:
        liveness.reconcile(daemon, beat.run_ids)
    if beat.inventory is None:
        hear_from(daemon)
        return
    inventory_json = _stored(daemon.org_id, daemon.realm_id, beat.inventory)
    with transaction.atomic():
        hear_from(daemon, inventory_json=inventory_json)
        keep_programs(daemon, beat.inventory.programs)
        note_likeness(daemon)


@transaction.atomic
def deregister_daemon(daemon: Daemon) -> None:
    """It stays paired, so that the runs which wait on it can go on when it is back."""
    liveness.take_offline(daemon, f"The daemon `{daemon}` stopped.", local_runs_go_on=True)


@transaction.atomic
def drain_daemon(access: Access, daemon: Daemon) -> None:
    """It keeps the work that it has, even a run that has been handed to it and not yet started."""
    _require_drainable(access, daemon)
    daemon.realm.lock()  # so that no hand-out which has already chosen it commits afterwards
    if Daemon.objects.filter(id=daemon.id, drained_at=None).update(drained_at=timezone.now()):
        audit.record(access, AuditAction.DAEMON_DRAIN, daemon, realm=daemon.realm.slug)


@transaction.atomic
def resume_daemon(access: Access, daemon: Daemon) -> None:
    _require_drainable(access, daemon)
    if Daemon.objects.filter(id=daemon.id, drained_at__isnull=False).update(drained_at=None):
        audit.record(access, AuditAction.DAEMON_RESUME, daemon, realm=daemon.realm.slug)
        hand_out_soon(daemon.realm_id)


def may_drain(access: Access, daemon: Daemon) -> bool:
    try:
        _require_drainable(access, daemon)
    except ForbiddenError:
        return False
    return True


def _require_drainable(access: Access, daemon: Daemon) -> None:
    access.require(Permission.PAIR_DAEMONS)
    if daemon.owner_id is None:
        access.require_use_of(daemon.realm)
    elif not may_remove(access, daemon):
        raise ForbiddenError(
            f"`{daemon}` is a personal daemon. Only its owner or an admin drains or resumes it."
        )


def may_remove(access: Access, daemon: Daemon) -> bool:
    is_own = daemon.owner_id is not None and daemon.owner == access.actor.user
    return access.has(Permission.PAIR_DAEMONS if is_own else Permission.MANAGE_REALMS)


def require_removable(access: Access, daemon: Daemon) -> None:
    if not may_remove(access, daemon):
        access.require(Permission.MANAGE_REALMS)


@transaction.atomic
def remove_daemon(access: Access, daemon: Daemon) -> None:
    """Its token is left alone, since other daemons may share it."""
    require_removable(access, daemon)
    audit.record(access, AuditAction.DAEMON_REMOVE, daemon)
    _forget(daemon)


def _forget(daemon: Daemon) -> None:
    """Locks go in the order in which everything else takes them: org, realm, daemon, runs."""
    daemon.realm.lock()  # or it could be handed a run meanwhile
    daemon.lock()
    runs = daemon.runs.order_by("created_at").select_for_update(no_key=True)
    list(runs.values_list("id"))  # all of them, since the deletion changes each
    liveness.abandon_runs(daemon, f"The daemon `{daemon}` was removed.")
    daemon.delete()


def _stored(org_id: uuid.UUID, realm_id: uuid.UUID | None, inventory: Inventory) -> str:
    """A daemon should mask its secrets itself. The Hub does not rely on that."""
    redactor = redactor_for(org_id, realm_id)
    settings = {
        key: MASK if looks_secret(key) or MCP_SECRET_PREFIX in key else redactor.text(text)
        for key, text in inventory.settings.items()
    }
    faults = list(map(redactor.text, inventory.faults))
    builds = [{**b.model_dump(), "error": redactor.text(b.error)} for b in inventory.builds]
    sent = inventory.model_dump(exclude={"programs"})
    return json.dumps(
        {**sent, "settings": settings, "faults": faults, "builds": builds},
        sort_keys=True,
        separators=(",", ":"),
    )
