"""Gathers the features' models where Django looks for them."""

from hub.accounts.models import OneTimeLink, User
from hub.audit.models import AuditEvent
from hub.invitations.models import Admission, Invitation
from hub.orgs.models import Membership, Org, Realm
from hub.tokens.models import Token

__all__ = [
    "Admission",
    "AuditEvent",
    "Invitation",
    "Membership",
    "OneTimeLink",
    "Org",
    "Realm",
    "Token",
    "User",
]
