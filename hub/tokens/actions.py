"""Issuing and revoking tokens."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from cliq.core.secrecy import REALM_TOKEN_PREFIX, TOKEN_PREFIX
from hub.access.actors import Access, Actor
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.accounts.models import User
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.credentials import digest_of, new_credential
from hub.common.errors import UnauthorizedError
from hub.orgs.models import Realm, Role
from hub.orgs.queries import get_realm
from hub.tokens.models import Token
from hub.tokens.queries import get_token, is_an_owners, live_tokens_of

MAX_LIFETIME_DAYS = 3650
_USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class Issued:
    token: Token
    secret: str = field(repr=False)


def issue_user_token(actor: Actor, *, name: str, expires_in_days: int | None = None) -> Issued:
    token = Token(kind=Token.Kind.USER, name=name, user=actor.require_person())
    return _issue(actor, token, expires_in_days)


def issue_login_token(actor: Actor, *, name: str) -> Issued:
    """The token of a CLI login, which ends with the password that it was traded for."""
    token = Token(kind=Token.Kind.USER, name=name, user=actor.require_person(), from_login=True)
    return _issue(actor, token, None)


@transaction.atomic
def issue_service_token(
    access: Access, *, name: str, role: Role, expires_in_days: int | None = None
) -> Issued:
    access = lock_org(access, Permission.MANAGE_TOKENS)
    if role == Role.OWNER:
        access.require(Permission.APPOINT_OWNERS)
    token = Token(kind=Token.Kind.SERVICE, name=name, org=access.org, role=role)
    return _issue(access.actor, token, expires_in_days)


@transaction.atomic
def issue_realm_token(
    access: Access,
    realm: Realm,
    *,
    name: str,
    personal: bool = False,
    expires_in_days: int | None = None,
) -> Issued:
    """A token for daemons. A personal one takes only its maker's runs, and ends when they leave."""
    # Under the lock, so that no token slips past a removal or restriction of the same moment.
    access = lock_org(access, Permission.PAIR_DAEMONS)
    realm = get_realm(access, id=realm.id)
    access.require_use_of(realm)
    user = access.actor.require_person() if personal else None
    token = Token(kind=Token.Kind.REALM, name=name, org=access.org, realm=realm, user=user)
    return _issue(access.actor, token, expires_in_days)


@transaction.atomic
def revoke_token(actor: Actor, token: Token) -> None:
    _require_revocable(actor, token)
    _revoke(actor, token)


def revoke_lapsed_tokens(access: Access, **among: object) -> None:
    """Revoke the personal realm tokens of those who could no longer be given one."""
    personal = live_tokens_of(access.org).exclude(user=None).filter(**among)
    for token in personal.select_related("user", "realm"):
        if not _holder_may_pair(token):
            _revoke(access.actor, token)


def note_use(token: Token) -> None:
    """Keep `last_used_at` true to the minute, so that reads seldom have to write."""
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _USE_PRECISION:
        Token.objects.filter(id=token.id).update(last_used_at=now)


@transaction.atomic
def _issue(actor: Actor, token: Token, expires_in_days: int | None) -> Issued:
    secret = new_credential(REALM_TOKEN_PREFIX if token.kind == Token.Kind.REALM else TOKEN_PREFIX)
    token.digest = digest_of(secret)
    # Through a service token too, so that making a second one does not hide who has a copy.
    token.created_by = actor.user or (actor.token.created_by if actor.token else None)
    if token.user:
        _require_still_signed_in(actor)
        token.from_login |= bool(actor.token and actor.token.from_login)
    if expires_in_days:
        token.expires_at = timezone.now() + timedelta(days=expires_in_days)
    token.require_valid_fields()
    token.save()
    _record(actor, AuditAction.TOKEN_CREATE, token)
    return Issued(token, secret)


def _require_still_signed_in(actor: Actor) -> None:
    """Under the person's lock, so that no token slips past a password change of the same moment."""
    user = actor.require_person()
    now = User.objects.select_for_update(no_key=True).get(id=user.id)
    if actor.token:
        has_ended = not Token.objects.filter(id=actor.token.id, revoked_at=None).exists()
    else:
        has_ended = now.generation != user.generation
    if has_ended:
        raise UnauthorizedError("You have just been signed out. Sign in again.")


def _require_revocable(actor: Actor, token: Token) -> None:
    """Another's token is refused as a missing one is."""
    is_own = token == actor.token or (actor.user and token.user_id == actor.user.id)
    if is_own:
        return
    get_token(actor, token.id)
    if token.org and is_an_owners(token):
        actor.authorize(Permission.REVOKE_OWNERS_TOKENS, org_id=token.org.id)


def _revoke(actor: Actor, token: Token) -> None:
    if Token.objects.filter(id=token.id, revoked_at=None).update(revoked_at=timezone.now()):
        _record(actor, AuditAction.TOKEN_REVOKE, token)


def _holder_may_pair(token: Token) -> bool:
    return token.realm is not None and any(
        access.org == token.org
        and access.has(Permission.PAIR_DAEMONS)
        and access.may_use(token.realm)
        for access in Actor(token.user).accesses
    )


def _record(actor: Actor, action: AuditAction, token: Token) -> None:
    facts = {"type": token.kind, "role": token.role, "realm": token.realm and token.realm.slug}
    details: dict[str, Any] = {key: value for key, value in facts.items() if value}
    if token.org:
        audit.record_in(token.org, actor, action, token, **details)
    else:
        audit.record_personal(actor, action, token, **details)
