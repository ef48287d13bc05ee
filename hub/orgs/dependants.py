"""What goes with an org or a realm. Django's relations say, so no list of tables is kept here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.db import models

from hub.common.errors import ConflictError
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


@dataclass(frozen=True)
class Dependants:
    """The rows of one table that point at something, and what deleting it does to them."""

    model: type[models.Model]
    count: int
    fate: Fate

    def __str__(self) -> str:
        return f"{self.count:,} {self.model._meta.verbose_name if self.count == 1 else self.kind}"

    @property
    def kind(self) -> str:
        return str(self.model._meta.verbose_name_plural)


def dependants_of(row: Org | Realm) -> list[Dependants]:
    found = []
    for relation in row._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel | models.OneToOneRel):
            continue
        model: Any = relation.related_model
        if model._meta.auto_created:  # the table behind a many-to-many field
            continue
        rows = model._base_manager.filter(**{relation.field.name: row})
        if count := (only_live(rows) if model is Token else rows).count():
            found.append(Dependants(model, count, _FATES.get(relation.on_delete, Fate.KEPT)))
    return sorted(found, key=lambda each: (each.fate, each.kind))


def delete_with_dependants(row: Org | Realm) -> None:
    # Locked first, so that nothing new points at it between finding its dependants and the end.
    type(row).objects.select_for_update().get(id=row.id)
    try:
        row.delete()
    except models.ProtectedError as error:
        raise _in_use(row, error.protected_objects) from None
    except models.RestrictedError as error:
        raise _in_use(row, error.restricted_objects) from None


def _in_use(row: Org | Realm, blockers: Iterable[models.Model]) -> ConflictError:
    counts = Counter(type(blocker) for blocker in blockers)
    named = sorted(str(Dependants(model, count, Fate.BLOCKS)) for model, count in counts.items())
    return ConflictError(f"`{row}` cannot be deleted while it has {' and '.join(named)}.")
