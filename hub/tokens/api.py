"""`auth/…`."""

from typing import Any

from pydantic import Field
from rest_framework import serializers

from hub.access.permissions import Permission
from hub.api.bodies import Body, OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Boolean, Integer, Text, Uuid
from hub.api.serializers import Reply, flag
from hub.common.errors import InvalidError, NotFoundError
from hub.orgs.models import Realm, Role
from hub.tokens import actions, queries
from hub.tokens.models import Token


class NewToken(OrgBody):
    type: Token.Kind = Token.Kind.USER
    name: Text | None = Field(None, max_length=100)
    realm_ids: list[Uuid] = Field(
        default_factory=list, max_length=100, description="For `realm`: exactly one."
    )
    personal: Boolean = Field(False, description="For `realm`: its daemons take only your runs.")
    role: Role | None = Field(None, description="For `service`.")
    expires_in_days: Integer | None = Field(None, ge=1, le=actions.MAX_LIFETIME_DAYS)


class IssuedToken(Reply):
    token = serializers.CharField(source="secret", help_text="Shown only this once.")
    id = serializers.UUIDField(source="token.id")
    name = serializers.CharField(source="token.name")
    realm_ids = serializers.ListField(child=serializers.UUIDField(), source="token.realm_ids")
    expires_at = serializers.DateTimeField(source="token.expires_at", allow_null=True)


@endpoint(IssuedToken(), statuses=[201])
def generate_token(call: Call, body: NewToken) -> actions.Issued:
    """Issue a token for yourself, a service or a realm's daemons"""
    name, days = body.name or f"{body.type} token", body.expires_in_days
    if body.type == Token.Kind.SERVICE:
        access = call.authorize(Permission.MANAGE_TOKENS)
        if body.role is None:
            raise InvalidError("A service token needs a role.", field="role")
        return actions.issue_service_token(access, name=name, role=body.role, expires_in_days=days)
    if body.type == Token.Kind.REALM:
        realm = _sole_realm(call, body)
        access = call.actor.authorize(Permission.PAIR_DAEMONS, org_id=realm.org_id)
        return actions.issue_realm_token(
            access, realm, name=name, personal=body.personal, expires_in_days=days
        )
    return actions.issue_user_token(call.actor, name=name, expires_in_days=days)


def _sole_realm(call: Call, body: NewToken) -> Realm:
    if len(body.realm_ids) != 1:
        raise InvalidError("A realm token is for exactly one realm.", field="realm_ids")
    accesses = {a.org.id: a for a in call.actor.accesses if body.org_id in (None, a.org.id)}
    realm = Realm.objects.filter(id=body.realm_ids[0], org__in=accesses).first()
    if realm is None or realm.id in accesses[realm.org_id].hidden_realm_ids:
        raise NotFoundError("Your orgs have no such realm.")
    return realm


class TokenFilter(Body):
    org_id: Uuid | None = Field(None, description="Only the tokens of this org.")


class TokenReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    type = serializers.ChoiceField(Token.Kind.values, source="kind")
    org_id = serializers.UUIDField(allow_null=True)
    realm_ids = serializers.ListField(child=serializers.UUIDField())
    role = serializers.CharField(allow_blank=True)
    user_id = serializers.UUIDField(allow_null=True, help_text="Null if it belongs to the org.")
    from_login = serializers.BooleanField(help_text="It ends when the password changes.")
    created_by = serializers.CharField(allow_null=True, help_text="A username.")
    created_at = serializers.DateTimeField()
    last_used_at = serializers.DateTimeField(allow_null=True)
    expires_at = serializers.DateTimeField(allow_null=True)


class TokenList(Reply):
    tokens = TokenReply(many=True)
    total = serializers.IntegerField()


@endpoint(TokenList())
def get_tokens(call: Call, body: TokenFilter) -> dict[str, Any]:
    """List your tokens, and those of your orgs that you manage"""
    tokens = queries.tokens_managed_by(call.actor)
    if body.org_id:
        tokens = tokens.filter(org=call.authorize(Permission.READ).org)
    return {"tokens": list(tokens), "total": len(tokens)}


class TokenRef(Body):
    token_id: Uuid


@endpoint(flag("revoked"))
def revoke_token(call: Call, body: TokenRef) -> dict[str, bool]:
    """Revoke a token, at once"""
    actions.revoke_token(call.actor, queries.get_token(call.actor, body.token_id))
    return {"revoked": True}


class TokenSecret(Body):
    token: Text


class TokenVerdict(Reply):
    valid = serializers.BooleanField()
    type = serializers.ChoiceField(Token.Kind.values, required=False)
    token_id = serializers.UUIDField(required=False)
    user_id = serializers.UUIDField(required=False)
    realm_id = serializers.UUIDField(required=False)


@endpoint(TokenVerdict())
def validate_token(call: Call, body: TokenSecret) -> dict[str, Any]:
    """Say whether a token works, and whose it is"""
    token = queries.find_live_token(body.token)
    if token is None:
        return {"valid": False}
    ids = {"token_id": token.id, "user_id": token.user_id, "realm_id": token.realm_id}
    return {"valid": True, "type": token.kind, **{key: id for key, id in ids.items() if id}}
