"""`cortex/…`: a realm's entities, for people and for the realm's daemons."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema
from rest_framework import serializers

from cliq.core.cortex import CortexError, Selector
from cliq.protocol.fields import Name, TxId
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import OwnedId, Uuid
from hub.api.serializers import EpochMillis, Reply, TextOrNull, flag, page_of
from hub.common.errors import InvalidError, NotFoundError
from hub.common.paging import Page
from hub.orgs.bodies import RealmId
from hub.orgs.models import Realm
from hub.orgs.queries import get_realm
from runs.callers import DAEMONS_TOO, token_of
from runs.cortex import actions, queries
from runs.cortex.models import Entity

JsonObject = Annotated[Any, WithJsonSchema({"type": "object"})]  # `cliq.core.cortex` checks it


class EntityReply(Reply):
    id = serializers.UUIDField()
    entity = serializers.CharField(source="name")
    data = serializers.DictField()  # type: ignore[assignment]
    run_id = serializers.UUIDField(allow_null=True)
    phase = TextOrNull()
    written_by = serializers.CharField()
    written_at = EpochMillis()


class InRealm(OrgBody):
    realm_id: RealmId | None = Field(
        None, description="By default, the org's default realm, or a daemon's own."
    )


class Question(InRealm, PagedBody):
    selector: JsonObject = Field({}, description="An `entity`, and fields that the data must have.")


@endpoint(page_of(EntityReply), policy=DAEMONS_TOO)
def query(call: Call, body: Question) -> Page[Entity]:
    """List a realm's entities that match a selector, the oldest first"""
    if call.actor.is_daemon:
        realm = _own_realm(call, body)
    else:
        realm = get_realm(call.authorize(Permission.READ), id=body.realm_id)
    try:
        selector = Selector.read(body.selector)
    except CortexError as error:
        raise InvalidError(error.message, field=error.field) from None
    return body.page_of(queries.matching(realm, selector))


class NewEntity(InRealm):
    entity: Annotated[Any, WithJsonSchema({"type": "string"})] = Field(
        description="What kind of thing it is, such as `coding_standard`."
    )
    data: JsonObject
    tx_id: TxId | None = Field(None, description="A repeat with the same one changes nothing.")
    run_id: Uuid | None = Field(None, description="From a daemon: a run that it holds.")
    lease_id: Uuid | None = None
    phase: Name = ""


@endpoint(EntityReply(), policy=DAEMONS_TOO)
def write(call: Call, body: NewEntity) -> Entity:
    """Store an entity, in place of any of that name with the same `data.id`"""
    sent = actions.Write(entity=body.entity, data=body.data, tx_id=body.tx_id)
    if call.actor.is_daemon:
        _own_realm(call, body)
        source = (body.run_id, body.lease_id, body.phase)
        return actions.write_from_daemon(token_of(call), sent, *source)
    access = call.authorize(Permission.WRITE_CORTEX)
    if body.run_id:
        raise InvalidError("Only a run's daemon can write in its name.", field="run_id")
    return actions.write_entity(access, get_realm(access, id=body.realm_id), sent)


class EntityRef(OrgBody):
    id: Annotated[Uuid, OwnedId(Entity, org_path="realm__org")]


@endpoint(flag("deleted"))
def delete(call: Call, body: EntityRef) -> dict[str, bool]:
    """Delete an entity"""
    access = call.authorize(Permission.WRITE_CORTEX)
    actions.delete_entity(access, queries.get_entity(access, body.id))
    return {"deleted": True}


def _own_realm(call: Call, body: InRealm) -> Realm:
    realm = token_of(call).realm
    assert realm
    if body.realm_id not in (None, realm.id) or body.org_id not in (None, realm.org_id):
        raise NotFoundError("A daemon reaches only its own realm's Cortex.")
    return realm
