"""`sync/poll` and `runs/stream`."""

import time
from datetime import timedelta
from typing import Any, Literal

import orjson
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from cliq.protocol.commands import PollReply
from cliq.protocol.daemons import LONGEST_POLL_MS, Poll
from hub.api.bodies import Body, parse
from hub.api.endpoints import BEARER_OR_BROWSER, Call, actor_of, query_of, route
from hub.api.fields import Uuid
from hub.api.schema import error_responses
from runs.callers import DAEMONS, own_daemon, readable_run
from runs.daemons.actions import hear_from
from runs.daemons.listening import Listener
from runs.dispatch import delivery
from runs.dispatch.handout import hand_out
from runs.history.bodies import EntryNumber
from runs.history.models import Event
from runs.history.serializers import EventReply, LogLineReply
from runs.history.sizes import next_batch
from runs.waiting.wait import Wait

_KEEP_ALIVE_SECONDS = 15
_FRAME = {  # the schema of one server-sent event
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "event": {"enum": ["event", "log", "end"]},
        "data": {"type": "string", "contentMediaType": "application/json"},
    },
}


class StreamQuery(Body):
    run_id: Uuid
    after_id: EntryNumber = 0
    logs: Literal["true", "false"] = "true"


@extend_schema(request=Poll, responses={200: PollReply, **error_responses()}, tags=["daemons"])
@route("POST", DAEMONS)
def poll(request: Request) -> Response:
    """Answer commands, and wait for more. A command comes again until it is answered"""
    call, body, wait = Call(request), parse(Poll, request.data), Wait.of(request)
    daemon = own_daemon(call, body.daemon_id, body.instance_id)
    if wait.listener is None:
        seconds = min(body.wait_ms, LONGEST_POLL_MS) / 1000 if wait.is_held else 0
        until = timezone.now() + timedelta(seconds=seconds)
        wait.deadline = time.monotonic() + seconds
        wait.listener = Listener(daemon.id, daemon.realm_id, until)
        delivery.take_answers(daemon, body.responses)
        # It listens before it looks, so that a run which is queued in between cannot be missed.
        hear_from(daemon, listening_until=until)
        hand_out(daemon.realm_id, to=daemon)
    if commands := delivery.deliver(daemon):
        wait.listener.note_served()
    else:
        wait.daemon_id = daemon.id
    return Response(PollReply(commands=commands).model_dump())


@extend_schema(
    parameters=[StreamQuery],  # type: ignore[list-item]
    responses={(200, "text/event-stream"): _FRAME, **error_responses()},
)
@route("GET", BEARER_OR_BROWSER)
def stream(request: Request) -> HttpResponse:
    """Follow a run as server-sent events

    Each is an `event` or a `log` line, as in `runs/get_events` and `runs/get_logs`; the last is
    `end`. `Last-Event-ID` stands in for `after_id`.
    """
    resumed = {"after_id": last} if (last := request.headers.get("Last-Event-ID")) else {}
    query, wait = query_of(request, StreamQuery, **resumed), Wait.of(request)
    run = readable_run(actor_of(request), query.run_id)
    after = max(wait.after_id, query.after_id)
    entries, wait.after_id = next_batch(run, after, with_logs=query.logs == "true")
    events, lines = EventReply(), LogLineReply()
    frames = [
        _frame("event", events.to_representation(entry), entry.number)
        if isinstance(entry, Event)
        else _frame("log", lines.to_representation(entry), entry.number)
        for entry in entries
    ]
    if run.is_quiet and wait.after_id == run.last_number:
        frames.append(_frame("end", {"state": run.state}))
    else:
        wait.run_id, wait.deadline = run.id, time.monotonic() + _KEEP_ALIVE_SECONDS
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return HttpResponse(b"".join(frames) or b":\n\n", "text/event-stream", headers=headers)


def _frame(kind: str, data: Any, number: int | None = None) -> bytes:
    head = f"id: {number}\nevent: {kind}\n" if number else f"event: {kind}\n"
    return b"%sdata: %s\n\n" % (head.encode(), orjson.dumps(data))
