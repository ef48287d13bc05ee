"""A team is a name in an org; each of its versions holds one bundle, and never changes."""

import json
from functools import cached_property

from django.db import models
from django.utils import timezone

from catalog.approvals.models import Authored
from cliq.core.builtins import BUILTIN_SCOPE
from cliq.core.teams import FIRST_RULES, Bundle, Source, TeamRef
from cliq.core.versions import MAX_VERSION_LENGTH
from hub.common.models import BytewiseField, Row
from hub.orgs.models import Org

SECRET_MARK = "$"  # before the name of a shared secret that a version needs


class Team(Row):
    # A built-in team has no org.
    org = models.ForeignKey(Org, models.CASCADE, null=True, related_name="teams", db_index=False)
    name = BytewiseField(max_length=64)
    # None once every version is withdrawn. The row stays, to keep their numbers used.
    latest = models.ForeignKey("TeamVersion", models.SET_NULL, null=True, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["org", "name"], name="team_name_unique"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(org=None), name="builtin_team_name_unique"
            ),
        ]

    def __str__(self) -> str:
        return f"@{self.scope}/{self.name}"

    @property
    def is_builtin(self) -> bool:
        return self.org_id is None

    @property
    def scope(self) -> str:
        return self.org.slug if self.org else BUILTIN_SCOPE

    @property
    def handle(self) -> str:
        """What stands for it in the address of its page."""
        return str(self) if self.is_builtin else self.name


class TeamVersion(Row, Authored):
    team = models.ForeignKey(Team, models.CASCADE, related_name="versions", db_index=False)
    version = models.CharField(max_length=MAX_VERSION_LENGTH)
    rank = BytewiseField(max_length=6 * MAX_VERSION_LENGTH)
    changelog = models.TextField()
    published_by = models.TextField()
    withdrawn_at = models.DateTimeField(null=True)
    files_json = models.TextField()  # emptied on withdrawal
    # Of the rules by which its files are read.
    rules_version = models.PositiveSmallIntegerField(default=FIRST_RULES)
    # From team.yml, for lists.
    description = models.TextField()
    tags = models.JSONField(default=list)
    phase_count = models.PositiveIntegerField()
    search_text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "version"], name="team_version_unique")
        ]

    def __str__(self) -> str:
        return str(self.ref)

    @property
    def ref(self) -> TeamRef:
        return TeamRef(self.team.scope, self.team.name, self.version)

    @property
    def is_latest(self) -> bool:
        return self.team.latest_id == self.id

    @property
    def filename(self) -> str:
        return f"{self.team.scope}-{self.team.name}-{self.version}.zip"

    @cached_property
    def source(self) -> Source:
        return Source(self.ref, Bundle(json.loads(self.files_json)), self.rules_version)


class Need(models.Model):
    """A version names this agent, nested team or secret. It is by name, as each may come and go."""

    id = models.BigAutoField(primary_key=True)
    org = models.ForeignKey(Org, models.CASCADE, null=True, related_name="+", db_index=False)
    version = models.ForeignKey(TeamVersion, models.CASCADE, related_name="needs")
    name = BytewiseField(max_length=130)  # an agent's key, `@scope/name` or `$SECRET`
    pin = models.TextField()  # empty for the latest

    class Meta:
        indexes = [models.Index(fields=["org", "name"], name="needs_of_org")]

    def __str__(self) -> str:
        return f"{self.name}@{self.pin}" if self.pin else self.name
