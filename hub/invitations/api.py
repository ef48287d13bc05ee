"""`invitations/…`."""

from typing import Annotated

from django.views.decorators.debug import sensitive_variables
from pydantic import Field
from rest_framework import serializers

from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import Body, OrgBody, PagedBody
from hub.api.endpoints import PUBLIC, Call, endpoint
from hub.api.fields import Email, OwnedId, Text, Untrimmed, Uuid
from hub.api.serializers import EpochMillis, Reply, flag, page_of
from hub.common.addresses import hub_url
from hub.common.credentials import digest_of
from hub.common.paging import Page
from hub.invitations import actions, queries
from hub.invitations.models import Invitation
from hub.orgs.models import Role


class InvitationReply(Reply):
    id = serializers.UUIDField()
    email = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    invited_by = serializers.CharField(source="inviter")
    created_at = EpochMillis()
    expires_at = EpochMillis()


class NewInvitation(OrgBody):
    email: Email
    role: Role = Role.MEMBER


class InvitedReply(Reply):
    id = serializers.UUIDField(source="invitation.id")
    email = serializers.CharField(source="invitation.email")
    role = serializers.ChoiceField(Role.values, source="invitation.role")
    expires_at = EpochMillis(source="invitation.expires_at")
    link = serializers.CharField(help_text="Shown only this once.")
    mailed = serializers.BooleanField(help_text="False without mail, or if its server failed.")


@endpoint(InvitedReply(), statuses=[201])
def create_invitation(call: Call, body: NewInvitation) -> actions.Invited:
    """Invite an address, in place of any earlier invitation to it"""
    return actions.invite(
        call.authorize(Permission.MANAGE_MEMBERS),
        email=body.email,
        role=body.role,
        hub_url=hub_url(call.request),
    )


@endpoint(page_of(InvitationReply))
def get_invitations(call: Call, body: PagedBody) -> Page[Invitation]:
    """List the open invitations, newest first"""
    access = call.authorize(Permission.MANAGE_MEMBERS)
    return body.page_of(queries.invitations_of(access.org))


class InvitationRef(OrgBody):
    invitation_id: Annotated[Uuid, OwnedId(Invitation)]


@endpoint(flag("revoked"))
def revoke_invitation(call: Call, body: InvitationRef) -> dict[str, bool]:
    """Revoke an invitation"""
    access = call.authorize(Permission.MANAGE_MEMBERS)
    actions.revoke(access, queries.get_invitation(access.org, body.invitation_id))
    return {"revoked": True}


class Acceptance(Body):
    token: Text = Field(description="The `token` in the invitation's link.")


class Joined(Reply):
    org_id = serializers.UUIDField(source="org.id")
    org_slug = serializers.CharField(source="org.slug")
    role = serializers.ChoiceField(Role.values)


@endpoint(Joined())
@sensitive_variables()
def accept_invitation(call: Call, body: Acceptance) -> Access:
    """Accept an invitation as the bearer"""
    user = call.actor.require_person()
    return actions.accept(queries.find_ticket(digest_of(body.token)), user)


class AcceptanceWithAccount(Acceptance):
    username: Text
    password: Untrimmed


@endpoint(Joined(), statuses=[201], policy=PUBLIC)
@sensitive_variables()
def sign_up(call: Call, body: AcceptanceWithAccount) -> Access:
    """Accept an invitation with a new account"""
    ticket = queries.find_ticket(digest_of(body.token))
    return actions.accept_with_new_account(ticket, username=body.username, password=body.password)
