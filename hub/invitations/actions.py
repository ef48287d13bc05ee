"""Inviting people, and letting them in."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.accounts.actions import confirm_address, create_user
from hub.accounts.models import User
from hub.audit import actions as audit
from hub.audit.limits import RateLimit
from hub.audit.models import AuditAction
from hub.common.credentials import digest_of, new_credential
from hub.common.errors import ConflictError, NotFoundError
from hub.common.mail import deliver
from hub.invitations.models import Admission, Invitation
from hub.invitations.queries import GONE, Ticket, invitations_to, orgs_open_to
from hub.orgs.models import Membership, Org, Role

LIFETIME = timedelta(days=7)
MAILING = RateLimit(100, timedelta(hours=1), "invitations an hour")


@dataclass(frozen=True)
class Invited:
    invitation: Invitation
    link: str = field(repr=False)
    mailed: bool


@sensitive_variables()
def invite(access: Access, *, email: str, role: Role, hub_url: str) -> Invited:
    """Invite an address, in place of any earlier invitation to it."""
    access.require(Permission.MANAGE_MEMBERS)
    secret, mailed_secret = new_credential(), new_credential()
    invitation = Invitation(
        org=access.org,
        email=email.lower(),
        role=role,
        digest=digest_of(secret),
        mailed_digest=digest_of(mailed_secret),
        invited_by=access.actor.user,
        service_token=None if access.actor.user else access.actor.token,
        expires_at=timezone.now() + LIFETIME,
    )
    _store(access, invitation)
    # Sent here and not as a job, so that no queue holds the link and the inviter hears the result.
    mailed = deliver(_message(invitation, _link(hub_url, mailed_secret)))
    return Invited(invitation, _link(hub_url, secret), mailed)


@transaction.atomic
def revoke(access: Access, invitation: Invitation) -> None:
    access.require(Permission.MANAGE_MEMBERS)
    _require_right_to(access, invitation)
    _spend(invitation)
    audit.record(access, AuditAction.INVITATION_REVOKE, invitation, role=invitation.role)


@transaction.atomic
def accept(ticket: Ticket, user: User) -> Access:
    _spend(ticket.invitation)
    return _admit_invited(ticket, user)


@sensitive_variables("password")
@transaction.atomic
def accept_with_new_account(ticket: Ticket, *, username: str, password: str) -> Access:
    _spend(ticket.invitation)
    user = create_user(username=username, email=ticket.invitation.email, password=password)
    return _admit_invited(ticket, user)


def join_by_domain(user: User, email: str) -> None:
    """Admit the holder of a verified address to its domain's orgs, if they were never in them."""
    for org in orgs_open_to(email):
        # Either refusal means that another request has let them in meanwhile.
        with suppress(ConflictError, NotFoundError), transaction.atomic():
            if invitation := invitations_to(email).filter(org=org).first():
                accept(Ticket(invitation, invitation.digest), user)
            elif not Admission.objects.filter(Q(user=user) | Q(email=email), org=org).exists():
                _admit(org, user, Role.MEMBER, domain=email.rpartition("@")[2])
            Admission.objects.get_or_create(org=org, user=user, email=email)


@transaction.atomic
def _store(access: Access, invitation: Invitation) -> None:
    _require_right_to(access, invitation)
    invitation.require_valid_fields()
    if settings.MAIL_IS_SET_UP:
        _require_room_to_mail(access)
    if access.org.memberships.filter(user__email=invitation.email).exists():
        raise ConflictError(f"{invitation} is in {access.org} already.", field="email")
    if earlier := invitations_to(invitation.email).filter(org=access.org).first():
        _require_right_to(access, earlier)
    access.org.invitations.filter(email=invitation.email).delete()
    try:
        invitation.save()
    except IntegrityError:
        raise ConflictError(f"Someone has just invited {invitation}.", field="email") from None
    audit.record(access, AuditAction.INVITATION_CREATE, invitation, role=invitation.role)


def _require_room_to_mail(access: Access) -> None:
    """Where sign-up is open, anyone can found an org and have the Hub mail strangers."""
    access.org.lock()
    MAILING.require(AuditAction.INVITATION_CREATE, Q(org=access.org))
    if access.actor.user:
        MAILING.require(AuditAction.INVITATION_CREATE, Q(user=access.actor.user))


def _require_right_to(access: Access, invitation: Invitation) -> None:
    if invitation.role == Role.OWNER:
        access.require(Permission.APPOINT_OWNERS)


def _spend(invitation: Invitation) -> None:
    """In a race, whoever deletes the row wins."""
    if not Invitation.objects.filter(id=invitation.id).delete()[0]:
        raise NotFoundError(GONE)


def _admit_invited(ticket: Ticket, user: User) -> Access:
    invitation = ticket.invitation
    if ticket.proves_address:
        confirm_address(user, invitation.email)
    details = {"invitation": invitation.email, "invited_by": invitation.inviter}
    return _admit(invitation.org, user, Role(invitation.role), **details)


def _admit(org: Org, user: User, role: Role, **details: str) -> Access:
    try:
        Membership.objects.create(org=org, user=user, role=role)
    except IntegrityError:
        raise ConflictError(f"You are in {org} already, so the invitation stays open.") from None
    access = Access(Actor(user), org, role)
    audit.record(access, AuditAction.MEMBER_JOIN, role.value, **details)
    return access


def _link(hub_url: str, secret: str) -> str:
    # In the query, because paths get logged.
    return hub_url + reverse("accept_invitation", query={"token": secret})


def _message(invitation: Invitation, link: str) -> EmailMessage:
    body = render_to_string("invitations/mail.txt", {"invitation": invitation, "link": link})
    return EmailMessage(f"Join {invitation.org} on Cliq Hub", body, to=[invitation.email])
