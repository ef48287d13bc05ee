"""`session/…`."""

from typing import Any

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.views.decorators.debug import sensitive_variables
from pydantic import Field
from rest_framework import serializers

from hub.access.actors import Actor
from hub.accounts.actions import record_sign_in
from hub.accounts.limits import require_within_limit, too_many_attempts
from hub.accounts.models import User
from hub.accounts.queries import has_second_factor
from hub.api.bodies import Body
from hub.api.endpoints import PUBLIC, Call, endpoint
from hub.api.fields import Text, Untrimmed
from hub.api.serializers import Reply, flag
from hub.common.addresses import hub_url
from hub.common.errors import ForbiddenError, InvalidError, UnauthorizedError
from hub.orgs.queries import default_realms
from hub.tokens.actions import issue_login_token, revoke_token


class UserReply(Reply):
    id = serializers.UUIDField()
    username = serializers.CharField()
    display_name = serializers.CharField(source="name")
    email = serializers.CharField()


class SessionOrg(Reply):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    name = serializers.CharField()
    role = serializers.CharField()
    default_realm_slug = serializers.CharField(allow_null=True)


class Session(Reply):
    user = UserReply(allow_null=True, help_text="Null for a service token.")
    scopes = serializers.ListField(child=serializers.CharField())
    org_slugs = serializers.ListField(child=serializers.CharField())
    default_realm_id = serializers.UUIDField(allow_null=True)
    default_realm_slug = serializers.CharField(allow_null=True)
    orgs = SessionOrg(many=True)


class NewSession(Session):
    token = serializers.CharField()


class Credentials(Body):
    username: Text = Field("", description="A username or an email address.")
    email: Text = Field("", description="In place of `username`.")
    password: Untrimmed


@endpoint(NewSession(), policy=PUBLIC)
@sensitive_variables()
def create_session(call: Call, body: Credentials) -> dict[str, Any]:
    """Trade a password for a token"""
    login = body.username or body.email
    if not login:
        raise InvalidError("Send a username or an email address.", field="username")
    user = _authenticate(call.request, login, body.password)
    if has_second_factor(user):
        raise ForbiddenError(
            "This account has a second factor, so a password is not enough. "
            "Run `cliq login --web` to log in through the browser. "
            f"Or create a token at {hub_url(call.request)}{reverse('tokens')} and use that."
        )
    record_sign_in(call.request, user, "a password, through the API")
    actor = Actor(user)
    return {**_describe(actor), "token": issue_login_token(actor, name="Password sign-in").secret}


@endpoint(Session())
def get_session(call: Call) -> dict[str, Any]:
    """Say who the bearer is"""
    return _describe(call.actor)


@endpoint(flag("deleted"))
def delete_session(call: Call) -> dict[str, bool]:
    """Revoke the bearer token"""
    if call.actor.token:
        revoke_token(call.actor, call.actor.token)
    return {"deleted": True}


@sensitive_variables()
def _authenticate(request: HttpRequest, login: str, password: str) -> User:
    """Check a password through allauth, so that this route and the form share their limits."""
    require_within_limit(request, "login")
    try:
        user: User | None = get_adapter().authenticate(request, username=login, password=password)
    except ValidationError:
        raise too_many_attempts("login_failed") from None
    if user is None or not user.is_active:
        raise UnauthorizedError("The username or password is wrong.")
    return user


def _describe(actor: Actor) -> dict[str, Any]:
    orgs = [access.org for access in actor.accesses]
    realms = default_realms(actor.accesses)
    first = realms.get(orgs[0].id) if orgs else None
    return {
        "user": actor.user,
        "scopes": [org.slug for org in orgs],
        "org_slugs": [org.slug for org in orgs],
        "default_realm_id": first and first.id,
        "default_realm_slug": first and first.slug,
        "orgs": [
            {
                "id": access.org.id,
                "slug": access.org.slug,
                "name": access.org.name,
                "role": access.role,
                "default_realm_slug": getattr(realms.get(access.org.id), "slug", None),
            }
            for access in actor.accesses
        ],
    }
