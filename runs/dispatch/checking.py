"""The one function that says whether a run can work, and names every reason why not."""

import json
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from catalog.approvals.queries import Standing
from catalog.refusals import within_limits
from catalog.teams.lookups import lookup_for
from catalog.teams.models import TeamVersion
from cliq.core.budgets import Budget
from cliq.core.limits import require_size
from cliq.core.problems import Problem, errors_in
from cliq.core.teams import CheckedRun, check_run
from cliq.protocol.features import Feature
from hub.orgs.models import Realm
from hub.spending.queries import why_exhausted
from runs.connections.outcomes import failing
from runs.connections.servers import failing_servers
from runs.costs.unpriced import unpriced_models
from runs.daemons.likeness import samples_of
from runs.daemons.models import Daemon
from runs.daemons.queries import for_dispatch, is_full, paired_in, takes_runs_of
from runs.dispatch.approval import standings_for, swapped, unapproved
from runs.dispatch.concurrency import Places, limits_of
from runs.dispatch.fitness import Fitness
from runs.dispatch.needs import Needs
from runs.dispatch.workspaces import order_problems
from runs.reviews.independence import unpassable_reviews

MAX_INPUTS_BYTES = 1024 * 1024
_MOST_NAMED = 10  # daemons in one message
_DELAYS = ("daemon_offline", "daemon_busy")


@dataclass(frozen=True)
class Order:
    """A run that somebody asks for."""

    version: TeamVersion
    realm: Realm
    user_id: UUID | None  # whose personal daemons may take it
    inputs: Mapping[str, Any] = field(default_factory=dict)
    daemon: Daemon | None = None
    workspace: str = ""
    worktree: bool = False
    ref: str = ""
    budget: Budget = field(default_factory=Budget)


@dataclass(frozen=True)
class Candidate:
    daemon: Daemon
    problems: list[Problem]

    @property
    def is_capable(self) -> bool:
        return not errors_in(self.problems)


@dataclass(frozen=True)
class Survey:
    """How the daemons that an order may go to stand towards it."""

    order: Order
    fitness: Fitness
    daemons: QuerySet[Daemon]
    samples: Sequence[Daemon]  # which stand for all of those
    unusable: Collection[str]  # the paths of settings, which are no fault of each daemon as well

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [self._candidate(sample) for sample in self.samples]

    @property
    def capable_samples(self) -> list[Daemon]:
        return [each.daemon for each in self.candidates if each.is_capable]

    @property
    def capable(self) -> QuerySet[Daemon]:
        kinds = {sample.likeness for sample in self.capable_samples}
        return self.daemons.filter(takes_runs_of(self.order.user_id), likeness__in=kinds)

    def of_each_daemon(self) -> list[Candidate]:
        candidates = [self._candidate(daemon) for daemon in for_dispatch(self.daemons)]
        for each in candidates:
            each.problems.extend(self.fitness.older_copies(each.daemon) if each.is_capable else ())
        return candidates

    def _candidate(self, daemon: Daemon) -> Candidate:
        problems = assess(daemon, self.fitness, self.order.user_id, self.order.workspace)
        return Candidate(daemon, [each for each in problems if each.path not in self.unusable])


@dataclass(frozen=True)
class Verdict:
    problems: list[Problem]
    survey: Survey
    checked: CheckedRun
    needs: Needs
    worktree: bool
    standings: list[Standing]
    budget: Budget  # that the run would get

    @property
    def dispatchable(self) -> bool:
        return not errors_in(self.problems)


def check_dispatch(order: Order) -> Verdict:
    org, source = order.realm.org, order.version.source
    with within_limits("inputs"):
        require_small(order.inputs)
        checked = check_run(source, lookup_for(org, source), order.inputs)
    daemons = paired_in(order.realm)
    samples = samples_to_assess(daemons, order.realm, order.user_id)
    inventories = {d.inventory_json: inventory for d in samples if (inventory := d.inventory)}
    needs = Needs.of(org, checked, inventories.values(), worktree=order.worktree)
    if order.budget:
        needs = needs.with_feature(Feature.BUDGET)
    fitness = Fitness(needs, order.realm)

    # What no machine makes up for is a fault of the settings.
    settings = fitness.unusable_settings(None)
    for inventory in inventories.values() if settings else ():
        lacked = {(p.code, p.path) for p in fitness.unusable_settings(inventory)}
        settings = [p for p in settings if (p.code, p.path) in lacked]

    if order.daemon:
        daemons = daemons.filter(id=order.daemon.id)
        samples = list(for_dispatch(daemons))
    survey = Survey(order, fitness, daemons, samples, {each.path for each in settings if each.path})
    of_order = order_problems(needs, order.workspace, order.worktree, order.ref)
    unpassable = unpassable_reviews(checked, order.realm, order.user_id)
    capable = survey.capable
    standings = standings_for(order.realm, checked.sources, needs)
    limits = limits_of(checked.plan) if checked.plan else {}
    budget = order.budget.lower(checked.team.budget)
    problems = [
        *checked.problems,
        *(unapproved(order.realm, standings) or swapped(order.realm, checked, standings)),
        *why_exhausted(order.realm),
        *unpriced_models(checked, budget, order.realm, fitness, survey.capable_samples),
        *of_order,
        *unpassable,
        *settings,
        *fitness.shared_secrets(None).expired(),
        *(Places(order.realm).delays(str(order.version.team), limits) if limits else ()),
        *sum_up(survey.candidates, order.realm),
        *failing(needs, order.realm, capable),
        *failing_servers(needs, order.realm, capable),
        *_older_copies(survey.capable_samples, fitness),
    ]
    return Verdict(problems, survey, checked, needs, order.worktree, standings, budget)


