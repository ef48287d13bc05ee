"""Storing, merging and deleting shared secrets."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from catalog.refusals import within_limits
from catalog.secrets.merges import merges_in
from catalog.secrets.queries import shared_secrets
from catalog.secrets.uses import Uses
from catalog.settings.actions import delete_value
from catalog.settings.models import SHARED, SettingValue, SharedSecret
from cliq.core.documents import UNSTORABLE
from cliq.core.limits import MAX_SETTING_BYTES, require_size
from cliq.core.secrecy import MASK
from cliq.core.templates import SECRET_NAME, SECRET_NAME_RULE
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, InvalidError, NotFoundError
from hub.encryption.cipher import encrypt
from hub.orgs.models import Realm

_MOST_NAMED = 10


@transaction.atomic
def set_secret(
    access: Access, name: str, value: str, realm: Realm | None, expires_at: datetime | None = None
) -> SharedSecret:
    """An expiry date belongs to one value, so a new value does not keep the old one's."""
    _require_writable(access, name, realm)
    _require_name(name)
    _require_value(value)
    fields = {
        "ciphertext": encrypt(value),
        "is_secret": True,
        "updated_by": access.actor.label,
        "updated_at": timezone.now(),
        "expires_at": expires_at,
        "expiry_mailed_at": None,
    }
    secret, _ = SharedSecret.objects.update_or_create(
        org=access.org, realm=realm, agent=SHARED, key=name, defaults=fields
    )
    _record(access, AuditAction.SECRET_SET, secret, expires=_day(expires_at))
    return secret


@transaction.atomic
def set_expiry(access: Access, secret: SharedSecret, expires_at: datetime | None) -> None:
    access.require(Permission.SET_REALM_VALUES)
    _require_writable(access, secret.key, secret.realm)
    if expires_at != secret.expires_at:
        secret.expires_at = expires_at
        SharedSecret.objects.filter(id=secret.id).update(
            expires_at=expires_at, expiry_mailed_at=None
        )
        _record(access, AuditAction.SECRET_EXPIRY, secret, expires=_day(expires_at) or "never")


@transaction.atomic
def delete_secret(access: Access, secret: SettingValue, *, force: bool = False) -> None:
    """A shared one, or an agent's, even if that agent is no longer registered."""
    access.require(Permission.SET_REALM_VALUES)
    if secret.name:
        _delete_shared(access, secret, force=force)
    else:
        delete_value(access, secret)


@transaction.atomic
def merge_secrets(access: Access, merge_id: str, name: str) -> SettingValue:
    """`name` is for the shared secret, unless one has the value already."""
    access.require(Permission.SET_ORG_VALUES)
    access.org.lock()
    merge = next((each for each in merges_in(access.org) if each.id == merge_id), None)
    if merge is None:
        raise NotFoundError("Those secrets have changed, and are no longer equal.")
    secret = merge.shared
    if secret is None:
        if shared_secrets(access.org).filter(key=name).exists():
            raise ConflictError(f"Another value is stored as `{name}`.", field="name")
        secret = set_secret(access, name, merge.settings[0].value.text or "", merge.realm)
    SettingValue.objects.filter(id__in=[each.id for each in merge.settings]).update(
        link=secret.key,
        ciphertext=encrypt(""),
        updated_by=access.actor.label,
        updated_at=timezone.now(),
    )
    _record(access, AuditAction.SECRET_MERGE, secret, settings=list(map(str, merge.settings)))
    return secret


def _delete_shared(access: Access, secret: SettingValue, *, force: bool) -> None:
    """Its links stay, so that storing it again mends them all."""
    _require_writable(access, secret.key, secret.realm)
    uses = [str(use) for use in Uses(access.org).of(secret.key, secret.realm)]
    if uses and not force:
        more = f" and {len(uses) - _MOST_NAMED} more" if len(uses) > _MOST_NAMED else ""
        raise ConflictError(
            f"`{secret}` is used by {', '.join(uses[:_MOST_NAMED])}{more}. "
            "Use `force` to delete it anyway.",
            details={"used_by": uses},
        )
    if SharedSecret.objects.filter(id=secret.id).delete()[0]:
        _record(access, AuditAction.SECRET_DELETE, secret, used_by=uses)


def _require_writable(access: Access, name: str, realm: Realm | None) -> None:
    """It takes the lock that linking takes, so that no use appears behind a check."""
    access.require(Permission.SET_REALM_VALUES)
    if realm is None:
        access.require(Permission.SET_ORG_VALUES)
    else:
        access.require_use_of(realm)
    access.org.lock()
    # Or an operator could change an MCP server's secret, by overriding what that points at.
    if not access.has(Permission.MANAGE_MCP) and any(
        use.is_mcp for use in Uses(access.org).of(name, realm)
    ):
        access.require(Permission.MANAGE_MCP)


def _require_name(name: str) -> None:
    if not SECRET_NAME.fullmatch(name):  # it is not repeated, since it may be the value
        raise InvalidError(f"That cannot name a secret. {SECRET_NAME_RULE}", field="name")


def _require_value(value: str) -> None:
    if value.strip() in ("", MASK):
        raise InvalidError("Give the secret's value.", field="value")
    if UNSTORABLE.search(value):
        raise InvalidError("The value holds a character that is no text.", field="value")
    with within_limits("value"):
        require_size(len(value.encode()), MAX_SETTING_BYTES, "The value")


def _day(moment: datetime | None) -> str | None:
    return moment.date().isoformat() if moment else None


def _record(access: Access, action: AuditAction, secret: SettingValue, **facts: object) -> None:
    facts["realm"] = secret.realm and secret.realm.slug
    audit.record(access, action, secret, **{name: fact for name, fact in facts.items() if fact})
