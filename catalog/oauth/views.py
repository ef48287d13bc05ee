"""The pages of MCP's OAuth. The query names a `server`, and perhaps its `agent` and `realm`."""

from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import NoReverseMatch, reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from catalog.oauth import actions
from catalog.oauth.calls import OAuthError, checked_origin
from catalog.oauth.clients import callback_url, client_metadata
from catalog.oauth.forms import ConnectForm
from catalog.oauth.queries import Grants, get_server
from hub.access.permissions import Permission
from hub.common.addresses import hub_url
from hub.orgs.queries import optional_realm
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, PageRequest, org_page, page


@sensitive_post_parameters()
@org_page(Permission.MANAGE_MCP, FORM)
def connect(request: OrgRequest) -> HttpResponse:
    org, grants = request.access.org, Grants(request.access.org)
    name, slug = request.GET.get("server", ""), request.GET.get("realm")
    realm = optional_realm(request.access, slug=slug)
    server = get_server(org, name, request.GET.get("agent"), realm)
    url, back = server.get("url", ""), _origin_page(request)
    grant = grants.in_force(url, realm)
    client = actions.typed_client(grant)
    initial = {"realm": realm, "client_id": client and client.id}
    form = bind(ConnectForm, request, org=org, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            target = actions.begin(
                request.access,
                form.cleaned_data["realm"],
                name,
                server,
                form.choices,
                hub_url=hub_url(request),
                return_to=back,
            )
            # Not a redirect, which `form-action` in a content security policy would stop.
            leaving = {"name": name, "target": target, "origin": checked_origin(target)}
            return render(request, "oauth/leaving.html", leaving)
    context = {
        "name": name,
        "server": server,
        "form": form,
        "back": back,
        "callback_url": callback_url(hub_url(request)),
        "grants": grants.at_every_level(url),
    }
    return render(request, "oauth/connect.html", context)


@page(("GET",))
def callback(request: PageRequest) -> HttpResponse:
    asked, flow = actions.take_request(request.user, request.GET.get("state", ""))
    access = request.actor.authorize(Permission.MANAGE_MCP, org_id=asked.org_id)
    try:
        grant = actions.finish(access, asked.realm, flow, request.GET.dict())
    except OAuthError as error:
        messages.error(request, f"`{flow.server}` was not connected. {error.message}")
    else:
        messages.success(request, f"Connected `{flow.server}`.")
        if grant.expires_at and not grant.encrypted_refresh_token:
            messages.warning(request, "It gave no refresh token, so it lapses when its token does.")
    return redirect(flow.return_to)


@org_page(Permission.MANAGE_MCP, POST)
def disconnect(request: OrgRequest, id: UUID) -> HttpResponse:
    is_revoked = actions.disconnect(request.access, id)
    unconfirmed = " To be sure that its tokens have ended, remove the app at the server too."
    messages.success(request, f"Disconnected.{'' if is_revoked else unconfirmed}")
    return redirect(_origin_page(request))


@require_safe
def client_document(request: HttpRequest) -> HttpResponse:
    """For authorization servers that take its address as the client's ID."""
    hub = hub_url(request)
    return JsonResponse({"client_id": hub + reverse("oauth_client"), **client_metadata(hub)})


def _origin_page(request: OrgRequest) -> str:
    org, realm = request.access.org.slug, request.GET.get("realm")
    with suppress(NoReverseMatch):
        if agent := request.GET.get("agent"):
            return reverse("agent_mcp", args=[org, agent], query={"realm": realm} if realm else {})
        if server := request.GET.get("server"):
            return reverse("mcp_server", args=[org, server])
    return reverse("mcp_library", args=[org])
