"""Gathers the features' models where Django looks for them."""

from hub.accounts.models import OneTimeLink, User
from hub.audit.models import AuditEvent
from hub.invitations.models import Admission, Invitation
from hub.logins.models import LoginRequest
from hub.notices.models import Notice
from hub.orgs.models import Membership, Org, Realm
from hub.spending.models import MonthlySpend
from hub.submissions.models import Submission
from hub.tokens.models import Token
from hub.webhooks.models import Attempt, Delivery, SigningSecret, Webhook

__all__ = [
    "Admission",
    "Attempt",
    "AuditEvent",
    "Delivery",
    "Invitation",
    "LoginRequest",
    "Membership",
    "MonthlySpend",
    "Notice",
    "OneTimeLink",
    "Org",
    "Realm",
    "SigningSecret",
    "Submission",
    "Token",
    "User",
    "Webhook",
]
