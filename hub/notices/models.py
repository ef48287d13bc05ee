"""A notice: one mail to one person, kept until it is sent or given up."""

from django.db import models

from hub.accounts.models import User
from hub.common.jobs import Job
from hub.orgs.models import Org


class Notice(Job):
    org = models.ForeignKey(Org, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    subject = models.TextField()
    body = models.TextField()

    class Meta:
        verbose_name = "unsent notice"
        indexes = [models.Index(fields=["due_at"], name="notice_due")]

    def __str__(self) -> str:
        return self.subject
