"""Storing each kind of report. A run that is passed in is one that `Incoming.take` locked."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from cliq.core.limits import TooLargeError
from cliq.core.teams import TEAM_FILE, Bundle, Source, Team
from cliq.protocol.fields import MAX_ERROR_LENGTH, MAX_NAME_LENGTH, moment
from cliq.protocol.reports import (
    Activity,
    Completion,
    LogChunk,
    Report,
    RunStart,
    Telemetry,
    Transaction,
)
from cliq.protocol.states import RunState
from cliq.protocol.steps import STEP_EVENT
from hub.access.actors import Actor
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.bulk import insert_rows
from hub.common.errors import InvalidError
from runs.budgets.waits import tell_of_wait
from runs.connections import outcomes
from runs.costs.recording import store_usage
from runs.daemons.models import Daemon
from runs.dispatch.handout import hand_out_soon
from runs.history import lifecycle
from runs.history.models import Event, LogLine, Run
from runs.history.sizes import bounded
from runs.reports.intake import Incoming, StaleLeaseError
from runs.reports.redaction import redacted, redactor_for
from runs.reviews.models import Review
from runs.steps.recording import add_to_tail, record_change

_LEAST_LINE_COST = 32  # bytes, so that empty lines cannot fill a table for free
_MAX_DEPTH = 16


def create_run(report: Incoming[RunStart], daemon: Daemon) -> None:
    """Start a run that was handed out, or record one that began on the machine."""
    start = report.body
    if not Run.objects.filter(id=start.run_id).exists():
        _record_new_run(report, daemon)

    def confirm(_: Incoming[Transaction], run: Run) -> None:
        if run.daemon_id != daemon.id:
            raise StaleLeaseError("The run has gone to another daemon.")
        # It is resumed on its machine. A nested run never is: it starts anew, under another id.
        if run.is_finished and run.origin == Run.Origin.CLI and not run.root_id:
            run.is_lost, run.error, run.completed_at = False, "", None
            lifecycle.start(run)

    header = Transaction(run_id=start.run_id, lease_id=start.lease_id, tx_id=start.tx_id)
    Incoming(report.token, header).take("create", confirm)


def take_events(report: Incoming[Activity]) -> int:
    rows = [
        Event(
            event_type=event.event_type,
            phase=event.phase,
            agent=event.agent,
            payload=bounded(event.payload_json),  # once redacted, or it could cut a secret in two
            created_at=moment(event.created_at),
        )
        for event in report.redacted.body.events
    ]
    count: int = report.take("report_activity", lambda _, run: _add_events(report, run, rows))
    return count


def _add_events(report: Incoming[Activity], run: Run, rows: list[Event]) -> int:
    lifecycle.append(run, rows)
    for row in rows:
        if row.event_type in ("phase.waiting", "phase.resumed"):
            recover_if_lost(run)
            lifecycle.set_waiting(run, row.event_type == "phase.waiting")
            tell_of_wait(run, row)
            hand_out_soon(run.realm_id)
        elif row.event_type in ("phase.error", "notice.failed"):
            outcomes.note_refusal(run, row)
        elif row.event_type == STEP_EVENT:
            record_change(run, row)
        elif row.event_type == "a2a.handoff":
            _audit_handoff(report, run, row.payload)
        elif row.event_type == "review.withdrawn":
            _withdraw_review(run, row.payload)
    return len(rows)


def add_log(report: Incoming[LogChunk], run: Run) -> int:
    """Add a chunk's lines, as far as the cap allows, and give the last one's number."""
    sent = report.body
    if run.log_is_cut or not sent.chunk:
        return run.last_number
    lines = []
    for text in sent.chunk.removesuffix("\n").split("\n"):
        run.log_bytes += max(len(text.encode()) + 1, _LEAST_LINE_COST)
        if run.log_bytes > settings.MAX_LOG_BYTES:
            limit = f"{settings.MAX_LOG_BYTES / 2**20:g} MB"
            lines.append(
                ("warn", f"The log is cut here: it reached the limit of {limit} for a run.")
            )
            run.log_is_cut = True
            break
        lines.append((sent.level, text.removesuffix("\r")))
    attempt = report.attempt_of(run, sent.phase) if sent.phase else None
    if sent.step and attempt:
        add_to_tail(run, sent.phase, attempt, sent.step, "".join(f"{text}\n" for _, text in lines))
    insert_rows(
        LogLine,
        ("number", "level", "message", "search_text"),
        (
            (number, level, text, LogLine.search_text_of(text))
            for number, (level, text) in enumerate(lines, run.last_number + 1)
        ),
        run=run.id,
        phase=sent.phase,
        attempt=attempt,
        step=sent.step or None,
        created_at=timezone.now() if sent.created_at is None else moment(sent.created_at),
    )
    run.last_number += len(lines)
    return run.last_number


def set_usage(report: Incoming[Telemetry], run: Run) -> None:
    phase = report.body.phase if report.body.snapshot_type == "phase" else ""
    store_usage(run, phase, report.attempt_of(run, phase) if phase else 0, report.body)


def complete(report: Incoming[Completion], run: Run) -> None:
    """The first outcome stands, unless it was only the Hub's guess."""
    state = report.body.state
    error = report.body.error[:MAX_ERROR_LENGTH]
    if run.is_lost and state == RunState.CRASHED:
        lifecycle.confirm_loss(run, error)
        return
    recover_if_lost(run)
    if not run.is_finished:
        lifecycle.finish(run, state, error)
        if state == RunState.COMPLETED:
            outcomes.forget_refusals(run)
        hand_out_soon(run.realm_id)
    elif state != run.state:
        lifecycle.note(run, "run.late_outcome", state=state, error=error)
    if run.is_winding_down:
        lifecycle.end_winding_down(run)
        hand_out_soon(run.realm_id)


