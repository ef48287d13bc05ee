"""Which daemon a run goes to: the least loaded that has room, may take it and is fit for it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Q, QuerySet

from runs.daemons.likeness import samples_of
from runs.daemons.models import Daemon
from runs.daemons.queries import least_loaded, takes_runs_of


@dataclass(frozen=True)
class Allowed:
    """The daemons that a run may go to, whatever their machines have."""

    starter_id: UUID | None
    bound_to_id: UUID | None
    closed: Collection[UUID]  # those whose workspace has no room for it

    def __contains__(self, daemon: Daemon) -> bool:
        is_open = self.bound_to_id in (None, daemon.id) and daemon.id not in self.closed
        return is_open and daemon.takes_runs_of(self.starter_id)

    def among(self, daemons: QuerySet[Daemon]) -> QuerySet[Daemon]:
        allowed = daemons.filter(is_allowed_by(self.bound_to_id), takes_runs_of(self.starter_id))
        return allowed.exclude(id__in=self.closed)


class Chooser:
    """It sorts the daemons into kinds only once the best of them will not do for some run."""

    def __init__(self, daemons: QuerySet[Daemon], org_id: UUID) -> None:
        self._daemons, self._org_id = daemons, org_id

    @cached_property
    def best(self) -> Daemon | None:
        """None if no daemon has room."""
        return least_loaded(self._daemons, self._org_id)

    def note_lease(self) -> None:
        del self.best

    def choose(self, allowed: Allowed, is_fit: Callable[[Daemon], bool]) -> Daemon | None:
        if self.best and self.best in allowed and is_fit(self.best):
            return self.best
        if fit := [kind.likeness for kind in self._kinds if is_fit(kind)]:
            return least_loaded(allowed.among(self._daemons).filter(likeness__in=fit), self._org_id)
        return None

    @cached_property
    def _kinds(self) -> list[Daemon]:
        return samples_of(self._daemons)


def is_allowed_by(bound_to_id: UUID | None) -> Q:
    return Q(id=bound_to_id) if bound_to_id else Q()
