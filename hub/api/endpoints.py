"""Declaring a route of the API once, for parsing, replying and documenting alike."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, cast, get_type_hints
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema, inline_serializer
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request

from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.api.authentication import BearerAuthentication, BrowserAuthentication
from hub.api.bodies import B, owned_ids, parse
from hub.api.json import Renderer
from hub.api.schema import error_responses
from hub.common.errors import NotFoundError

AnyField = serializers.Field[Any, Any, Any, Any]
Handler = Callable[..., Any]
View = Callable[..., HttpResponseBase]

PUBLIC: Mapping[str, Any] = {"authentication_classes": [], "permission_classes": []}
BEARER_OR_BROWSER: Mapping[str, Any] = {
    "authentication_classes": [BearerAuthentication, BrowserAuthentication]
}


def actor_of(request: Request) -> Actor:
    return cast(Actor, request.auth)


def query_of(request: Request, model: type[B], **overrides: str) -> B:
    """The checked query string."""
    return parse(model, {**request.query_params.dict(), **overrides})


@dataclass(frozen=True)
class Call:
    """One request, and who makes it."""

    request: Request
    _body: BaseModel | None = None  # only to find the org: a handler gets it as a typed parameter

    @property
    def actor(self) -> Actor:
        return actor_of(self.request)

    def authorize(self, permission: Permission) -> Access:
        """The caller's access to the org that the body names or implies."""
        org_id = getattr(self._body, "org_id", None) or self._implied_org()
        return self.actor.authorize(permission, org_id=org_id)

    def _implied_org(self) -> UUID | None:
        accesses = {access.org.id: access for access in self.actor.accesses}
        if self._body is None or len(accesses) < 2:
            return None
        for name, owned in owned_ids(self._body):
            rows = owned.model._default_manager.filter(**{owned.column: getattr(self._body, name)})
            for org_id, realm_id in rows.values_list(owned.org_path, owned.realm_path):
                if org_id is None:  # a built-in implies no org
                    break
                if org_id in accesses and realm_id not in accesses[org_id].hidden_realm_ids:
                    return UUID(str(org_id))
            else:
                raise NotFoundError(f"Nothing in your orgs has that `{name}`.")
        return None


@dataclass(frozen=True)
class Result:
    """Data to reply with, when there is more to say than the data."""

    data: Any
    status: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


def body_model(handler: Handler) -> type[BaseModel] | None:
    """The type of the handler's `body` parameter, if it has one."""
    return get_type_hints(handler).get("body")


def endpoint(
    data: AnyField | None,
    *,
    statuses: Sequence[int] = (200,),
    extra: Mapping[str, AnyField] | None = None,
    policy: Mapping[str, Any] | None = None,
) -> Callable[[Handler], View]:
    """Make a POST route of `handler(call: Call, body: SomeModel)`, which returns the reply's data.

    Any pydantic model can be the body, and a handler that needs none leaves the parameter out.
    `extra` declares fields that stand next to `data` in the envelope. The first of `statuses`
    is the usual one.
    """
    declared = {**({"data": data} if data is not None else {}), **(extra or {})}

    def decorate(handler: Handler) -> View:
        model, feature = body_model(handler), handler.__module__.split(".")[1]
        envelope = inline_serializer(
            f"{feature}_{handler.__name__}_reply".title().replace("_", ""),
            {"ok": serializers.BooleanField(), **deepcopy(declared)},
        )

        def answer(request: Request, sent: object, **path: str) -> tuple[dict[str, Any], int]:
            if model:
                body = parse(model, sent)
                result = handler(Call(request, body), body, **path)
            else:
                result = handler(Call(request), **path)
            if not isinstance(result, Result):
                result = Result(result)
            reply = envelope.to_representation({"ok": True, "data": result.data, **result.extra})
            return reply, result.status or statuses[0]

        @wraps(handler)
        def view(request: Request, **path: str) -> HttpResponse:
            reply, status = answer(request, request.data if model else None, **path)
            # DRF's response would keep the data, in a cycle, until the next garbage collection.
            return HttpResponse(Renderer().render(reply), Renderer.media_type, status)

        responses = {**dict.fromkeys(statuses, envelope), **error_responses()}
        documented = extend_schema(request=model, responses=responses)
        routed = documented(route("POST", policy)(view))
        vars(routed)["answer"] = answer
        return routed

    return decorate


def reply_of(view: View, request: Request, body: Mapping[str, Any]) -> dict[str, Any]:
    """What an `endpoint` replies to this body, from the person or service that sent `request`."""
    reply, _ = vars(view)["answer"](request, body)
    return dict(reply)


def route(method: str, policy: Mapping[str, Any] | None = None) -> Callable[[View], View]:
    """A DRF view whose reply has no envelope."""

    def decorate(view: Any) -> View:
        vars(view).update(policy or {})
        return api_view([method, "HEAD"] if method == "GET" else [method])(view)

    return decorate
