"""Reading the tallies. The work grows with the number of things and days, and not of runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property, reduce
from operator import or_
from typing import Any, Self

from django.db.models import F, Q, QuerySet, Sum

from cliq.core.insights import Grouping
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.common.errors import InvalidError
from hub.orgs.models import Realm
from hub.orgs.queries import realms_of
from runs.insights import tallying
from runs.insights.figures import Figures
from runs.insights.models import NO_REALM, ONCE_PRIVATE, Kind, Tally
from runs.insights.periods import SPANS, Days

MOST_PHASES = 10
_PATIENCE_SECONDS = 0.5
_NAMELESS = {
    Grouping.TEAM: "No team",
    Grouping.MODEL: "Model not reported",
    Grouping.TRIGGER: "No trigger",
    Grouping.REALM: "No realm",
}


@dataclass(frozen=True)
class Insights:
    """The runs that someone may see, of these days. With a `key`, only those of one group."""

    access: Access
    days: Days
    group_by: Grouping
    realm: Realm | None
    key: str
    is_complete: bool

    @classmethod
    def read(
        cls,
        access: Access,
        days: Days,
        group_by: Grouping,
        *,
        realm: Realm | None = None,
        key: str = "",
    ) -> Self:
        if key and _kind_of(group_by) == Kind.ALL:
            raise InvalidError(f"Grouping by {group_by} takes no `key`.", field="key")
        key = key.lower() if group_by.counts_attempts else key
        is_complete = tallying.catch_up(access.org.id, _PATIENCE_SECONDS)
        return cls(access, days, group_by, realm, key, is_complete)

    @cached_property
    def totals(self) -> Figures:
        by_kind = _summed(self._tallies(self._whole), F("kind"))
        return next(iter(by_kind.values()), Figures())

    @cached_property
    def groups(self) -> list[Figures]:
        """Days in order, and anything else with the most runs first. None is without a run."""
        if self.group_by == Grouping.DAY:
            return [figures for _, figures in self.series(1, with_empty=False)]
        names = ("realm",) if self.group_by == Grouping.REALM else ("key", "detail")
        found = _summed(self._tallies(_kind_of(self.group_by)), *map(F, names))
        for (key, *detail), figures in found.items():
            figures.key, figures.detail = key, "".join(detail)
            figures.label = self._label(key)
        return sorted(found.values(), key=lambda each: (-each.runs, each.label, each.detail))

    @cached_property
    def phases(self) -> list[Figures]:
        """Those that failed or ran again in the most runs. They are kept only by team."""
        if self.key and self.group_by != Grouping.TEAM:
            return []
        sums = {f"all_{name}": Sum(name) for name in ("runs", "failed", "retried")}
        rows = self._tallies(Kind.PHASE).values_list("key", "detail").annotate(**sums)
        phases = [
            Figures(team, phase, runs=int(runs), failed=int(failed), retried=int(retried))
            for team, phase, runs, failed, retried in rows
            if failed or retried
        ]
        phases.sort(key=lambda each: (-each.failed - each.retried, each.key, each.detail))
        return phases[:MOST_PHASES]

    def series(self, step: int, *, with_empty: bool = True) -> list[tuple[Days, Figures]]:
        """For each `step` days in turn."""
        start = self.days.since.toordinal()
        found = _summed(self._tallies(self._whole, spans=(1,)), (F("first_day") - start) / step)
        places = range(-(-len(self.days) // step)) if with_empty else sorted(p for (p,) in found)
        series = []
        for place in places:
            first = start + place * step
            last = min(first + step - 1, self.days.until.toordinal())
            days = Days(date.fromordinal(first), date.fromordinal(last))
            figures = found.get((place,)) or Figures()
            figures.key = figures.label = days.since.isoformat()
            series.append((days, figures))
        return series

    @cached_property
    def realms(self) -> dict[str, Realm]:
        return {str(realm.id): realm for realm in realms_of(self.access)}

    @property
    def _whole(self) -> Kind:
        return _kind_of(self.group_by) if self.key else Kind.ALL

    def _tallies(self, kind: Kind, spans: tuple[int, ...] = SPANS) -> QuerySet[Tally]:
        # Each alternative names the org and the kind, so that each is one stretch of the index.
        periods = (
            Q(org=self.access.org, kind=kind, span=span, first_day__gte=start, first_day__lt=end)
            for span, start, end in self.days.periods(spans)
        )
        tallies = Tally.objects.filter(reduce(or_, periods))
        if self.key:
            tallies = tallies.filter(key=self.key)
        if self.realm:
            return tallies.filter(realm=str(self.realm.id))
        if self.access.has(Permission.MANAGE_REALMS):
            return tallies
        # By those that may be seen, since a deleted realm's id stays until its runs are tallied.
        return tallies.filter(realm__in=[NO_REALM, *self.realms])

    def _label(self, key: str) -> str:
        if not key:
            return _NAMELESS.get(self.group_by, "Unknown")
        if self.group_by != Grouping.REALM:
            return key
        if key in self.realms:
            return self.realms[key].slug
        return "Deleted private realms" if key == ONCE_PRIVATE else "A deleted realm"


def _kind_of(grouping: Grouping) -> Kind:
    return Kind.ALL if grouping in (Grouping.DAY, Grouping.REALM) else Kind(grouping)


def _summed(tallies: QuerySet[Tally], *by: Any) -> dict[tuple[Any, ...], Figures]:
    """The database adds up the counts, and only the spreads are merged here."""
    groups = {f"group_{at}": expression for at, expression in enumerate(by)}
    tallies, width = tallies.annotate(**groups), len(groups)
    sums = {f"all_{name}": Sum(name) for name in Tally.COUNTS}
    found = {
        row[:width]: _figures(row[width:]) for row in tallies.values_list(*groups).annotate(**sums)
    }
    for row in tallies.filter(timed__gt=0).values_list(*groups, "histogram", "exact_times"):
        if figures := found.get(row[:width]):
            figures.spread.merge(*row[width:])
    return found


def _figures(sums: Iterable[int]) -> Figures:
    counts: dict[str, Any] = dict(zip(Tally.COUNTS, map(int, sums), strict=True))
    return Figures(**counts)
