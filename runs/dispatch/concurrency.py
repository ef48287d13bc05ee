"""A team's `concurrency`: how many of its runs a realm has in progress at once."""

from collections import Counter
from collections.abc import Iterator, Mapping

from django.db.models import Count

from cliq.core.problems import Problem
from cliq.core.teams import Plan
from hub.orgs.models import Realm
from runs.history.models import IS_ACTIVE, Run

Limits = Mapping[str, int]  # by `@scope/name`


def limits_of(plan: Plan) -> dict[str, int]:
    """The team's own and its nested teams'. Of two versions of one team, the lower holds."""
    limits: dict[str, int] = {}
    for planned in plan:
        if limit := planned.team.concurrency:
            label = str(planned.ref.unpinned)
            limits[label] = min(limit, limits.get(label, limit))
    return limits


class Places:
    """The runs that a realm has in progress, by team. It makes one query.

    A run takes a place of its own team, and of each nested team that has a limit. It keeps them
    while it waits for a person, since the Hub does not decide when it goes on.
    """

    def __init__(self, realm: Realm) -> None:
        self._taken = Counter[str]()
        self._limits: dict[str, int] = {}
        holding = Run.objects.filter(IS_ACTIVE, realm=realm, root=None, lease_id__isnull=False)
        alike = holding.values_list("team_label", "concurrency").annotate(count=Count("*"))
        for team, limits, count in alike:
            self.take(team, limits, count)

    def take(self, team: str, limits: Limits | None, count: int = 1) -> None:
        self._taken.update(dict.fromkeys({team, *(limits or ())}, count))
        for label, limit in (limits or {}).items():
            self._limits[label] = min(limit, self._limits.get(label, limit))

    def admit(self, team: str, limits: Limits | None) -> bool:
        return not any(self._full(team, limits or {}))

    def delays(self, team: str, limits: Limits | None) -> Iterator[Problem]:
        for label, limit in self._full(team, limits or {}):
            count = self._taken[label]
            message = (
                f"`{label}` has `concurrency: {limit}`, and this realm has {count} of its runs "
                "in progress."
            )
            hint = "The run waits in the queue. Runs that wait for a person count too."
            yield Problem("warning", "concurrency_reached", message, hint=hint)

    def _full(self, team: str, own: Limits) -> Iterator[tuple[str, int]]:
        """Versions may differ, so a run also keeps to the limits of those in progress."""
        for label in dict.fromkeys((team, *own)):
            limit = min(filter(None, (own.get(label), self._limits.get(label))), default=None)
            if limit and self._taken[label] >= limit:
                yield label, limit
