"""An invitation, kept until it is used or revoked; and who has ever been let into an org."""

from django.db import models

from hub.accounts.models import User
from hub.common.models import Row
from hub.orgs.models import Org, Role
from hub.tokens.models import Token


class Invitation(Row):
    org = models.ForeignKey(Org, models.CASCADE, related_name="invitations", db_index=False)
    email = models.EmailField()
    role = models.CharField(max_length=16, choices=Role)
    # Two links open it. The inviter sees the first, so only the second proves the address.
    digest = models.CharField(max_length=64)
    mailed_digest = models.CharField(max_length=64)
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    service_token = models.ForeignKey(Token, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["org", "email"], name="invitation_unique"),
            models.UniqueConstraint(fields=["digest"], name="invitation_digest_unique"),
            models.UniqueConstraint(fields=["mailed_digest"], name="invitation_mailed_unique"),
        ]

    def __str__(self) -> str:
        return self.email

    @property
    def inviter(self) -> str:
        return str(self.invited_by or self.service_token)


class Admission(Row):
    """Outlives a membership, so that joining by domain does not undo a removal."""

    org = models.ForeignKey(Org, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    email = models.EmailField()

    class Meta:
        verbose_name = "record of who has joined"
        verbose_name_plural = "records of who has joined"
        constraints = [
            models.UniqueConstraint(fields=["org", "user", "email"], name="admission_unique")
        ]

    def __str__(self) -> str:
        return self.email
