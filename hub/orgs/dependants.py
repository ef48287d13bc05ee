"""What goes with an org or a realm. Django's relations say, so no table can be missed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.db import models

from hub.common.errors import ConflictError
from hub.common.models import Row
from hub.orgs.models import Org, Realm
from hub.tokens.models import Token
from hub.tokens.queries import only_live


class Fate(StrEnum):
    BLOCKS = "blocks"
    DELETED = "deleted"
    KEPT = "kept"


_FATES: dict[object, Fate] = {
    models.PROTECT: Fate.BLOCKS,
    models.RESTRICT: Fate.BLOCKS,
    models.CASCADE: Fate.DELETED,
}


# What people call one row and several, by table. Bookkeeping that nobody would miss has no words.
WORDS: dict[str, tuple[str, str] | None] = {
    "catalog.Agent": ("custom agent", "custom agents"),
    "catalog.Approval": ("approval", "approvals"),
    "catalog.AuthorizationRequest": None,
    "catalog.Grant": ("sign-in to an MCP server", "sign-ins to MCP servers"),
    "catalog.Need": None,
    "catalog.SavedServer": ("MCP server in the library", "MCP servers in the library"),
    "catalog.SettingChange": ("past change of a setting", "past changes of settings"),
    "catalog.SettingValue": ("setting or secret", "settings and secrets"),
    "catalog.Team": ("team", "teams"),
    "hub.Admission": None,
    "hub.AuditEvent": ("entry in the audit log", "entries in the audit log"),
    "hub.Invitation": ("invitation", "invitations"),
    "hub.Membership": ("member", "members"),
    "hub.MonthlySpend": None,
    "hub.Notice": ("mail that is not yet sent", "mails that are not yet sent"),
    "hub.Realm": ("realm", "realms"),
    "hub.Token": ("token", "tokens"),
    "hub.Webhook": ("webhook", "webhooks"),
    "runs.ConnectionTest": None,
    "runs.Contribution": None,
    "runs.Daemon": ("daemon", "daemons"),
    "runs.Entity": ("entity in Cortex", "entities in Cortex"),
    "runs.EntityWrite": None,
    "runs.FrozenPlan": None,
    "runs.LastOutcome": ("test result of an agent", "test results of agents"),
    "runs.ModelPrice": ("price of a model", "prices of models"),
    "runs.Run": ("run", "runs"),
    "runs.ServerOutcome": ("test result of an MCP server", "test results of MCP servers"),
    "runs.Tally": None,
    "runs.Trigger": ("trigger", "triggers"),
}


@dataclass(frozen=True)
class Dependants:
    """The rows of one table that point at something, and what deleting it does to them."""

    model: type[models.Model]
    count: int
    fate: Fate

    def __str__(self) -> str:
        one, many = WORDS.get(self.model._meta.label) or (self.model._meta.verbose_name, self.kind)
        return f"{self.count:,} {one if self.count == 1 else many}"

    @property
    def is_bookkeeping(self) -> bool:
        return WORDS.get(self.model._meta.label, ()) is None

    @property
    def kind(self) -> str:
        return str(self.model._meta.verbose_name_plural)


def dependants_of(row: Org | Realm) -> list[Dependants]:
    found = []
    for rows, fate in _pointing_at(row):
        if count := (only_live(rows) if rows.model is Token else rows).count():
            found.append(Dependants(rows.model, count, fate))
    return sorted(found, key=lambda each: (each.fate, each.kind))


def notable_dependants(row: Org | Realm) -> list[Dependants]:
    return [each for each in dependants_of(row) if not each.is_bookkeeping]


def delete_with_dependants(row: Org | Realm) -> None:
    """Locks are taken as writers take them: table by table as defined, and older rows first.

    So a run that is reporting neither deadlocks with this nor adds rows behind its back.
    """
    row.lock()
    for rows, _ in _pointing_at(row):
        if issubclass(rows.model, Row):
            list(rows.order_by("created_at").select_for_update(no_key=True).values_list("pk"))
    # Only now is nothing new let point at it: those who held the rows above needed that to commit.
    locking: Any = type(row).objects.select_for_update()
    row.refresh_from_db(from_queryset=locking)
    try:
        row.delete()
    except models.ProtectedError as error:
        raise _in_use(row, error.protected_objects) from None
    except models.RestrictedError as error:
        raise _in_use(row, error.restricted_objects) from None


def _pointing_at(row: Org | Realm) -> Iterator[tuple[models.QuerySet[Any], Fate]]:
    for relation in row._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel | models.OneToOneRel):
            model: Any = relation.related_model
            if not model._meta.auto_created:  # the table behind a many-to-many field
                rows = model._base_manager.filter(**{relation.field.name: row})
                yield rows, _FATES.get(relation.on_delete, Fate.KEPT)


def _in_use(row: Org | Realm, blockers: Iterable[models.Model]) -> ConflictError:
    counts = Counter(type(blocker) for blocker in blockers)
    named = sorted(str(Dependants(model, count, Fate.BLOCKS)) for model, count in counts.items())
    return ConflictError(f"`{row}` cannot be deleted while it has {' and '.join(named)}.")
