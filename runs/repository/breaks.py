"""Which teams and triggers work before a folder is applied, and not after."""

from django.db.models import F

from catalog.teams.impact import breaks_between
from catalog.teams.lookups import lookup_for
from catalog.teams.models import TeamVersion
from catalog.teams.queries import versions_of
from cliq.core.problems import Problem, errors_in
from hub.access.actors import Access
from hub.api.bodies import parse
from hub.common.errors import RefusalError
from runs.dispatch.bodies import RunSpec
from runs.dispatch.checking import check_dispatch
from runs.dispatch.orders import order_of
from runs.repository.plan import Broken, Plan
from runs.repository.triggers import label_of
from runs.repository.versions import Versions
from runs.triggers.models import Trigger
from runs.triggers.queries import triggers_of


class Baseline:
    """How things stand. Make it before the transaction, since checking takes time."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._teams = set(self._latest())
        self._lookup = lookup_for(access.org, *(each.source for each in self._teams))
        self._faults = {each.id: self._faults_of(each) for each in self._triggers()}

    def compare(self, plan: Plan, versions: Versions) -> None:
        kept = [each for each in self._latest() if each in self._teams]
        after = lookup_for(self._access.org, *(each.source for each in kept))
        found = {each.source.ref: each for each in versions.teams}
        for broken in breaks_between(kept, self._lookup, after):
            team = found.get(broken.version.ref)
            problems = list(team.placed(broken.problems)) if team else broken.problems
            plan.breaks.append(Broken("team", str(broken.version), problems))
            versions.refuse_if_needs_removed(broken.version, team.path if team else None)
        for trigger in (each for each in self._triggers() if each.id in self._faults):
            known = {(problem.code, problem.path) for problem in self._faults[trigger.id]}
            if new := [p for p in self._faults_of(trigger) if (p.code, p.path) not in known]:
                plan.breaks.append(Broken("trigger", label_of(trigger), new))

    def _latest(self) -> list[TeamVersion]:
        org = self._access.org
        latest = versions_of(org).filter(team__org=org, team__latest=F("id"))
        return list(latest.order_by("team__name"))

    def _triggers(self) -> list[Trigger]:
        return list(triggers_of(self._access).filter(is_enabled=True))

    def _faults_of(self, trigger: Trigger) -> list[Problem]:
        try:
            order = order_of(parse(RunSpec, trigger.run_body), self._access)
            return errors_in(check_dispatch(order).problems)
        except RefusalError as refusal:
            return [Problem("error", refusal.code, refusal.message)]
