"""The audit log as CSV."""

import json
from collections.abc import Iterator

from django.db import close_old_connections, connection
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from hub.audit.models import AuditEvent
from hub.audit.sentences import sentence_of
from hub.common.spreadsheets import BYTE_ORDER_MARK, CSV_TYPE, as_text, csv_lines
from hub.orgs.models import Org

BATCH_SIZE = 1000

_COLUMNS = ("time", "actor", "action", "target", "sentence", "details", "user_id", "token_id", "id")


def csv_response(org: Org, events: QuerySet[AuditEvent]) -> StreamingHttpResponse:
    response = StreamingHttpResponse(_chunks(events), content_type=CSV_TYPE)
    response["Content-Disposition"] = content_disposition_header(True, f"{org}-audit.csv") or ""
    return response


def _chunks(events: QuerySet[AuditEvent]) -> Iterator[str]:
    yield BYTE_ORDER_MARK + csv_lines([_COLUMNS])
    rest = events
    while batch := _fetch(rest):
        yield csv_lines(map(_row, batch))
        at, last_id = batch[-1].created_at, batch[-1].id
        rest = events.filter(Q(created_at__lt=at) | Q(id__lt=last_id), created_at__lte=at)


def _fetch(events: QuerySet[AuditEvent]) -> list[AuditEvent]:
    """Each chunk may be made by another thread, so none keeps a cursor or a connection."""
    try:
        return list(events[:BATCH_SIZE])
    finally:
        if not connection.in_atomic_block:
            close_old_connections()


def _row(event: AuditEvent) -> list[object]:
    details = json.dumps(event.details, ensure_ascii=False, sort_keys=True)
    texts = (event.actor, event.action, event.shown_target, str(sentence_of(event)), details)
    time = event.created_at.isoformat(timespec="milliseconds")
    return [time, *map(as_text, texts), event.user_id, event.token_id, event.id]
