"""`runs/import`."""

from typing import Annotated, Any

from pydantic import Field
from rest_framework import serializers

from cliq.core.formats import clearideas
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Untrimmed, one_of
from hub.api.serializers import Problem, Reply
from runs.history.serializers import RunReply
from runs.imports import actions


class EventText(OrgBody):
    format: Annotated[str, one_of([clearideas.FORMAT.name])]
    text: Untrimmed = Field(description="An events.jsonl, or an ndjson or worker stream.")


class ImportedRuns(Reply):
    run_ids = serializers.ListField(child=serializers.UUIDField())
    runs = RunReply(many=True)
    events_added = serializers.IntegerField()
    problems = Problem(many=True)


@endpoint(ImportedRuns())
def import_runs(call: Call, body: EventText) -> dict[str, Any]:
    """Import runs from Clear Ideas' events

    Events that were imported before are skipped, so a file can be sent again as it grows.
    """
    done = actions.import_events(call.authorize(Permission.RUN_TEAMS), body.text)
    return {**vars(done), "run_ids": [run.id for run in done.runs]}
