"""The queue: each run goes to exactly one capable daemon that has room and is listening."""

import uuid
from datetime import timedelta
from functools import cache, partial
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from cliq.core.problems import Problem
from cliq.protocol.commands import Execute, Resume
from cliq.protocol.states import RunState
from hub.orgs.models import Realm
from hub.spending.queries import why_exhausted
from runs.daemons.models import Daemon
from runs.daemons.queries import paired_in
from runs.dispatch.approval import why_barred
from runs.dispatch.checking import Candidate, assess, samples_to_assess, sum_up
from runs.dispatch.choosing import Allowed, Chooser, is_allowed_by
from runs.dispatch.concurrency import Places
from runs.dispatch.fitness import Fitness, needs_from
from runs.dispatch.holds import why_held
from runs.dispatch.resuming import undo_resume, why_workspace_is_stale
from runs.dispatch.workspaces import Occupancy
from runs.history import lifecycle
from runs.history.models import IS_ACTIVE, FrozenPlan, Run
from runs.triggers.models import Trigger

LEASE = timedelta(seconds=60)  # in which a daemon must start what it was handed
# The runs of one schedule go one at a time, in their order.
_AHEAD = Run.objects.filter(
    IS_ACTIVE,
    Q(created_at__lt=OuterRef("created_at")) | Q(lease_id__isnull=False),
    trigger=OuterRef("trigger"),
    trigger__kind=Trigger.Kind.SCHEDULE,
)
_WAITS_ITS_TURN = Q(trigger__isnull=False) & Exists(_AHEAD)


def hand_out(realm_id: UUID, to: Daemon | None = None) -> None:
    """Hand the realm's queued runs, by priority and then age, to one daemon or to any listener."""
    if not _queued().filter(realm=realm_id).exists():
        return
    with transaction.atomic():
        # The realm's lock keeps two hand-outs from both counting on the same room.
        realms = Realm.objects.select_for_update(no_key=True, of=["self"])
        if realm := realms.select_related("org").filter(id=realm_id).first():
            is_asking = Q(id=to.id) if to else Q(listening_until__gt=timezone.now())
            _match(realm, paired_in(realm).filter(is_asking, drained_at=None))


def hand_out_soon(realm_id: UUID | None) -> None:
    """Once this transaction commits. If that fails, the next poll or sweep does it."""
    if realm_id:
        transaction.on_commit(lambda: hand_out(realm_id), robust=True)


def hand_out_everywhere() -> None:
    for realm_id in _queued().exclude(realm=None).values_list("realm", flat=True).distinct():
        hand_out(realm_id)


def take_back(run: Run, reason: str) -> None:
    """Queue a locked run again, which was handed out but never started."""
    lifecycle.withdraw_requests(run)
    lifecycle.note(run, "run.requeued", reason=reason)
    run.lease_id = run.leased_at = None
    if run.started_at is None:
        run.daemon = None


def why_waiting(run: Run) -> list[Problem]:
    """Why a queued run has not started, or an answered one has not gone on."""
    if run.state == RunState.AWAITING_INPUT:
        return why_held(run)
    if run.state != RunState.QUEUED or run.realm is None or run.plan_id is None:
        return []
    if run.lease_id:
        return [
            Problem("warning", "handed_out", f"The daemon `{run.daemon}` is about to start it.")
        ]
    if barred := why_barred(run, run.realm) or why_exhausted(run.realm):
        return barred
    if run.trigger_id and Run.objects.filter(_WAITS_ITS_TURN, id=run.id).exists():
        message = f"Another run of the schedule `{run.trigger_name}` has to end first."
        return [Problem("warning", "schedule_busy", message)]
    fitness = _fitness(run.realm, run.plan_id)
    daemons = paired_in(run.realm).filter(is_allowed_by(run.bound_to_id))
    closed = _workspaces_in_use(run.realm).closed_to(run.workspace, run.worktree)
    candidates = []
    for daemon in samples_to_assess(daemons, run.realm, run.starter_id, Q(id__in=closed)):
        problems = assess(daemon, fitness, run.starter_id, run.workspace)
        if daemon.id in closed:
            problems.append(
                Problem("warning", "workspace_busy", "Its workspace holds another run.")
            )
        candidates.append(Candidate(daemon, problems))
    asking = Problem(
        "warning", "not_polled", "It goes to the next capable daemon that asks for work."
    )
    limited = Places(run.realm).delays(run.team_label, run.concurrency)
    return [*limited, *sum_up(candidates, run.realm)] or [asking]


