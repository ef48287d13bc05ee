"""`members/…`."""

from typing import Any
from uuid import UUID

from pydantic import Field
from rest_framework import serializers

from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Boolean, TextOrBlank, Uuid
from hub.api.serializers import EpochMillis, Reply, flag, page_of
from hub.common.paging import Page
from hub.members import actions, queries
from hub.orgs.models import Membership, Role
from hub.tokens.api import TokenReply
from hub.tokens.queries import revocable, tokens_made_by


class MemberReply(Reply):
    user_id = serializers.UUIDField()
    username = serializers.CharField(source="user.username")
    display_name = serializers.CharField(source="user.name")
    email = serializers.CharField(source="user.email")
    role = serializers.ChoiceField(Role.values)
    joined_at = EpochMillis(source="created_at")


MEMBER_PAGE = page_of(MemberReply)


class MemberFilter(PagedBody):
    query: TextOrBlank = Field("", max_length=254, description="Part of a name or address.")
    role: Role | None = None


@endpoint(MEMBER_PAGE)
def get_members(call: Call, body: MemberFilter) -> Page[Membership]:
    """List an org's members"""
    org = call.authorize(Permission.READ).org
    return body.page_of(queries.members_of(org, query=body.query, role=body.role or ""))


class WhichMember(OrgBody):
    user_id: Uuid


class MemberRef(WhichMember):
    revoke_tokens: Boolean = Field(
        False, description="Also revoke the service and shared realm tokens that they made."
    )


class RoleChange(MemberRef):
    role: Role


_STILL_WORKING = "The org's tokens that this person made, and that still work."


class ChangedMember(MemberReply):
    tokens = TokenReply(many=True, help_text=_STILL_WORKING)


@endpoint(ChangedMember())
def update_member(call: Call, body: RoleChange) -> dict[str, Any]:
    """Change a member's role"""
    access = call.authorize(Permission.MANAGE_MEMBERS)
    member = actions.change_role(access, body.user_id, body.role, _to_revoke(access, body))
    fields = {name: getattr(member, name) for name in ("user_id", "user", "role", "created_at")}
    return {**fields, "tokens": list(tokens_made_by(access.org, body.user_id))}


class RemovedMember(Reply):
    removed = serializers.BooleanField()
    tokens = TokenReply(many=True, help_text=_STILL_WORKING)


@endpoint(RemovedMember())
def remove_member(call: Call, body: MemberRef) -> dict[str, Any]:
    """Remove a member from an org"""
    access = call.authorize(Permission.MANAGE_MEMBERS)
    actions.remove_member(access, body.user_id, _to_revoke(access, body))
    return {"removed": True, "tokens": list(tokens_made_by(access.org, body.user_id))}


class Departure(OrgBody):
    revoke_tokens: Boolean = Field(
        False, description="Also revoke the service and shared realm tokens that you made."
    )


class Departed(Reply):
    left = serializers.BooleanField()
    tokens = TokenReply(
        many=True, required=False, help_text="With `revoke_tokens`: those that still work."
    )


@endpoint(Departed())
def leave_org(call: Call, body: Departure) -> dict[str, Any]:
    """Leave an org"""
    access = call.authorize(Permission.READ)
    if not body.revoke_tokens:
        actions.leave_org(access)
        return {"left": True}
    user_id = access.actor.require_person().id
    seen = list(tokens_made_by(access.org, user_id).filter(access.visible()))
    ending = _revocable_ids(access, user_id)
    actions.leave_org(access, ending)
    return {"left": True, "tokens": [token for token in seen if token.id not in ending]}


class MadeTokens(Reply):
    tokens = TokenReply(many=True, help_text=_STILL_WORKING)


@endpoint(MadeTokens())
def get_member_tokens(call: Call, body: WhichMember) -> dict[str, Any]:
    """List the service and shared realm tokens that a member made"""
    org = call.authorize(Permission.MANAGE_MEMBERS).org
    return {"tokens": list(tokens_made_by(org, queries.get_member(org, body.user_id).user_id))}


class Revocation(WhichMember):
    token_ids: list[Uuid] | None = Field(
        None, max_length=10_000, description="Only these. By default, all of them."
    )


class RevokedTokens(MadeTokens):
    revoked = serializers.IntegerField(help_text="How many.")


@endpoint(RevokedTokens())
def revoke_member_tokens(call: Call, body: Revocation) -> dict[str, Any]:
    """Revoke the tokens that a member made, as far as you may"""
    access = call.authorize(Permission.MANAGE_MEMBERS)
    ids = set(_revocable_ids(access, body.user_id))
    if body.token_ids is not None:
        ids &= set(body.token_ids)
    actions.revoke_tokens_made_by(access, body.user_id, ids)
    return {"revoked": len(ids), "tokens": list(tokens_made_by(access.org, body.user_id))}


def _to_revoke(access: Access, body: MemberRef) -> list[UUID]:
    return _revocable_ids(access, body.user_id) if body.revoke_tokens else []


def _revocable_ids(access: Access, user_id: UUID) -> list[UUID]:
    return [token.id for token in revocable(access, tokens_made_by(access.org, user_id))]


@endpoint(MEMBER_PAGE)
def get_without_second_factor(call: Call, body: PagedBody) -> Page[Membership]:
    """List the members who have no second factor"""
    org = call.authorize(Permission.MANAGE_MEMBERS).org
    return body.page_of(queries.without_second_factor(org))


class Requirement(OrgBody):
    required: Boolean


@endpoint(flag("required"))
def require_second_factor(call: Call, body: Requirement) -> dict[str, bool]:
    """Require a second factor of an org's members, or stop doing so"""
    actions.require_second_factor(call.authorize(Permission.MANAGE_MEMBERS), required=body.required)
    return {"required": body.required}
