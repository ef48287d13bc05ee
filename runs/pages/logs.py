"""A run's log, a screenful at a time or as a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from cliq.core.printed import clipped, plain
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.access.permissions import Permission
from hub.common.errors import InvalidError, NotFoundError
from hub.web.pages import OrgRequest, org_page
from runs.history.models import Run
from runs.history.queries import get_run, log_of, matching
from runs.steps.models import Step

LINES = 300
_LONGEST_LINE = 4_000


class LogFilters(forms.Form):
    q = forms.CharField(required=False, max_length=500)
    phase = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**62)


@dataclass(frozen=True)
class Line:
    time: str
    phase: str
    level: str
    text: str


@dataclass(frozen=True)
class Tail:
    lines: list[Line]
    earlier: int | None  # the `before` that gives the lines which were left out
    upto: int  # the `after` that gives those which are yet to come
    q: str


def tail_of(
    run: Run, q: str = "", phase: str = "", after: int | None = None, before: int | None = None
) -> Tail:
    """The last lines that match, between two numbers."""
    upto = min(run.last_number, before - 1) if before else run.last_number
    found = matching(log_of(run), q=q, phase=phase)
    columns = ("number", "created_at", "phase", "level", Left("message", _LONGEST_LINE + 1))
    rows: list[Any] = []
    for span in _spans_back(upto, after or 0):
        newest = found.filter(number__range=span).reverse().values_list(*columns)
        rows += newest[: LINES + 1 - len(rows)]
        if len(rows) > LINES:
            break
    lines = [
        Line(f"{at:%H:%M:%S}", its_phase, level, clipped(message, _LONGEST_LINE))
        for _, at, its_phase, level, message in reversed(rows[:LINES])
    ]
    return Tail(lines, rows[LINES - 1][0] if len(rows) > LINES else None, upto, q)


def _spans_back(upto: int, after: int) -> Iterator[tuple[int, int]]:
    """Ever longer spans of numbers, from the end.

    PostgreSQL takes a log that is newer than its statistics for a short one. Asked simply for the
    last lines, it would read and sort them all.
    """
    length = 2 * LINES  # events take numbers too
    while upto > after:
        yield max(upto - length, after) + 1, upto
        upto, length = upto - length, length * 10


@org_page(Permission.READ)
def lines(request: OrgRequest, run_id: UUID) -> HttpResponse:
    run, form = get_run(request.access, run_id), LogFilters(request.GET)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise InvalidError(f"`{name}`: {errors[0]}")
    context = {"tail": tail_of(run, **form.cleaned_data), "after": form.cleaned_data["after"]}
    return render(request, "runs/log_lines.html", context)


@org_page(Permission.READ)
def download(request: OrgRequest, run_id: UUID) -> HttpResponse:
    """With `?step=`, that step's transcript, for the browser to show."""
    run = get_run(request.access, run_id)
    found, wanted = log_of(run), request.GET.get("step")
    if wanted:
        step = _step(run, wanted)
        found = found.filter(phase=step.phase, attempt=step.attempt, step=step.key)
    messages = found.values_list("message", flat=True)
    text = "".join(f"{plain(message)}\n" for message in messages.iterator())
    headers = {"Content-Disposition": content_disposition_header(not wanted, f"{run.id}.log")}
    return HttpResponse(text, "text/plain; charset=utf-8", headers=headers)


def _step(run: Run, number: str) -> Step:
    step = run.steps.filter(id=number).first() if re.fullmatch("[0-9]{1,18}", number) else None
    if step is None:
        raise NotFoundError("The run has no such step.")
    return step
