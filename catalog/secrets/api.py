"""`secrets/…`."""

from typing import Annotated, Any

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers

from catalog.secrets import actions, queries
from catalog.secrets.uses import with_uses
from catalog.settings.models import SettingValue, SharedSecret
from catalog.settings.queries import get_secret, secrets_of
from cliq.core.settings.secret_warnings import secret_warnings
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, Result, endpoint
from hub.api.fields import Boolean, OwnedId, Text, Timestamp, UntrimmedOrBlank, Uuid
from hub.api.serializers import EpochMillis, Problem, Reply, flag, page_of
from hub.common.errors import InvalidError
from hub.common.paging import Page
from hub.orgs.bodies import RealmId
from hub.orgs.models import Org, Realm
from hub.orgs.queries import optional_realm

_with_settings = extend_schema(tags=["settings"])


class SecretLevel(OrgBody):
    realm_id: RealmId | None = Field(None, description="Without it, the org's own level.")

    def realm_in(self, access: Access) -> Realm | None:
        return optional_realm(access, id=self.realm_id)


class NewSecret(SecretLevel):
    name: Text = Field(description="Such as `GITHUB_TOKEN`.")
    value: UntrimmedOrBlank = Field(repr=False)
    expires_at: Timestamp | None = None


class SecretRef(SecretLevel):
    secret_id: Annotated[Uuid, OwnedId(SettingValue)] | None = None
    name: Text | None = Field(None, description="Of a shared secret, in place of `secret_id`.")

    def shared_in(self, access: Access) -> SharedSecret:
        if self.secret_id:
            return queries.get_shared_secret(access, self.secret_id)
        if self.name is None:
            raise InvalidError("Give `secret_id`, or a shared secret's `name`.", field="secret_id")
        return queries.get_named_secret(access.org, self.name, self.realm_in(access))


class SecretExpiry(SecretRef):
    expires_at: Timestamp | None = Field(None, description="Without it, the secret has none.")


class SecretRemoval(SecretRef):
    force: Boolean = Field(False, description="Delete a shared secret that is in use.")


class SecretUse(Reply):
    kind = serializers.CharField(help_text="`setting`, `mcp_server` or `team`.")
    name = serializers.CharField(help_text="Of the agent, the saved server or the team.")
    key = serializers.CharField(allow_blank=True)
    realm_id = serializers.UUIDField(source="realm.id", allow_null=True)


class SecretReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField(allow_null=True, help_text="Only a shared secret has one.")
    agent = serializers.CharField(allow_blank=True, help_text="Empty for a shared secret.")
    key = serializers.CharField()
    realm_id = serializers.UUIDField(allow_null=True)
    unreadable = serializers.BooleanField(source="is_unreadable")
    updated_by = serializers.CharField()
    updated_at = EpochMillis()
    used_by = SecretUse(many=True)
    expires_at = EpochMillis(allow_null=True)
    last_sent_at = EpochMillis(allow_null=True, help_text="To a daemon, if it is a shared one.")


@_with_settings
@endpoint(page_of(SecretReply))
def get_secrets(call: Call, body: PagedBody) -> Page[SettingValue]:
    """List the org's secrets, with where each is set and what uses the shared ones"""
    org = call.authorize(Permission.SET_ORG_VALUES).org
    page = body.page_of(secrets_of(org))
    _annotate(org, *page.items)
    return page


@_with_settings
@endpoint(SecretReply(), extra={"problems": Problem(many=True, required=False)})
def set_secret(call: Call, body: NewSecret) -> Result:
    """Store or replace a shared secret, for the org or for one realm"""
    access = call.authorize(Permission.SET_REALM_VALUES)
    realm = body.realm_in(access)
    secret = actions.set_secret(access, body.name, body.value, realm, body.expires_at)
    _annotate(access.org, secret)
    warnings = secret_warnings({body.name: body.value})
    return Result(secret, extra={"problems": warnings} if warnings else {})


@_with_settings
@endpoint(SecretReply())
def set_expiry(call: Call, body: SecretExpiry) -> SharedSecret:
    """Change or remove a shared secret's expiry date, and keep its value"""
    access = call.authorize(Permission.SET_REALM_VALUES)
    secret = body.shared_in(access)
    actions.set_expiry(access, secret, body.expires_at)
    _annotate(access.org, secret)
    return secret


@_with_settings
@endpoint(flag("deleted"))
def delete_secret(call: Call, body: SecretRemoval) -> dict[str, Any]:
    """Delete a shared secret, or an agent's, even if that agent is no longer registered"""
    access = call.authorize(Permission.SET_REALM_VALUES)
    secret = get_secret(access, body.secret_id) if body.secret_id else body.shared_in(access)
    actions.delete_secret(access, secret, force=body.force)
    return {"deleted": True}


def _annotate(org: Org, *secrets: SettingValue) -> None:
    for secret, uses in with_uses(org, secrets):
        vars(secret)["used_by"] = uses
