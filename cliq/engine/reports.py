"""The report that each happening in a run becomes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import UUID

from cliq.engine.invocation import Artifact, ReviewRequest, Usage
from cliq.engine.reporter import Place, Reporter
from cliq.engine.state import Ending, PhaseState, Question
from cliq.protocol.evidence import Evidence
from cliq.protocol.reports import (
    MAX_MODELS,
    Completion,
    NewReview,
    PhaseUpdate,
    Record,
    Telemetry,
    Upload,
)
from cliq.protocol.states import PhaseStatus


def status(
    reporter: Reporter, place: Place, state: PhaseState, exit_code: int | None = None
) -> None:
    assert place.phase
    update = PhaseUpdate(phase=place.phase, status=state.status, agent=place.agent)
    if state.status in (PhaseStatus.PENDING, PhaseStatus.SKIPPED) and not state.is_excused:
        update.attempt = state.attempt + 1  # said of the attempt still to come
        update.completed_at = state.completed_at if state.status == PhaseStatus.SKIPPED else None
    else:
        update.attempt, update.exit_code, update.error = state.attempt, exit_code, state.error
        update.started_at, update.completed_at = state.started_at, state.completed_at
        update.agent_version = state.agent_version
    reporter.status(place, update)


def output(reporter: Reporter, place: Place, content: Mapping[str, Any]) -> None:
    record = Record(
        **reporter.header(place.run_id),
        phase=place.phase or "",
        attempt=place.attempt,
        kind="output",
        name="phase_output",
        content=json.dumps(content, ensure_ascii=False),
    )
    reporter.report(record)


def artifact(reporter: Reporter, place: Place, published: Artifact, copy: Path) -> None:
    upload = Upload(
        **reporter.header(place.run_id),
        phase=place.phase or "",
        attempt=place.attempt,
        name=published.name,
        description=published.description,
        redacted=published.is_redacted,
    )
    reporter.report(upload, copy)


def usage(reporter: Reporter, place: Place, used: Usage) -> None:
    totals = Telemetry(
        **reporter.header(place.run_id),
        kind="usage",
        snapshot_type="phase",
        phase=place.phase or "",
        attempt=place.attempt,
        total_tokens_in=used.tokens_in,
        total_tokens_out=used.tokens_out,
        total_llm_calls=used.llm_calls,
        total_duration_ms=used.duration_ms,
        models=used.shares[:MAX_MODELS],
    )
    reporter.report(totals)


def review(
    reporter: Reporter, place: Place, daemon_id: str, question: Question, request: ReviewRequest
) -> None:
    payload = {
        "message": question.message,
        "on_timeout": request.on_timeout,
        "remind_every": request.remind_every_minutes,
    }
    asked = NewReview(
        **reporter.header(place.run_id),
        review_id=UUID(question.id),
        daemon_id=daemon_id,
        phase=place.phase or "",
        payload={key: value for key, value in payload.items() if value is not None},
        route_targets=question.route_targets,
        timeout_minutes=request.timeout_minutes,
        reviewers=list(request.reviewers),
        evidence=Evidence(**question.evidence) if question.evidence else None,
    )
    reporter.report(asked)


def ending(reporter: Reporter, place: Place, end: Ending) -> None:
    reporter.report(Completion(**reporter.header(place.run_id), state=end.state, error=end.error))
