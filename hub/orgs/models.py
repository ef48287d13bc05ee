"""An org owns everything. People belong to it with a role; daemons, to one of its realms."""

from uuid import UUID

from django.core.validators import RegexValidator
from django.db import models

from hub.accounts.models import User
from hub.common.models import BytewiseField, DollarsField, Row

SLUG_RULE = "Use lower-case letters, digits and hyphens, starting with a letter."
validate_slug = RegexValidator(r"\A[a-z][a-z0-9-]*\Z", SLUG_RULE)


class Role(models.TextChoices):
    """From the least to the most; each may do all that those before it may."""

    MEMBER = "member"
    OPERATOR = "operator"
    ADMIN = "admin"
    OWNER = "owner"

    def is_at_least(self, other: "Role") -> bool:
        return _ORDER[self] >= _ORDER[other]


_ORDER = {role: place for place, role in enumerate(Role)}


class Org(Row):
    slug = BytewiseField(max_length=64, validators=[validate_slug])
    name = models.CharField(max_length=100)
    requires_second_factor = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["slug"], name="org_slug_unique")]

    def __str__(self) -> str:
        return self.slug


class Membership(Row):
    org = models.ForeignKey(Org, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["org", "user"], name="membership_unique")]

    def __str__(self) -> str:
        return self.user.username


class Realm(Row):
    org = models.ForeignKey(Org, models.CASCADE, related_name="realms", db_index=False)
    slug = BytewiseField(max_length=64, validators=[validate_slug])
    name = models.CharField(max_length=100)
    is_default = models.BooleanField(default=False)
    # A restricted realm is open only to admins and to its `members` and `service_tokens`.
    is_restricted = models.BooleanField(default=False)
    # To everyone else, a private realm and all that is in it are missing.
    is_private = models.BooleanField(default=False, db_default=False)
    monthly_budget_usd = DollarsField(null=True, blank=True)
    members = models.ManyToManyField(Membership, related_name="realms")
    service_tokens = models.ManyToManyField("hub.Token", related_name="named_in")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["org", "slug"], name="realm_slug_unique"),
            models.UniqueConstraint(
                fields=["org"], condition=models.Q(is_default=True), name="one_default_realm"
            ),
            models.CheckConstraint(
                condition=models.Q(is_private=False) | models.Q(is_restricted=True),
                name="private_realm_is_restricted",
            ),
        ]

    def __str__(self) -> str:
        return self.slug

    @property
    def qualified_slug(self) -> str:
        return f"{self.org.slug}.{self.slug}"

    @property
    def user_ids(self) -> list[UUID]:
        return sorted(member.user_id for member in self.members.all())

    @property
    def token_ids(self) -> list[UUID]:
        return sorted(token.id for token in self.service_tokens.all() if not token.revoked_at)
