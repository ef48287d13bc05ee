"""Reading runs and their records."""

import re
from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from cliq.core.printed import searchable
from hub.access.actors import Access
from hub.common.errors import NotFoundError
from runs.history.models import Attempt, LogLine, Run
from runs.history.privacy import not_hidden

_ID_START = re.compile(r"[0-9a-f]{6}[0-9a-f-]{0,30}")


def visible_runs(access: Access) -> QuerySet[Run]:
    """Bare and unordered. Whatever a person reads of runs starts here."""
    return access.org.runs.filter(not_hidden(access))


def runs_of(
    access: Access,
    *,
    realm_id: UUID | None = None,
    daemon_id: str = "",
    team_id: UUID | None = None,
    team: str = "",
    parent_run_id: UUID | None = None,
    state: str = "",
    person: str = "",
    trigger: str = "",
    trigger_id: UUID | None = None,
    query: str = "",
) -> QuerySet[Run]:
    """Newest first."""
    wanted = {
        "realm": realm_id,
        "daemon__key": daemon_id,
        "team_id": team_id,
        "team_label": team,
        "parent": parent_run_id,
        "state": state,
        "started_by": person,
        "trigger_name": trigger,
        "trigger": trigger_id,
    }
    runs = visible_runs(access).filter(**{name: value for name, value in wanted.items() if value})
    return listed(runs, query)


def listed(runs: QuerySet[Run], query: str = "") -> QuerySet[Run]:
    """Newest first. Each word of `query` is in a run's name or its team's, or starts its id."""
    for word in searchable(query).split()[:20]:
        runs = runs.filter(Q(search_text__contains=word) | id_starting(word))
    return (
        runs.select_related("daemon").defer("daemon__inventory_json").order_by("-created_at", "-id")
    )


def id_starting(word: str) -> Q:
    """Fewer than six digits would find runs by chance."""
    if not _ID_START.fullmatch(word):
        return Q()
    digits = word.replace("-", "")[:32]
    return Q(id__range=[UUID(digits.ljust(32, filler)) for filler in "0f"])


def get_run(access: Access, run_id: UUID) -> Run:
    run = runs_of(access).filter(id=run_id).select_related("realm").first()
    if run is None:
        raise NotFoundError(f"{access.org.slug} has no such run.")
    return run


def attempts_of(run: Run) -> QuerySet[Attempt]:
    return run.attempts.order_by("sequence", "number")


def latest_attempts(run: Run) -> dict[str, Attempt]:
    """By phase, in the team's order."""
    return {attempt.phase: attempt for attempt in attempts_of(run)}


def latest_attempt_number(run: Run, phase: str) -> int:
    numbers = Attempt.objects.filter(run=run, phase=phase).values_list("number", flat=True)
    return max(numbers, default=1)


def log_of(run: Run) -> QuerySet[LogLine]:
    return LogLine.objects.filter(run=run).order_by("number")


def logs_of(access: Access, run_ids: Collection[UUID] = ()) -> QuerySet[LogLine]:
    """Of these runs or of all: run by run, each in the order in which it was reported."""
    lines = LogLine.objects.filter(not_hidden(access, "run__"), run__org=access.org)
    by_run = ("run__created_at", "run") if len(run_ids) != 1 else ()
    return (lines.filter(run__in=run_ids) if run_ids else lines).order_by(*by_run, "number")


def matching(
    lines: QuerySet[LogLine],
    *,
    q: str = "",
    phase: str = "",
    step: str = "",
    since: datetime | None = None,
    after_id: int = 0,
) -> QuerySet[LogLine]:
    wanted = {
        "text__icontains": searchable(q),
        "phase": phase,
        "step": step,
        "created_at__gte": since,
        "number__gt": after_id,
    }
    lines = lines.alias(text=Coalesce("search_text", "message"))
    lines = lines.filter(**{name: value for name, value in wanted.items() if value})
    return lines.defer("search_text")
