"""An audit event: one write, by whom and to what. It names keys, and never holds values."""

from django.db import models

from hub.accounts.models import User
from hub.common.models import Row
from hub.orgs.models import Org


class Deed(models.TextChoices):
    ORG_CREATE = "org.create", "created the org"
    REALM_CREATE = "realm.create", "created the realm"
    TOKEN_CREATE = "token.create", "created the token"
    TOKEN_REVOKE = "token.revoke", "revoked the token"
    AGENT_REGISTER = "agent.register", "registered"
    AGENT_OVERWRITE = "agent.overwrite", "overwrote"
    AGENT_REMOVE = "agent.remove", "removed"


class AuditEvent(Row):
    # Without an org, the event is about a person who has none, or an org that is gone.
    org = models.ForeignKey(Org, models.CASCADE, null=True, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    token_id = models.UUIDField(null=True)
    actor = models.TextField()
    action = models.CharField(max_length=64)
    target = models.TextField()
    details = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["org", "-created_at", "-id"], name="audit_newest_first")]

    def __str__(self) -> str:
        return f"{self.actor} {self.wording} {self.target}"

    @property
    def wording(self) -> str:
        return str(Deed(self.action).label)
