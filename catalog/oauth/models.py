"""An org's or a realm's grant to use one MCP server, and a request for one that is under way."""

from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from hub.accounts.models import User
from hub.common.models import Row
from hub.orgs.models import Org, Realm


class Grant(Row):
    """It is for one exact address, so a server whose URL is edited no longer has it."""

    class State(models.TextChoices):
        CONNECTED = "connected"
        LAPSED = "lapsed"
        DISCONNECTED = "disconnected"  # kept, since it is how we know that the server needs OAuth

    org = models.ForeignKey(Org, models.CASCADE, related_name="grants")
    realm = models.ForeignKey(Realm, models.CASCADE, null=True, related_name="+", db_index=False)
    url_digest = models.CharField(max_length=64)  # a URL can hold a credential
    origin = models.TextField()
    state = models.CharField(max_length=16, choices=State)
    error = models.TextField(blank=True)  # why it lapsed, or why the last refresh failed
    scope = models.TextField(blank=True)
    connected_by = models.TextField()
    connected_at = models.DateTimeField()

    encrypted_client = models.TextField(blank=True)
    encrypted_access_token = models.TextField(blank=True)
    encrypted_refresh_token = models.TextField(blank=True)
    issued_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)  # of the access token

    # A refresh token may be good for one use, so one process at a time refreshes.
    busy_until = models.DateTimeField(default=timezone.now)
    revision = models.PositiveIntegerField(default=0)  # goes up when the tokens change

    class Meta:
        verbose_name = "OAuth grant"
        constraints = [
            models.UniqueConstraint(
                fields=["org", "url_digest"], condition=Q(realm=None), name="org_grant_unique"
            ),
            models.UniqueConstraint(fields=["realm", "url_digest"], name="realm_grant_unique"),
        ]

    def __str__(self) -> str:
        return self.origin

    @property
    def is_fresh(self) -> bool:
        """Some servers end a token once the next is issued, so not every phase gets its own."""
        life = self.expires_at - self.issued_at if self.expires_at else timedelta(minutes=10)
        return timezone.now() < self.issued_at + life / 2

    def is_valid_at(self, moment: datetime) -> bool:
        return self.expires_at is None or moment < self.expires_at


class AuthorizationRequest(Row):
    """What the Hub must remember while an admin is at the authorization server."""

    LIFETIME = timedelta(minutes=15)

    org = models.ForeignKey(Org, models.CASCADE, related_name="+")
    realm = models.ForeignKey(Realm, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    state_digest = models.CharField(max_length=64)
    ciphertext = models.TextField()

    class Meta:
        verbose_name = "unfinished OAuth request"
        constraints = [models.UniqueConstraint(fields=["state_digest"], name="oauth_state_unique")]

    def __str__(self) -> str:
        return f"A request by {self.user}"
