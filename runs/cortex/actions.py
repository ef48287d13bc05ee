"""Writing and deleting entities. A realm takes one change at a time."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from cliq.core.cortex import MAX_ENTITIES, Content, CortexError, digest_of, terms_of, text_of
from cliq.core.redaction import Redactor
from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from hub.orgs.models import Realm
from hub.tokens.models import Token
from runs.cortex.models import Entity, EntityTerm, EntityWrite
from runs.history.models import MAY_BE_GOING, Run
from runs.reports.redaction import redactor_for

WRITES_KEPT_FOR = timedelta(days=30)

_NOT_HELD = "This daemon does not hold that run."


@dataclass(frozen=True, kw_only=True)
class Write:
    """As it was sent, with any secrets still in it."""

    entity: str
    data: dict[str, Any]
    tx_id: str | None = None


def write_entity(access: Access, realm: Realm, write: Write) -> Entity:
    access.require(Permission.WRITE_CORTEX)
    access.require_use_of(realm)
    actor, content = access.actor, _redacted(write, redactor_for(realm.org_id, realm.id))
    writer = actor.user or actor.token
    receipt = digest_of(str(writer and writer.id), write.tx_id) if write.tx_id else None
    with transaction.atomic():
        realm.lock()
        if earlier := _taken_before(realm, receipt, content):
            return earlier
        entity = _store(realm, content, receipt, written_by=actor.label, run=None, phase="")
        _audit(access, AuditAction.CORTEX_WRITE, entity)
        return entity


def write_from_daemon(
    token: Token, write: Write, run_id: UUID | None, lease_id: UUID | None, phase: str
) -> Entity:
    """Like a daemon's reports, it leaves no audit event."""
    realm = token.realm
    assert realm
    ever_held = Run.objects.filter(realm=realm, holders__token=token).only("root", "name")
    run = ever_held.filter(id=run_id).first() if run_id else None
    if run_id and run is None:
        raise ForbiddenError(_NOT_HELD, field="run_id")
    redactor = redactor_for(realm.org_id, realm.id, run)
    content, phase = _redacted(write, redactor), redactor.text(phase)
    receipt = digest_of(str(run_id or token.id), write.tx_id) if write.tx_id else None
    with transaction.atomic():
        realm.lock()
        if earlier := _taken_before(realm, receipt, content):
            return earlier
        if run and not _is_held(run, token, lease_id):
            raise ForbiddenError(_NOT_HELD, field="run_id")
        writer = run.name if run else Actor(token=token).label
        return _store(realm, content, receipt, written_by=writer, run=run, phase=phase)


@transaction.atomic
def delete_entity(access: Access, entity: Entity) -> None:
    access.require(Permission.WRITE_CORTEX)
    access.require_use_of(entity.realm)
    entity.realm.lock()
    if not Entity.objects.filter(id=entity.id).delete()[0]:
        raise NotFoundError("Cortex has no such entity.")
    _audit(access, AuditAction.CORTEX_DELETE, entity)


def forget_old_writes() -> None:
    """A run's last as long as the run, since it can be resumed."""
    cutoff = timezone.now() - WRITES_KEPT_FOR
    EntityWrite.objects.filter(run=None, created_at__lt=cutoff).delete()


def _redacted(write: Write, redactor: Redactor) -> Content:
    """Before the lock, which on SQLite stops every other writer."""
    try:
        sent = Content.read(write.entity, write.data)
        return Content.read(redactor.text(sent.entity), redactor.value(sent.data))
    except CortexError as error:
        raise InvalidError(error.message, field=error.field) from None


def _is_held(run: Run, token: Token, lease_id: UUID | None) -> bool:
    held = Run.objects.filter(MAY_BE_GOING, id=run.root_id or run.id, daemon__token=token)
    return (held.filter(lease_id=lease_id) if lease_id else held).exists()


def _taken_before(realm: Realm, receipt: str | None, content: Content) -> Entity | None:
    """The entity as it now is, or if it has been deleted, as it was sent."""
    earlier = EntityWrite.objects.filter(realm=realm, digest=receipt).first() if receipt else None
    if earlier is None:
        return None
    gone = Entity(id=earlier.entity_id, name=content.entity, data_json=text_of(content.data))
    return realm.entities.filter(id=earlier.entity_id).first() or gone


def _store(
    realm: Realm,
    content: Content,
    receipt: str | None,
    *,
    written_by: str,
    run: Run | None,
    phase: str,
) -> Entity:
    entity = realm.entities.filter(key=content.key).first() if content.key else None
    if entity:
        entity.terms.all().delete()
    elif realm.entities.count() >= MAX_ENTITIES:
        raise ConflictError(f"A realm holds at most {MAX_ENTITIES:,} entities. Delete some first.")
    else:
        entity = Entity(realm=realm, name=content.entity)
        entity.key = content.key or entity.id.hex
    entity.data_json, entity.written_at = text_of(content.data), timezone.now()
    entity.written_by, entity.run, entity.phase = written_by, run, phase
    entity.save()
    terms = terms_of(str(realm.id), content.data)
    EntityTerm.objects.bulk_create(EntityTerm(entity=entity, digest=term) for term in terms)
    if receipt:
        EntityWrite.objects.create(realm=realm, digest=receipt, entity_id=entity.id, run=run)
    return entity


def _audit(access: Access, action: AuditAction, entity: Entity) -> None:
    audit.record(access, action, entity, realm=entity.realm.slug, entity_id=str(entity.id))
