"""`audit/…`."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request

from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, endpoint, query_of, route
from hub.api.fields import Integer, TextOrBlank, one_of
from hub.api.schema import error_responses
from hub.api.serializers import EPOCH, EpochMillis, Reply, page_of
from hub.audit.export import csv_response
from hub.audit.models import ACTION_GROUPS, AuditAction, AuditEvent
from hub.audit.queries import MAX_FILTER_LENGTH, events_of
from hub.audit.sentences import sentence_of
from hub.common.paging import Page
from hub.orgs.models import Org

_LAST_MS = (datetime.max.replace(tzinfo=UTC) - EPOCH) // timedelta(milliseconds=1)


class AuditEventReply(Reply):
    id = serializers.UUIDField()
    created_at = EpochMillis()
    actor = serializers.CharField()
    user_id = serializers.UUIDField(allow_null=True)
    token_id = serializers.UUIDField(allow_null=True)
    action = serializers.CharField()
    target = serializers.CharField(source="shown_target")
    sentence = serializers.SerializerMethodField()
    details = serializers.DictField(help_text="Settings appear by key, never by value.")

    def get_sentence(self, event: AuditEvent) -> str:
        return str(sentence_of(event))


class AuditFilter(OrgBody):
    actor: TextOrBlank = Field(
        "", max_length=MAX_FILTER_LENGTH, description="A username, or the name of a token."
    )
    action: Annotated[str, one_of([*ACTION_GROUPS, *AuditAction.values])] = ""
    target: TextOrBlank = Field("", max_length=MAX_FILTER_LENGTH, description="Any part of it.")
    since_ms: Integer | None = Field(None, ge=0, le=_LAST_MS)
    until_ms: Integer | None = Field(None, ge=0, le=_LAST_MS)

    def events_in(self, org: Org) -> QuerySet[AuditEvent]:
        return events_of(
            org,
            actor=self.actor,
            action=self.action,
            target=self.target,
            since=_moment(self.since_ms),
            until=_moment(self.until_ms, microseconds=999),
        )


class PagedAuditFilter(AuditFilter, PagedBody):
    pass


@endpoint(page_of(AuditEventReply))
def get_events(call: Call, body: PagedAuditFilter) -> Page[AuditEvent]:
    """Read an org's audit log, newest first"""
    return body.page_of(body.events_in(call.authorize(Permission.READ_AUDIT).org))


@extend_schema(
    parameters=[AuditFilter],  # type: ignore[list-item]
    responses={(200, "text/csv"): OpenApiTypes.STR, **error_responses()},
)
@route("GET")
def export_events(request: Request) -> StreamingHttpResponse:
    """Download an org's audit log as CSV, newest first"""
    query = query_of(request, AuditFilter)
    org = Call(request, query).authorize(Permission.READ_AUDIT).org
    return csv_response(org, query.events_in(org))


def _moment(ms: int | None, microseconds: int = 0) -> datetime | None:
    return None if ms is None else EPOCH + timedelta(milliseconds=ms, microseconds=microseconds)
