"""`artifacts/…`."""

import logging
from collections.abc import Iterator
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from cliq.core.wording import printable
from cliq.protocol.reports import Upload
from hub.api.bodies import Body
from hub.api.endpoints import Call, actor_of, endpoint, query_of, route
from hub.api.fields import Boolean, Text, Uuid
from hub.api.schema import error_responses
from hub.api.serializers import EpochMillis, Reply, TextOrNull
from hub.common.addresses import hub_url
from hub.common.errors import UnavailableError
from hub.ops.admission import require_within_limit
from runs.artifacts import actions, queries
from runs.artifacts.models import Artifact
from runs.callers import DAEMONS, DAEMONS_TOO, readable_run, token_of
from runs.reports.intake import Incoming

logger = logging.getLogger(__name__)
_CHUNK = 256 * 1024
_REDACTED = "Whether a secret in it was replaced with `••••`."


class ArtifactFilter(Body):
    run_id: Uuid
    phase: Text = ""
    include_records: Boolean = True


class ArtifactRef(Body):
    artifact_id: Uuid


class ArtifactReply(Reply):
    artifact_id = serializers.UUIDField(source="id")
    source = serializers.ChoiceField(Artifact.Source.values)  # type: ignore[assignment]
    kind = serializers.CharField(allow_blank=True)
    run_id = serializers.UUIDField()
    phase = serializers.CharField(allow_blank=True)
    attempt = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    description = TextOrNull()
    mime_type = serializers.CharField()
    size_bytes = serializers.IntegerField()
    sha256 = serializers.CharField()
    redacted = serializers.BooleanField(source="is_redacted", help_text=_REDACTED)
    created_at = EpochMillis()
    download_url = serializers.CharField()
    content_preview = TextOrNull(source="preview")


class ArtifactDetails(ArtifactReply):
    content = TextOrNull(help_text="Of a record.")


class Uploaded(Reply):
    artifact_id = serializers.UUIDField(source="id")
    name = serializers.CharField(allow_blank=True)
    size = serializers.IntegerField(source="size_bytes")
    sha256 = serializers.CharField()
    redacted = serializers.BooleanField(source="is_redacted", help_text=_REDACTED)
    download_url = serializers.CharField()


@endpoint(ArtifactReply(many=True), policy=DAEMONS_TOO)
def get(call: Call, body: ArtifactFilter) -> list[dict[str, Any]]:
    """List a run's files and records"""
    run = readable_run(call.actor, body.run_id)
    found = queries.artifacts_of(run, phase=body.phase, include_records=body.include_records)
    return [_described(call, artifact) for artifact in found]


@endpoint(ArtifactDetails(), policy=DAEMONS_TOO)
def get_by_id(call: Call, body: ArtifactRef) -> dict[str, Any]:
    """Get an artifact, and if it is a record, its content"""
    return _described(call, queries.get_artifact(call.actor, body.artifact_id))


@extend_schema(
    parameters=[Upload],  # type: ignore[list-item]
    request={"application/octet-stream": OpenApiTypes.BINARY},
)
@endpoint(Uploaded(), statuses=[201], policy=DAEMONS)
def upload(call: Call) -> dict[str, Any]:
    """Store a file, which is the raw body. The same name and bytes again give the same artifact

    A file that holds a secret and is not text is refused with 422 `artifact_withheld`.
    """
    report = Incoming(token_of(call), query_of(call.request, Upload))
    return _described(call, actions.store_file(report, _body(call.request)))


@extend_schema(
    parameters=[ArtifactRef],  # type: ignore[list-item]
    responses={(200, "application/octet-stream"): OpenApiTypes.BINARY, **error_responses()},
)
@route("GET", DAEMONS_TOO)
def download(request: Request) -> FileResponse:
    """Download an artifact"""
    artifact = queries.get_artifact(actor_of(request), query_of(request, ArtifactRef).artifact_id)
    try:
        content = artifact.file.open() if artifact.file else BytesIO(artifact.content.encode())
    except Exception as error:  # each backend has errors of its own
        logger.error("The artifact %s was not read: %s", artifact.id, error)
        raise UnavailableError("The Hub cannot read this file from its storage.") from None
    response = FileResponse(
        content,
        as_attachment=True,
        filename=printable(PurePosixPath(artifact.name).name) or "artifact",
        content_type="application/octet-stream",  # whatever it holds, no browser may run it
    )
    response.block_size = _CHUNK
    response["Content-Length"] = artifact.size_bytes  # which a stream from a bucket does not tell
    return response


def _described(call: Call, artifact: Artifact) -> dict[str, Any]:
    return {**vars(artifact), "download_url": hub_url(call.request) + artifact.download_path}


def _body(request: Request) -> Iterator[bytes]:
    require_within_limit(request.path, int(request.META.get("CONTENT_LENGTH") or 0))
    while request.stream and (chunk := request.stream.read(_CHUNK)):
        yield chunk
