"""A daemon, and the clock against which its silence is counted."""

import json
from datetime import timedelta
from functools import lru_cache

from django.db import models
from django.utils import timezone

from cliq.core.release import VERSION
from cliq.core.settings.servers import SERVERS_KEY
from cliq.core.settings.visibility import text_shown_to_members
from cliq.core.versions import rank
from cliq.protocol.features import Feature
from cliq.protocol.inventory import Inventory
from hub.accounts.models import User
from hub.common.models import BytewiseField, Row
from hub.orgs.models import Org, Realm
from hub.tokens.models import Token

SILENCE = timedelta(seconds=90)


class Daemon(Row):
    org = models.ForeignKey(Org, models.CASCADE, related_name="daemons", db_index=False)
    realm = models.ForeignKey(Realm, models.CASCADE, related_name="daemons")
    key = BytewiseField(max_length=128)  # the id that it chose, which is the one that the API uses
    token = models.ForeignKey(Token, models.CASCADE, related_name="daemons")
    # With an owner it is personal, and takes only that person's runs.
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    name = BytewiseField(max_length=200)
    hostname = models.CharField(max_length=255)
    capacity = models.PositiveIntegerField(default=1)
    version = models.CharField(max_length=128, blank=True)  # the first release says none
    features = models.JSONField(default=list)
    labels = models.JSONField(default=list)
    instance_id = models.UUIDField(null=True)  # of the process that registered it last
    inventory_json = models.TextField()  # empty if it sent none
    programs_digest = models.CharField(max_length=64, default="", db_default="")
    likeness = models.CharField(max_length=64, default="")  # a digest of `queries.ABILITIES`
    is_online = models.BooleanField(default=True)
    last_heartbeat = models.DateTimeField(default=timezone.now)
    listening_until = models.DateTimeField(null=True)  # while a poll of its is held
    drained_at = models.DateTimeField(null=True)  # since when it is given no work

    load: int  # annotated by `queries.daemons_of`
    stands_for = 1  # how many daemons, with itself. `likeness.samples_of` sets it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "org"], name="daemon_key_unique")]
        indexes = [models.Index(fields=["org", "name"], name="daemons_of_org")]

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> str:
        return "online" if self.is_online else "offline"

    @property
    def inventory(self) -> Inventory | None:
        return parse_inventory(self.inventory_json) if self.inventory_json else None

    @property
    def shown_inventory_json(self) -> str:
        if SERVERS_KEY not in self.inventory_json:
            return self.inventory_json
        return json.dumps(json.loads(self.inventory_json) | {"settings": self.shown_settings})

    @property
    def shown_settings(self) -> dict[str, str]:
        """The machine's own values. The literals of its MCP servers are shown to nobody."""
        return {
            key: text_shown_to_members(text, None) if key.endswith(SERVERS_KEY) else text
            for key, text in (self.inventory.settings if self.inventory else {}).items()
        }

    @property
    def is_outdated(self) -> bool:
        """Whether the client that this Hub serves would be an upgrade."""
        return rank(self.version) < rank(VERSION) or not set(Feature) <= set(self.features)

    def is_silent_for(self, span: timedelta) -> bool:
        """A killed daemon is silent well before it counts as offline. A held poll is no silence."""
        heard = max(self.last_heartbeat, self.listening_until or self.last_heartbeat)
        return heard + span < timezone.now()

    def takes_runs_of(self, user_id: object) -> bool:
        return self.owner_id in (None, user_id)


@lru_cache(64)  # a fleet's machines are mostly alike
def parse_inventory(text: str) -> Inventory:
    return Inventory.model_validate_json(text)


class ProgramList(models.Model):
    """All that is on a daemon's PATH, a name on each line. No page or reply shows it."""

    daemon = models.OneToOneField(Daemon, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64)
    names = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["digest"], name="programs_by_digest")]

    def __str__(self) -> str:
        return self.digest


class Uptime(models.Model):
    """The one row that says since when web processes and database have been up without a gap."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    since = models.DateTimeField()
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"up from {self.since} to {self.until}"
