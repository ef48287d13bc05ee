"""Reading invitations, and the orgs that an address may join without one."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from hub.access.permissions import Permission
from hub.common.errors import NotFoundError
from hub.invitations.models import Invitation
from hub.orgs.models import Membership, Org, Role
from hub.tokens.models import Token
from hub.tokens.queries import only_live

GONE = "This invitation has been used or revoked, or has expired. Ask for a new one."


@dataclass(frozen=True)
class Ticket:
    """An invitation, as opened by one of its two links."""

    invitation: Invitation
    digest: str

    @property
    def proves_address(self) -> bool:
        return self.digest == self.invitation.mailed_digest


def invitations_of(org: Org) -> QuerySet[Invitation]:
    return _open().filter(org=org).order_by("-created_at", "id")


def invitations_to(email: str) -> QuerySet[Invitation]:
    return _open().filter(email=email)


def get_invitation(org: Org, invitation_id: UUID) -> Invitation:
    if (invitation := invitations_of(org).filter(id=invitation_id).first()) is None:
        raise NotFoundError(f"{org} has no such invitation.")
    return invitation


def find_ticket(digest: str) -> Ticket:
    if (invitation := _open().filter(Q(digest=digest) | Q(mailed_digest=digest)).first()) is None:
        raise NotFoundError(GONE)
    return Ticket(invitation, digest)


def orgs_open_to(email: str) -> QuerySet[Org]:
    """Those that `HUB_OIDC_JOIN` names for the address's domain."""
    return Org.objects.filter(slug__in=settings.OIDC_JOIN.get(email.rpartition("@")[2], []))


def _open() -> QuerySet[Invitation]:
    """An invitation holds only while its inviter could make it, so nobody keeps a spare key."""

    def inviter_may(permission: Permission) -> Exists:
        roles = [role for role in Role if permission.is_held_by(role)]
        inviter = Membership.objects.filter(org=OuterRef("org"), user=OuterRef("invited_by"))
        return Exists(inviter.filter(role__in=roles, user__is_active=True))

    backed = (
        Q(Exists(only_live(Token.objects.filter(id=OuterRef("service_token")))))
        | Q(inviter_may(Permission.APPOINT_OWNERS))
        | Q(inviter_may(Permission.MANAGE_MEMBERS), ~Q(role=Role.OWNER))
    )
    invitations = Invitation.objects.filter(backed, expires_at__gt=timezone.now())
    return invitations.select_related("org", "invited_by", "service_token")