def recover_if_lost(run: Run) -> None:
    if run.is_lost:
        lifecycle.recover(run.root or run)
        changed = ["state", "is_lost", "error", "completed_at", "idle_since", "last_number"]
        run.refresh_from_db(fields=changed)


def _record_new_run(report: Incoming[RunStart], daemon: Daemon) -> None:
    start, outer = report.body, None
    if start.parent_run_id:
        outer = Incoming(report.token, Report(run_id=start.parent_run_id, lease_id=start.lease_id))
    redactor = outer.redactor if outer else redactor_for(daemon.org_id, daemon.realm_id)
    clean = Incoming(report.token, redacted(start, redactor))
    team = _outline(clean.body.manifest_yaml)
    # If the same report is stored at this moment, the caller finds its run.
    with suppress(IntegrityError):
        if outer:
            outer.take("create", lambda _, parent: _add_run(clean, team, daemon, parent))
        else:
            with transaction.atomic():
                _add_run(clean, team, daemon, None)


def _add_run(report: Incoming[RunStart], team: Team, daemon: Daemon, parent: Run | None) -> None:
    if parent and _depth(parent) >= _MAX_DEPTH:
        raise InvalidError(f"Runs nest at most {_MAX_DEPTH} deep.", field="parent_run_id")
    if parent:
        recover_if_lost(parent)
    start = report.body
    label = start.team_label or (f"@{team.scope}/{team.name}" if team.scope else team.name)
    run = Run(
        id=start.run_id,
        org=daemon.org,
        realm=daemon.realm,
        daemon=daemon,
        origin=parent.origin if parent else Run.Origin.CLI,
        name=start.run_name or _name_for(start, team),
        started_by=parent.started_by if parent else Actor(daemon.owner, report.token).label,
        starter_id=parent.starter_id if parent else daemon.owner_id,
        team_label=label[:MAX_NAME_LENGTH],
        team_version=team.version[:MAX_NAME_LENGTH],
        plan=lifecycle.freeze(daemon.org, start.manifest_yaml) if team.phases else None,
        inputs=start.inputs if isinstance(start.inputs, dict) else {},
        lease_id=None if parent else start.lease_id,
        parent=parent,
        root_id=(parent.root_id or parent.id) if parent else None,
        parent_phase=start.parent_phase,
        item_index=start.item_index if parent else None,
    )
    run.save(force_insert=True)
    lifecycle.list_phases(run, ((phase.name, phase.agent.name) for phase in team.by_name.values()))
    lifecycle.start(run)
    if parent and run.item_index is None:  # a map's items would fill the timeline
        about = {"run_id": str(run.id), "team": run.team_label}
        lifecycle.note(parent, "run.nested", run.parent_phase, **about)
    is_final = parent and parent.is_winding_down and run.parent_phase in parent.final_phases
    if parent and parent.is_finished and not is_final:
        run.is_winding_down = parent.is_winding_down
        lifecycle.finish(run, RunState.CANCELLED, parent.error)
    run.save()


def _name_for(start: RunStart, team: Team) -> str:
    if start.item_index is not None:
        return f"{start.parent_phase[:200]}[{start.item_index}]"
    return f"{team.name[:200] or 'run'}-{start.run_id.hex[:6]}"


def _outline(manifest_yaml: str) -> Team:
    """As much as can be read: the run has happened, whatever the Hub thinks of its team."""
    try:
        return Source.draft(Bundle({TEAM_FILE: manifest_yaml})).outline
    except TooLargeError:
        return Team()


def _depth(run: Run) -> int:
    return 1 + _depth(run.parent) if run.parent else 1


def _withdraw_review(run: Run, payload: Any) -> None:
    with suppress(TypeError, KeyError, ValueError):
        asked = Review.objects.filter(run=run, id=UUID(str(payload["review_id"])))
        asked.filter(status=Review.Status.PENDING).update(status=Review.Status.CANCELLED)


def _audit_handoff(report: Incoming[Activity], run: Run, payload: Any) -> None:
    sides = payload if isinstance(payload, dict) else {}
    details = {side: str(sides[side])[:MAX_NAME_LENGTH] for side in ("from", "to") if side in sides}
    actor = Actor(report.token.user, report.token)
    audit.record_in(run.org, actor, AuditAction.RUN_HANDOFF, run, run_id=str(run.id), **details)
