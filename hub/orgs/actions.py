"""Creating, changing and deleting orgs and realms."""

from collections.abc import Collection
from uuid import UUID

from django.db import IntegrityError, transaction

from cliq.core.builtins import BUILTIN_SCOPE
from hub.access.actors import Access, Actor
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, InvalidError
from hub.orgs.dependants import delete_with_dependants
from hub.orgs.models import Membership, Org, Realm, Role
from hub.orgs.queries import get_realm, service_tokens_of
from hub.tokens.actions import revoke_lapsed_tokens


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
    audit.record(access, AuditAction.ORG_CREATE, org)
    return access


@transaction.atomic
def rename_org(access: Access, *, name: str) -> Access:
    """The slug stays, since it is in the name of every team."""
    access = lock_org(access, Permission.MANAGE_ORG)
    org = access.org
    if name != org.name:
        before, org.name = org.name, name
        org.require_valid_fields()
        org.save(update_fields=["name"])
        audit.record(access, AuditAction.ORG_UPDATE, org, name=name, was=before)
    return access


@transaction.atomic
def delete_org(access: Access, *, confirm: str) -> None:
    access = lock_org(access, Permission.DELETE_ORG)
    if confirm != access.org.slug:
        raise InvalidError(f"To delete this org, confirm with `{access.org}`.", field="confirm")
    # Recorded outside the org, whose own log goes with it.
    audit.record_in(
        None, access.actor, AuditAction.ORG_DELETE, access.org, org_id=str(access.org.id)
    )
    delete_with_dependants(access.org)


@transaction.atomic
def create_realm(
    access: Access,
    *,
    slug: str,
    name: str,
    is_restricted: bool | None = None,
    is_private: bool | None = None,
    user_ids: Collection[UUID] = (),
    token_ids: Collection[UUID] = (),
) -> Realm:
    access = lock_org(access, Permission.MANAGE_REALMS)
    realm = Realm(org=access.org, slug=slug, name=name, **_restriction(is_restricted, is_private))
    _save(realm)
    details: dict[str, object] = {"is_restricted": realm.is_restricted}
    if realm.is_private:
        details["is_private"] = True
    details |= _name_members(realm, user_ids) | _name_tokens(realm, token_ids)
    audit.record(access, AuditAction.REALM_CREATE, realm, **details)
    return realm


@transaction.atomic
def update_realm(
    access: Access,
    realm_id: UUID,
    *,
    slug: str | None = None,
    name: str | None = None,
    is_restricted: bool | None = None,
    is_private: bool | None = None,
    user_ids: Collection[UUID] | None = None,
    token_ids: Collection[UUID] | None = None,
) -> Realm:
    """Change what is given, and keep the rest."""
    access = lock_org(access, Permission.MANAGE_REALMS)
    realm = get_realm(access, id=realm_id)
    target = realm.slug
    changes: dict[str, object] = {}
    given = {"slug": slug, "name": name, **_restriction(is_restricted, is_private)}
    for field, value in given.items():
        if value not in (None, getattr(realm, field)):
            setattr(realm, field, value)
            changes[field] = value
    _save(realm)
    if user_ids is not None:
        changes |= _name_members(realm, user_ids)
    if token_ids is not None:
        changes |= _name_tokens(realm, token_ids)
    if changes:
        audit.record(access, AuditAction.REALM_UPDATE, target, **changes)
        revoke_lapsed_tokens(access, realm=realm)
    return realm


@transaction.atomic
def change_realm_members(
    access: Access,
    realm_id: UUID,
    user_ids: Collection[UUID],
    token_ids: Collection[UUID],
    *,
    add: bool,
) -> Realm:
    """Add or remove these alone. The lists are read under the lock, so no other change is lost."""
    realm = get_realm(lock_org(access, Permission.MANAGE_REALMS), id=realm_id)
    change = set[UUID].union if add else set[UUID].difference
    return update_realm(
        access,
        realm_id,
        user_ids=change(set(realm.user_ids), user_ids),
        token_ids=change(set(realm.token_ids), token_ids),
    )


@transaction.atomic
def delete_realm(access: Access, realm_id: UUID) -> None:
    access = lock_org(access, Permission.MANAGE_REALMS)
    realm = get_realm(access, id=realm_id)
    if realm.is_default:
        raise ConflictError(f"`{realm}` is the default realm, which an org always keeps.")
    audit.record(access, AuditAction.REALM_DELETE, realm)
    delete_with_dependants(realm)


def _restriction(is_restricted: bool | None, is_private: bool | None) -> dict[str, bool]:
    """The flags that were given, and what follows from them: a private realm is restricted."""
    if is_private and is_restricted is False:
        raise InvalidError("A private realm is always restricted.", field="is_private")
    if is_private or is_restricted is False:
        is_restricted = is_private = bool(is_private)
    flags = {"is_restricted": is_restricted, "is_private": is_private}
    return {name: flag for name, flag in flags.items() if flag is not None}


def _save(realm: Realm) -> None:
    realm.require_valid_fields()
    try:
        realm.save()
    except IntegrityError:
        raise ConflictError(f"There is already a realm `{realm}`.", field="slug") from None


def _name_members(realm: Realm, user_ids: Collection[UUID]) -> dict[str, list[str]]:
    """Make these the realm's members, and say who was added and who removed."""
    members = {member.user_id: member for member in realm.org.memberships.select_related("user")}
    if stranger := next((id for id in user_ids if id not in members), None):
        raise InvalidError(f"{realm.org} has no member with the id {stranger}.", field="user_ids")
    before, after = set(realm.members.select_related("user")), {members[id] for id in user_ids}
    realm.members.set(after)
    moves = {"added": after - before, "removed": before - after}
    return {move: sorted(map(str, moved)) for move, moved in moves.items() if moved}


def _name_tokens(realm: Realm, token_ids: Collection[UUID]) -> dict[str, list[str]]:
    """Make these the realm's service tokens, and say which were added and which removed."""
    tokens = {token.id: token for token in service_tokens_of(realm.org)}
    if unknown := next((id for id in token_ids if id not in tokens), None):
        message = f"{realm.org} has no service token with the id {unknown}."
        raise InvalidError(message, field="token_ids")
    before, after = {tokens[id] for id in realm.token_ids}, {tokens[id] for id in token_ids}
    realm.service_tokens.set(after)
    moves = {"tokens_added": after - before, "tokens_removed": before - after}
    return {move: sorted(map(str, moved)) for move, moved in moves.items() if moved}