def _match(realm: Realm, asking: QuerySet[Daemon]) -> None:
    chooser = Chooser(asking, realm.org_id)
    if chooser.best is None or why_exhausted(realm):
        return
    taken, places = _workspaces_in_use(realm), Places(realm)
    fitness = cache(partial(_fitness, realm))

    def is_fit(plan_id: UUID, labels: list[str] | None, workspace: str, daemon: Daemon) -> bool:
        has_labels = set(labels or ()) <= set(daemon.labels)
        return has_labels and not fitness(plan_id).lacks(daemon, workspace)

    stuck = set()
    columns = ("plan", "starter", "bound_to", "workspace", "worktree")
    queue = _queued().filter(~_WAITS_ITS_TURN, realm=realm).order_by("-priority", "created_at")
    rows = queue.values_list("id", "team_label", "runs_on", "concurrency", *columns)
    for run_id, team, labels, limits, *wants in rows:
        if tuple(wants) in stuck or not places.admit(team, limits):
            continue
        if chooser.best is None:
            return
        plan_id, starter_id, bound_to_id, workspace, worktree = wants
        allowed = Allowed(starter_id, bound_to_id, taken.closed_to(workspace, worktree))
        daemon = chooser.choose(allowed, partial(is_fit, plan_id, labels, workspace))
        if daemon is None:
            stuck.add(tuple(wants))
        elif not _is_barred(run_id, realm) and _lease(run_id, daemon):
            chooser.note_lease()
            places.take(team, limits)
            taken.add(daemon.id, workspace, worktree)


def _is_barred(run_id: UUID, realm: Realm) -> bool:
    runs = Run.objects.filter(id=run_id).select_related("plan", "starter")
    return realm.is_restricted and any(why_barred(run, realm) for run in runs)


def _lease(run_id: UUID, daemon: Daemon) -> bool:
    """False if the run was cancelled meanwhile, or can no longer be resumed."""
    with lifecycle.locked(Run(id=run_id)) as run:
        if run.state != RunState.QUEUED or run.lease_id:
            return False
        if reason := why_workspace_is_stale(run):  # a run that was ahead of it in the queue
            undo_resume(run, reason)
            return False
        run.daemon, run.lease_id, run.leased_at = daemon, uuid.uuid4(), timezone.now()
        run.holders.add(daemon)
        path = Resume.path if run.started_at else Execute.path
        run.commands.create(daemon=daemon, path=path, body={"lease_id": str(run.lease_id)})
        lifecycle.note(run, "run.handed_out", daemon=daemon.name)
        return True


def _queued() -> QuerySet[Run]:
    return Run.objects.filter(state=RunState.QUEUED, lease_id=None, origin=Run.Origin.HUB)


def _fitness(realm: Realm, plan_id: UUID) -> Fitness:
    needs_json = FrozenPlan.objects.values_list("needs_json", flat=True).get(id=plan_id)
    return Fitness(needs_from(needs_json), realm)


def _workspaces_in_use(realm: Realm) -> Occupancy:
    """A run keeps its workspace while it waits for a person, and for its `finally` phases."""
    holding = Run.objects.filter(IS_ACTIVE, realm=realm, lease_id__isnull=False)
    return Occupancy(holding.exclude(workspace="").values_list("daemon", "workspace", "worktree"))
