"""Creating orgs and realms."""

from django.db import IntegrityError, transaction

from hub.access.actors import Access, Actor
from hub.audit import actions as audit
from hub.audit.models import Deed
from hub.common.errors import ConflictError
from hub.orgs.models import Membership, Org, Realm, Role

BUILTIN_SCOPE = "cliq"


@transaction.atomic
def create_org(actor: Actor, *, slug: str, name: str = "") -> Access:
    """Create an org with its default realm, and make the actor its owner."""
    owner = actor.require_person()
    org = Org(slug=slug, name=name or slug)
    org.require_valid_fields()
    if slug == BUILTIN_SCOPE:
        raise ConflictError(f"`{slug}` is the scope of the built-in teams.", field="slug")
    try:
        org.save()
    except IntegrityError:
        raise ConflictError(f"There is already an org `{slug}`.", field="slug") from None
    Membership.objects.create(org=org, user=owner, role=Role.OWNER)
    Realm.objects.create(org=org, slug="default", name="Default", is_default=True)
    access = Access(actor, org, Role.OWNER)
    audit.record(access, Deed.ORG_CREATE, org)
    return access


@transaction.atomic
def create_realm(access: Access, *, slug: str, name: str) -> Realm:
    realm = Realm(org=access.org, slug=slug, name=name)
    realm.require_valid_fields()
    try:
        realm.save()
    except IntegrityError:
        raise ConflictError(f"There is already a realm `{slug}`.", field="slug") from None
    audit.record(access, Deed.REALM_CREATE, realm)
    return realm
