"""Connecting an MCP server by OAuth, and disconnecting it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

import httpx
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables
from pydantic import BaseModel, Field

from catalog.oauth.calls import OAuthError, checked_origin
from catalog.oauth.clients import Client, callback_url, complaint_in
from catalog.oauth.models import AuthorizationRequest, Grant
from catalog.oauth.queries import Grants, may_use_oauth
from cliq.core.secrecy import PLACEHOLDER
from cliq.core.settings.servers import Connection, is_sse
from hub.access.actors import Access
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.accounts.models import User
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.credentials import digest_of
from hub.common.errors import NotFoundError
from hub.encryption.cipher import decrypt, encrypt
from hub.orgs.models import Realm


@dataclass(frozen=True)
class Choices:
    """What an admin may say in place of what discovery finds."""

    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    scope: str = ""


class Flow(BaseModel):
    """The secret part of an authorization request."""

    server: str
    url: str = Field(repr=False)
    client: Client
    verifier: str = Field(repr=False)
    scope: str
    redirect_uri: str
    promises_iss: bool
    return_to: str


@sensitive_variables()
def begin(
    access: Access,
    realm: Realm | None,
    name: str,
    server: Connection,
    choices: Choices,
    *,
    hub_url: str,
    return_to: str,
) -> str:
    """Gives the address at which the admin authorizes the Hub."""
    access.require(Permission.MANAGE_MCP)
    # The SDK is slow to import, and nothing else here needs it.
    from mcp.client.auth import PKCEParameters

    from catalog.oauth.discovery import discover

    user, url = access.actor.require_person(), _address_of(server)
    authority = discover(url, choices.scope, is_sse=is_sse(server))
    if choices.client_id:
        earlier = typed_client(Grants(access.org).in_force(url, realm))
        secret = choices.client_secret or _kept_secret(earlier, choices.client_id, authority.issuer)
        client = authority.client(choices.client_id, secret)
        client.is_typed_in = True
    else:
        client = authority.new_client(hub_url)
    state, pkce = secrets.token_urlsafe(32), PKCEParameters.generate()
    flow = Flow(
        server=name,
        url=url,
        client=client,
        verifier=pkce.code_verifier,
        scope=authority.scope,
        redirect_uri=callback_url(hub_url),
        promises_iss=bool(authority.metadata.authorization_response_iss_parameter_supported),
        return_to=return_to,
    )
    AuthorizationRequest.objects.create(
        org=access.org,
        realm=realm,
        user=user,
        state_digest=digest_of(state),
        ciphertext=encrypt(flow.model_dump_json()),
    )
    query = {
        "response_type": "code",
        "client_id": client.id,
        "redirect_uri": flow.redirect_uri,
        "state": state,
        "code_challenge": pkce.code_challenge,
        "code_challenge_method": "S256",
        "resource": client.resource,
    }
    if flow.scope:
        query["scope"] = flow.scope
    if "offline_access" in flow.scope.split():
        query["prompt"] = "consent"  # without which OpenID Connect ignores that scope
    return str(httpx.URL(str(authority.metadata.authorization_endpoint)).copy_merge_params(query))


@sensitive_variables()
def take_request(user: User, state: str) -> tuple[AuthorizationRequest, Flow]:
    """Only whoever made a request can answer it, and only once."""
    since = timezone.now() - AuthorizationRequest.LIFETIME
    own = AuthorizationRequest.objects.filter(
        user=user, state_digest=digest_of(state), created_at__gt=since
    )
    request = own.select_related("realm").first()
    if request and own.delete()[0] and (text := decrypt(request.ciphertext)):
        return request, Flow.model_validate_json(text)
    raise NotFoundError(
        "This OAuth request has expired, was answered already, or is somebody else's. "
        "Press Connect again."
    )


@sensitive_variables()
def finish(access: Access, realm: Realm | None, flow: Flow, response: Mapping[str, str]) -> Grant:
    """Trade the code that the browser has brought for tokens, and keep those."""
    access.require(Permission.MANAGE_MCP)
    client, issuer = flow.client, checked_origin(flow.client.issuer)
    if response.get("iss", None if flow.promises_iss else client.issuer) != client.issuer:
        raise OAuthError(f"The answer does not name {issuer} as its issuer, so it was not used.")
    if "error" in response or not response.get("code"):
        complaint = complaint_in(response) or "no code"
        raise OAuthError(f"{issuer} did not authorize the Hub ({complaint}).")
    tokens = client.get_tokens(
        "authorization_code",
        code=response["code"],
        code_verifier=flow.verifier,
        redirect_uri=flow.redirect_uri,
    )
    columns = {
        "origin": checked_origin(flow.url),
        "state": Grant.State.CONNECTED,
        "error": "",
        "scope": flow.scope,
        "connected_by": access.actor.label,
        "connected_at": timezone.now(),
        "busy_until": timezone.now(),
        "encrypted_client": encrypt(client.model_dump_json()),
        "encrypted_refresh_token": "",
        **tokens.as_columns(),
    }
    with transaction.atomic():
        access = lock_org(access, Permission.MANAGE_MCP)
        grant, _ = Grant.objects.update_or_create(
            org=access.org,
            realm=realm,
            url_digest=digest_of(flow.url),
            create_defaults=columns,
            defaults=columns | {"revision": F("revision") + 1},
        )
        about = {"server": flow.server, "realm": realm and realm.slug, "scope": grant.scope}
        audit.record(access, AuditAction.MCP_CONNECT, grant, **about)
    return grant


@sensitive_variables()
def disconnect(access: Access, grant_id: UUID) -> bool:
    """Erase the tokens, and say whether the server revoked them too.

    The server still counts as one that needs OAuth, until it is disconnected a second time.
    """
    access.require(Permission.MANAGE_MCP)
    own = Grant.objects.filter(org=access.org, id=grant_id)
    with transaction.atomic():
        if (grant := own.select_for_update().first()) is None:
            raise NotFoundError(f"{access.org.slug} has no such OAuth grant.")
        if grant.state == Grant.State.DISCONNECTED:
            own.delete()
        else:
            own.update(
                state=Grant.State.DISCONNECTED,
                encrypted_client="",
                encrypted_access_token="",
                encrypted_refresh_token="",
                revision=F("revision") + 1,
            )
        where = grant.realm and grant.realm.slug
        audit.record(access, AuditAction.MCP_DISCONNECT, grant, realm=where)
    client = Client.decrypted(grant.encrypted_client)
    token = decrypt(grant.encrypted_refresh_token or grant.encrypted_access_token)
    return bool(client and token and client.revoke(token))


def typed_client(grant: Grant | None) -> Client | None:
    client = Client.decrypted(grant.encrypted_client) if grant else None
    return client if client and client.is_typed_in else None


def _kept_secret(earlier: Client | None, client_id: str, issuer: str) -> str:
    if earlier is None or earlier.id != client_id or not earlier.secret:
        return ""
    if earlier.issuer != issuer:
        message = "The server has another issuer now, so the saved secret is not sent. Enter one."
        raise OAuthError(message, field="client_secret")
    return earlier.secret


def _address_of(server: Connection) -> str:
    if "url" not in server:
        raise OAuthError("Only a server that has a URL can use OAuth.")
    if PLACEHOLDER.search(server["url"]):
        raise OAuthError("A grant is for one exact address, so the URL cannot have a `${…}` in it.")
    if not may_use_oauth(server):
        raise OAuthError("The server has a credential of its own. Remove that to use OAuth.")
    return str(server["url"])
