"""Work out, for the runs that are stored already, what is now kept as they go."""

import re
from collections.abc import Iterable
from datetime import timedelta
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

from cliq.core.printed import searchable

BATCH = 2000
ENDED = ("completed", "failed", "cancelled", "crashed")
STOPS = ("phase.waiting", "run.awaiting_input", *(f"run.{state}" for state in ENDED))
STARTS = ("run.started", "run.running", "phase.resumed")


def update(
    schema_editor: BaseDatabaseSchemaEditor,
    model: Any,
    columns: list[str],
    keys: list[str],
    rows: Iterable[tuple[Any, ...]],
) -> None:
    """Each row has the values of `columns` and then of `keys`. `bulk_update` is far slower."""
    connection = schema_editor.connection
    fields = [model._meta.get_field(name) for name in (*columns, *keys)]
    equal = [f'"{field.column}" = %s' for field in fields]
    changes, wanted = ", ".join(equal[: len(columns)]), " AND ".join(equal[len(columns) :])
    prepared = (
        [
            field.get_db_prep_save(value, connection)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in rows
    )
    with connection.cursor() as cursor:
        while batch := list(islice(prepared, BATCH)):
            cursor.executemany(f"UPDATE {model._meta.db_table} SET {changes} WHERE {wanted}", batch)


def fill_search_text(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Run, LogLine = apps.get_model("runs", "Run"), apps.get_model("runs", "LogLine")
    field = Run._meta.get_field("search_text")
    runs = Run.objects.only(*field.of).iterator(BATCH)
    texts = [(field.pre_save(run, add=False), run.id) for run in runs]
    update(schema_editor, Run, ["search_text"], ["id"], texts)
    # SQLite may give a line again once it is updated, which does no harm.
    lines = LogLine.objects.filter(message__regex="[^ -~]").values_list("message", "run", "number")
    rows = ((searchable(message), *key) for message, *key in lines.iterator(BATCH))
    update(schema_editor, LogLine, ["search_text"], ["run", "number"], rows)


def fill_idle_time(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Run, Event = apps.get_model("runs", "Run"), apps.get_model("runs", "Event")
    started = Run.objects.exclude(origin="import").exclude(started_at=None)
    started.update(idle_since=F("completed_at"))
    events = Event.objects.filter(
        run__in=started, event_type__in=[*STOPS, *STARTS, "run.recovered"]
    )
    columns = ("run", "run__state", "event_type", "created_at")
    found = events.order_by("run", "number").values_list(*columns).iterator(BATCH)
    rows = []
    for (run_id, state), its_events in groupby(found, itemgetter(0, 1)):
        since, before, has_started = None, timedelta(), False
        for _, _, event_type, at in its_events:
            if event_type in STOPS:
                since = since or at
                continue
            if since and has_started and event_type in STARTS:
                before += max(at - since, timedelta())
            since, has_started = None, True
        if before or state not in ENDED:
            rows.append((None if state == "running" else since, before, run_id))
    update(schema_editor, Run, ["idle_since", "idle_before"], ["id"], rows)


def blame_the_failed_phase(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Run = apps.get_model("runs", "Run")
    failed = Run.objects.filter(state="failed").exclude(origin="import")
    rows = [
        (named[1], run_id)
        for run_id, error in failed.values_list("id", "error").iterator(BATCH)
        if (named := re.match(r"`([^`…]{1,80})` failed: ", error))
    ]
    update(schema_editor, Run, ["current_phase"], ["id"], rows)


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_search_and_idle_time")]
    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop)
        for fill in (fill_search_text, fill_idle_time, blame_the_failed_phase)
    ]
