"""An agent's OpenAPI document, and the operations that it describes."""

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.agents import queries
from catalog.agents.models import AgentVersion
from catalog.agents.serializers import CheckedPhaseReply
from catalog.refusals import ProblemsError, within_limits
from cliq.core import documents
from cliq.core.openapi import agent_document
from cliq.core.phases.operations import CheckedPhase
from hub.access.permissions import Permission
from hub.api.endpoints import BEARER_OR_BROWSER, Call, actor_of, endpoint, route
from hub.api.schema import error_responses

_VERSION = OpenApiParameter("version", description="By default, the latest.")


@extend_schema(
    parameters=[_VERSION], responses={200: {"type": "object"}, **error_responses()}, tags=["agents"]
)
@route("GET", BEARER_OR_BROWSER)
def openapi(request: Request, slug: str, name: str) -> Response:
    """Get an agent's OpenAPI 3.1 document"""
    version = _version(request, slug, name)
    one_action = reverse("agent_action", args=[slug, version.agent.name, "-"])
    document = agent_document(version.spec, one_action.removesuffix("-"), version.named_as)
    saved_as = content_disposition_header(True, f"{version.agent}-{version.version}.openapi.json")
    return Response(document, headers={"Content-Disposition": saved_as or ""})


@extend_schema(
    parameters=[_VERSION], request={"application/json": {"type": "object"}}, tags=["agents"]
)
@endpoint(CheckedPhaseReply(), policy=BEARER_OR_BROWSER)
def check_action(call: Call, slug: str, name: str, action: str) -> CheckedPhase:
    """Check a phase against one of an agent's actions

    The body is the phase; the agent's own document has its schema. Nothing runs.
    """
    operation = queries.get_operation(_version(call.request, slug, name), action)
    sent = call.request.data
    phase = {} if isinstance(sent, QueryDict) else sent  # as DRF gives an empty form
    with within_limits():
        checked = operation.check(documents.from_value(phase))
    if checked.phase_yaml is None:
        raise ProblemsError("invalid_team", checked.problems)
    return checked


def _version(request: Request, slug: str, name: str) -> AgentVersion:
    org = actor_of(request).authorize(Permission.READ, slug=slug).org
    version = queries.get_version(org, name, request.query_params.get("version"))
    return queries.require_operations(version)