def _older_copies(capable: Sequence[Daemon], fitness: Fitness) -> Iterator[Problem]:
    """They are the run's warnings, since it may go to any of these daemons."""
    holders: dict[Problem, list[Daemon]] = {}
    for daemon in capable:
        for problem in fitness.older_copies(daemon):
            holders.setdefault(problem, []).append(daemon)
    for problem, daemons in holders.items():
        others = sum(daemon.stands_for for daemon in daemons) - 1
        more = f" The same goes for {others} more." if others else ""
        message = f"The daemon `{daemons[0]}` may take the run. {problem.message}{more}"
        yield replace(problem, message=message)


def require_small(inputs: Mapping[str, Any]) -> None:
    require_size(len(json.dumps(inputs, ensure_ascii=False)), MAX_INPUTS_BYTES, "The set of inputs")


def samples_to_assess(
    daemons: QuerySet[Daemon], realm: Realm, user_id: UUID | None, *distinctions: Q
) -> list[Daemon]:
    """Each stands for daemons of which `assess` would say the same."""
    readiness = (Q(drained_at=None), Q(is_online=True), is_full(realm))
    return samples_of(daemons, takes_runs_of(user_id), *readiness, *distinctions)


def assess(daemon: Daemon, fitness: Fitness, user_id: UUID | None, workspace: str) -> list[Problem]:
    """An error keeps the run from this daemon, and a warning may delay it."""
    if not daemon.takes_runs_of(user_id):
        return [Problem("error", "daemon_personal", "It takes only its owner's runs.")]
    problems = [*fitness.lacks(daemon, workspace), *fitness.redacted_by_mistake(daemon)]
    if daemon.drained_at:
        problems.append(drained(daemon))
    if not daemon.is_online:
        problems.append(Problem("warning", "daemon_offline", "It is offline."))
    elif daemon.load >= daemon.capacity and not daemon.drained_at:
        problems.append(Problem("warning", "daemon_busy", "It is busy."))
    if not daemon.inventory_json:
        message = "It sent no inventory, so nobody knows whether it has the agents."
        problems.append(Problem("warning", "no_inventory", message))
    return problems


def drained(daemon: Daemon) -> Problem:
    message = "It is drained, so it has to be resumed first."
    hint = f"Resume it with `cliq daemon resume {shlex.quote(daemon.name)}`."
    return Problem("warning", "daemon_draining", message, hint=hint)


def sum_up(candidates: Sequence[Candidate], realm: Realm) -> list[Problem]:
    """What the daemons' problems mean for the run."""
    if capable := [candidate for candidate in candidates if candidate.is_capable]:
        best = min(capable, key=lambda each: (bool(each.daemon.drained_at), len(each.problems)))
        return [
            replace(
                problem,
                message=f"The daemon `{best.daemon}` can take it. {problem.message}",
                hint="The run waits in the queue." if problem.code in _DELAYS else problem.hint,
            )
            for problem in best.problems
        ]
    if not candidates:
        message = f"No daemon is paired with the realm `{realm}`."
        return [Problem("error", "no_capable_daemon", message, hint="Start one with `cliqd`.")]
    closest = sorted(candidates, key=lambda candidate: len(errors_in(candidate.problems)))
    lacks = [
        f"{_named(each.daemon)}: "
        + " ".join(problem.message for problem in errors_in(each.problems)[:20])
        for each in closest[:_MOST_NAMED]
    ]
    if unnamed := sum(each.daemon.stands_for for each in closest[_MOST_NAMED:]):
        lacks.append(f"And {unnamed} more daemons.")
    first = errors_in(closest[0].problems)[0]
    message = " ".join([f"No daemon in the realm `{realm}` can take this run.", *lacks])
    summary = Problem("error", "no_capable_daemon", message, phase=first.phase, hint=first.hint)
    if first.code != "daemon_outdated":
        return [summary]
    # It stands by itself too, since a refused enqueue does not list each daemon's problems.
    upgrade = replace(first, message=f"The daemon `{closest[0].daemon}` needs an upgrade.")
    return [replace(summary, hint=None), upgrade]


def _named(sample: Daemon) -> str:
    others = sample.stands_for - 1
    return f"`{sample}` and {others} like it" if others else f"`{sample}`"
