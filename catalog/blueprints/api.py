"""`agent-blueprints/…`, which answer as CLIO's do: without the Hub's envelope."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.agents.actions import remove_agent
from catalog.blueprints import actions, bodies, queries, serializers, shapes
from catalog.blueprints.git import Revision
from catalog.blueprints.staging import Files, Staged, stage
from catalog.refusals import ProblemsError
from cliq.core.formats.clio.folders import encoded
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import B, parse
from hub.api.endpoints import Call, Handler, View, body_model, route
from hub.api.schema import error_responses
from hub.api.serializers import Reply
from hub.common.errors import ConflictError, InvalidError, RefusalError

_SCOPES = ("workspace", "global")


def clio_endpoint(
    reply: type[Reply], *, method: str = "POST", status: int = 200
) -> Callable[[Handler], View]:
    """As `endpoint`, but in CLIO's shapes, and with the query as more of the body."""

    def decorate(handler: Handler) -> View:
        model = body_model(handler)
        assert model

        @wraps(handler)
        def view(request: Request, **path: str) -> Response:
            try:
                body = _body_and_query(request, model)
                result = handler(Call(request, body), body, **path)
            except RefusalError as refusal:
                return _error_response(refusal)
            return Response(reply().to_representation(result), status=status)

        sent: dict[str, Any] = {"request": model} if method == "POST" else {"parameters": [model]}
        documented = extend_schema(responses={status: reply, **error_responses()}, **sent)
        return documented(route(method)(view))

    return decorate


@clio_endpoint(serializers.BlueprintVerdict)
def validate(call: Call, body: bodies.BlueprintSource) -> dict[str, Any]:
    """Check a CLIO blueprint, and store nothing

    Checking a repository makes the Hub clone it, which takes the right to register agents.
    """
    access = call.authorize(Permission.REGISTER_AGENTS if body.files is None else Permission.READ)
    staged = _stage(body, access, body.scope or "session")
    if len(staged) > 1:
        raise InvalidError("This is a marketplace, so say which blueprint, in `blueprint_id`.")
    return shapes.verdict(staged[0])


@clio_endpoint(serializers.BlueprintsInstalled, status=201)
def install(call: Call, body: bodies.BlueprintInstall) -> dict[str, Any]:
    """Install a CLIO blueprint, or all of a marketplace

    If any is invalid, none is installed.
    """
    access = call.authorize(Permission.REGISTER_AGENTS)
    installed = actions.install(access, _stage(body, access, _scope(body)), force=body.force)
    return shapes.installation(installed, "install")


@clio_endpoint(serializers.BlueprintsInstalled)
def update(call: Call, body: bodies.BlueprintUpdate, id: str) -> dict[str, Any]:
    """Update a CLIO blueprint, from its repository or from files

    If the new copy is invalid, the old one stays.
    """
    access = call.authorize(Permission.REGISTER_AGENTS)
    _scope(body)
    if (current := queries.find_installed(access.org, id)) is None:
        raise InvalidError(f"{access.org.slug} has no such blueprint.")
    return shapes.installation([actions.update(access, current, _files(body))], "update")


@clio_endpoint(serializers.BlueprintRemoved, method="DELETE")
def uninstall(call: Call, body: bodies.BlueprintRef, id: str) -> dict[str, Any]:
    """Remove a CLIO blueprint, with all its versions"""
    access, scope = call.authorize(Permission.REGISTER_AGENTS), _scope(body)
    current = queries.get_installed(access.org, id)
    name = current.agent.name
    remove_agent(access, current.agent, force=body.force)
    return {
        "uninstalled": {"id": name, "scope": current.origin.get("scope", scope), "root": name},
        "operation": {"label": "uninstall", "status": "applied"},
    }


def _stage(body: bodies.BlueprintSource, access: Access, scope: str) -> list[Staged]:
    return stage(_files(body) or _revision(body, access), scope, body.blueprint_id)


def _files(body: bodies.BlueprintUpdate) -> Files | None:
    return None if body.files is None else partial(encoded, body.files)


def _revision(body: bodies.BlueprintSource, access: Access) -> Revision:
    if address := body.source or body.url or body.path:
        return Revision(address, body.ref, body.pinned_commit)
    if body.source_id:
        return queries.get_source(access.org, body.source_id)
    raise InvalidError("Send the blueprint's `files`, or a git address as `source`.")


def _scope(body: bodies.Scoped) -> str:
    scope = body.scope or _SCOPES[0]
    if scope not in _SCOPES:
        raise InvalidError("`scope` must be `workspace` or `global`.", field="scope")
    return scope


def _body_and_query(request: Request, model: type[B]) -> B:
    try:
        sent = request.data
        return parse(
            model, {**request.query_params.dict(), **sent} if isinstance(sent, dict) else sent
        )
    except (APIException, InvalidError) as error:
        raise InvalidError(str(error)) from None  # CLIO's shape has no list of problems


def _error_response(refusal: RefusalError) -> Response:
    """CLIO's shape, with `ok` and `code` beside it for clients of the Hub."""
    status, code, details = refusal.status, refusal.code, dict(refusal.details or {})
    if refusal.field == "scope":
        code = "bad_request"
    elif isinstance(refusal, InvalidError | ConflictError):
        status, code = 400, "validation_error"
    if isinstance(refusal, ProblemsError):
        errors = [problem for problem in refusal.problems if problem.is_error]
        details["validation_errors"] = [
            ": ".join(filter(None, [error.file, error.message])) for error in errors
        ]
        details["codes"] = list(dict.fromkeys(error.code for error in errors))
    error = {"error": code, "code": code, "message": refusal.message, "details": details}
    return Response({"ok": False, "error": {**error, "recoverable": True}}, status=status)
