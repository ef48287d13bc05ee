"""Who an API request comes from. `request.auth` is the `Actor`."""

from typing import Any

from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from hub.access.actors import Actor
from hub.common.errors import ForbiddenError, UnauthorizedError
from hub.tokens.actions import note_use
from hub.tokens.queries import find_bearer


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        bearer = bearer_of(request)
        return (bearer.user, bearer) if bearer else None


def bearer_of(request: HttpRequest) -> Actor | None:
    return bearer_in(request.META.get("HTTP_AUTHORIZATION", ""))


def bearer_in(authorization: str) -> Actor | None:
    """None without a token. One that is not live is refused."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    bearer = find_bearer(secret.strip())
    if bearer is None or bearer.token is None:
        raise UnauthorizedError("This token is unknown, expired or revoked.")
    note_use(bearer.token)
    return bearer


class BrowserAuthentication(SessionAuthentication):
    """The signed-in browser, for the routes that pages call."""

    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        signed_in = super().authenticate(request)
        return signed_in and (signed_in[0], Actor(signed_in[0]))


def require_actor(request: Request) -> Actor:
    actor: Any = request.auth
    if not isinstance(actor, Actor):
        message = "Send a token, as `Authorization: Bearer cliq_tok_…`."
        # By this a daemon can tell a proxy that drops the header from a token that has ended.
        raise UnauthorizedError(message, details={"reason": "no_token"})
    return actor


class IsPersonOrService(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if require_actor(request).is_daemon:
            raise ForbiddenError("A daemon's token works only on the daemon routes.")
        return True
