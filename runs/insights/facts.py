"""What one outermost run, with those nested in it, adds to the tallies.

It follows from the stored rows alone and never from the clock, so it holds until the run changes.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import QuerySet

from cliq.protocol.fields import MAX_NAME_LENGTH
from cliq.protocol.states import PhaseStatus, RunState
from hub.api.serializers import EPOCH
from runs.costs.usage import counted
from runs.history.models import Attempt, ModelUsage, Run, Usage
from runs.insights.models import NO_REALM, ONCE_PRIVATE, UNITS_PER_DOLLAR, Kind
from runs.insights.spread import LONGEST_MS

_MOST = 10**16  # of one run in one count, so that an absurd report cannot overflow a sum
_OUTCOMES: dict[str, str] = {
    RunState.COMPLETED: "completed",
    RunState.FAILED: "failed",
    RunState.CRASHED: "failed",
    RunState.CANCELLED: "cancelled",
}
_STARTED = (PhaseStatus.RUNNING, PhaseStatus.DONE, PhaseStatus.FAILED)
_RUN_FIELDS = (
    *("realm", "was_private", "root", "parent_phase", "item_index", "state"),
    *("team_label", "started_by", "trigger_name"),
    *("created_at", "started_at", "completed_at", "idle_since", "idle_before"),
)

Subject = tuple[str, str, str]  # a tally's kind, key and detail


class Part(TypedDict):
    of: list[Subject]
    counts: dict[str, int]  # those of `Tally.COUNTS` that are not zero
    times: list[int]


class Facts(TypedDict):
    """It is stored, so a later release must be able to read it."""

    day: int
    realm: str
    parts: list[Part]


@dataclass
class _Member:
    """An outermost or a nested run, and its rows as named tuples."""

    run: Run
    attempts: list[Any] = field(default_factory=list)
    usage: list[Any] = field(default_factory=list)
    shares: defaultdict[int, list[Any]] = field(default_factory=lambda: defaultdict(list))


def facts_of(root_ids: Collection[UUID]) -> dict[UUID, Facts]:
    members: dict[UUID, _Member] = {}
    for runs in (Run.objects.filter(id__in=root_ids), Run.objects.filter(root__in=root_ids)):
        if found := {run.id: _Member(run) for run in runs.only(*_RUN_FIELDS).order_by("id")}:
            _load(found, runs)
            members |= found
    families = defaultdict(list)
    for member in members.values():
        families[member.run.root_id or member.run.id].append(member)
    return {root_id: _facts(family) for root_id, family in families.items()}


def _load(members: dict[UUID, _Member], runs: QuerySet[Run]) -> None:
    started = Attempt.objects.filter(run__in=runs, status__in=_STARTED).order_by("id")
    for attempt in started.values_list(
        *("run_id", "phase", "number", "agent", "agent_version", "status"),
        *("started_at", "completed_at"),
        named=True,
    ):
        members[attempt.run_id].attempts.append(attempt)
    cost, owners = ("known_cost_usd", "is_priced"), {}
    for usage in Usage.objects.filter(run__in=runs).values_list(
        "id", "run_id", "phase", "attempt", "total_tokens_in", "total_tokens_out", *cost, named=True
    ):
        owners[usage.id] = members[usage.run_id]
        owners[usage.id].usage.append(usage)
    for share in ModelUsage.objects.filter(usage__run__in=runs).values_list(
        "usage_id", "model", "tokens_in", "tokens_out", *cost, named=True
    ):
        owners[share.usage_id].shares[share.usage_id].append(share)


def _facts(family: list[_Member]) -> Facts:
    """The outermost run comes first."""
    root = family[0].run
    counts, times = _outcome_and_times(root)
    counts["retried"] = any(each.number > 1 for member in family for each in member.attempts)
    spent = _spent_in(row for member in family for row in counted(member.usage))
    subjects: list[Subject] = [
        (Kind.ALL, "", ""),
        (Kind.TEAM, root.team_label, ""),
        (Kind.PERSON, root.started_by, ""),
        (Kind.TRIGGER, root.trigger_name, root.team_label if root.trigger_name else ""),
    ]
    by_model = sorted(_spent_by_model(family, spent).items())
    return {
        "day": root.created_at.astimezone(UTC).toordinal(),
        "realm": str(root.realm_id or (ONCE_PRIVATE if root.was_private else NO_REALM)),
        "parts": [
            _part(subjects, counts + spent, times),
            *(_part([(Kind.MODEL, model, "")], counts + its, times) for model, its in by_model),
            *_agents(family),
            *_phases(family[0]),
        ],
    }


def _part(subjects: list[Subject], counts: Counter[str], times: Iterable[int] = ()) -> Part:
    """It is one run, however many of its rows are unpriced or retries."""
    most = {"unpriced": 1, "retried": 1}
    kept = {name: min(int(n), most.get(name, _MOST)) for name, n in sorted(counts.items()) if n > 0}
    return {
        "of": subjects,
        "counts": {"runs": 1, **kept},
        "times": sorted(min(max(time, 0), LONGEST_MS) for time in times),
    }


def _outcome_and_times(run: Run) -> tuple[Counter[str], list[int]]:
    counts = Counter({_OUTCOMES.get(run.state, "in_progress"): 1})
    if not (run.is_finished and run.started_at and run.completed_at):
        return counts, []
    at_work = run.duration_ms or 0
    counts["timed"] = 1
    counts["queued_ms"] = _ms(run.started_at) - _ms(run.created_at)
    counts["waiting_ms"] = _ms(run.completed_at) - _ms(run.started_at) - at_work
    return counts, [at_work]


def _ms(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(milliseconds=1)


def _spent(row: Any, tokens_in: int | None, tokens_out: int | None) -> dict[str, int]:
    return {
        "tokens_in": tokens_in or 0,
        "tokens_out": tokens_out or 0,
        "cost_units": round(row.known_cost_usd * UNITS_PER_DOLLAR),
        "unpriced": not row.is_priced,
    }


def _spent_in(rows: Iterable[Any]) -> Counter[str]:
    spent = Counter[str]()
    for row in rows:
        spent.update(_spent(row, row.total_tokens_in, row.total_tokens_out))
    return spent


def _spent_by_model(family: list[_Member], in_all: Counter[str]) -> dict[str, Counter[str]]:
    """What no model accounts for goes under no name, so that the models add up to the whole."""
    models, named = defaultdict[str, Counter[str]](Counter), Counter[str]()
    for member in family:
        for row in counted(row for row in member.usage if row.id in member.shares):
            for share in member.shares[row.id]:
                spent = _spent(share, share.tokens_in, share.tokens_out)
                models[share.model].update(spent)
                named.update(spent)
    rest = in_all - named
    if rest.keys() - {"unpriced"}:
        rest["unpriced"] = in_all["unpriced"] > 0 and not rest["cost_units"]
        models[""] = rest
    return models


def _agents(family: list[_Member]) -> Iterator[Part]:
    counts = defaultdict[Subject, Counter[str]](Counter)
    times = defaultdict[Subject, list[int]](list)
    seen = set()
    for member in family:
        run, usage = member.run, {(row.phase, row.attempt): [row] for row in member.usage}
        for attempt in member.attempts:
            if not (agent := attempt.agent.lower()[:MAX_NAME_LENGTH]):  # which can lengthen it
                continue
            its = _spent_in(usage.get((attempt.phase, attempt.number), ()))
            start, end, took = attempt.started_at, attempt.completed_at, []
            # A nested run that starts anew restates what the one before it had finished.
            same = (run.team_label, run.parent_phase, run.item_index, attempt.phase, start, end)
            if not (run.root_id and start and same in seen):
                seen.add(same)
                took = [_ms(end) - _ms(start)] if start and end else []
                its.update([_outcome(attempt, run)], timed=len(took), retried=attempt.number > 1)
            version = (Kind.AGENT_VERSION, agent, attempt.agent_version)
            for subject in ((Kind.AGENT, agent, ""), version):
                counts[subject].update(its)
                times[subject] += took
    return (_part([subject], counts[subject], times[subject]) for subject in sorted(counts))


def _phases(root: _Member) -> Iterator[Part]:
    counts = defaultdict[str, Counter[str]](Counter)
    for attempt in root.attempts:
        counts[attempt.phase]["failed"] |= _outcome(attempt, root.run) == "failed"
        counts[attempt.phase]["retried"] |= attempt.number > 1
    for phase, its in counts.items():
        yield _part([(Kind.PHASE, root.run.team_label, phase)], its)


def _outcome(attempt: Any, run: Run) -> str:
    """An attempt that a cancel cut short did not fail. `troubled_in` says the same in SQL."""
    if attempt.status != PhaseStatus.FAILED:
        return "completed" if attempt.status == PhaseStatus.DONE else "in_progress"
    ended_with_run = (
        attempt.completed_at and run.completed_at and attempt.completed_at >= run.completed_at
    )
    return "cancelled" if run.state == RunState.CANCELLED and ended_with_run else "failed"
