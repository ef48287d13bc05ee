"""The org's Secrets page, each shared secret's page, and linking from an MCP card."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from catalog.agents.queries import agents_of
from catalog.secrets import actions, queries
from catalog.secrets.forms import AddForm, ExpiryForm, ReplaceForm
from catalog.secrets.merges import merges_in
from catalog.secrets.uses import Uses, with_uses
from catalog.settings.actions import update_settings
from catalog.settings.models import SHARED, SharedSecret
from catalog.settings.pages import mcp_url, shown_level
from catalog.settings.queries import get_secret, secrets_of
from cliq.core.settings.secret_warnings import secret_warnings
from hub.access.permissions import Permission
from hub.common.errors import ConflictError, InvalidError
from hub.common.paging import paginate
from hub.web.forms import bind, posted_name, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, org_page
from hub.web.stale import in_turn, unless_stale


@sensitive_post_parameters()
@org_page(Permission.SET_ORG_VALUES, FORM)
def secrets(request: OrgRequest) -> HttpResponse:
    org = request.access.org
    form = bind(AddForm, request, org=org, initial={"name": request.GET.get("name")})
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            if queries.shared_secrets(org).filter(key=given["name"], realm=given["realm"]).exists():
                raise ConflictError("That secret exists. Open it to replace it.", field="name")
            _warn(request, actions.set_secret(request.access, **given), given["value"])
            messages.success(request, f"Stored `{given['name']}`.")
            return redirect("secrets", org.slug)
    page = paginate(secrets_of(org).exclude(agent=SHARED), cursor=request.GET.get("cursor"))
    registered = agents_of(org).filter(key__in={secret.agent for secret in page.items})
    context = {
        "shared": list(with_uses(org, list(queries.shared_secrets(org)))),
        "merges": merges_in(org),
        "form": form,
        "page": page,
        "registered": set(registered.values_list("key", flat=True)),
    }
    return render(request, "secrets/list.html", context)


@sensitive_post_parameters()
@org_page(Permission.SET_ORG_VALUES, FORM)
def secret(request: OrgRequest, id: UUID) -> HttpResponse:
    org = request.access.org
    shown = queries.get_shared_secret(request.access, id)
    form = bind(ReplaceForm, request)
    if form.is_valid():
        with refusals_on(form):
            actions.set_secret(request.access, shown.key, realm=shown.realm, **form.cleaned_data)
            messages.success(request, f"Replaced `{shown}` everywhere.")
            _warn(request, shown, form.cleaned_data["value"])
            return redirect(reverse("secret", args=[org.slug, id], query={"replaced": 1}))
    return _show(request, shown, form, _expiry_form(shown))


def _expiry_form(shown: SharedSecret, posted: QueryDict | None = None) -> ExpiryForm:
    day = shown.expires_at and shown.expires_at.date()
    return unless_stale(ExpiryForm(posted, initial={"expires_at": day}, auto_id="only_%s"))


def _show(
    request: OrgRequest, shown: SharedSecret, form: ReplaceForm, expiry_form: ExpiryForm
) -> HttpResponse:
    org = request.access.org
    uses = Uses(org).of(shown.key, shown.realm)
    agents = agents_of(org).filter(key__in={use.name for use in uses}).select_related("latest")
    versions = {agent.key: agent.latest for agent in agents}
    context = {
        "secret": shown,
        "uses": [(use, versions.get(use.name) if use.kind == "setting" else None) for use in uses],
        "form": form,
        "expiry_form": expiry_form,
    }
    return render(request, "secrets/secret.html", context)


@org_page(Permission.SET_ORG_VALUES, POST)
@in_turn
def set_expiry(request: OrgRequest, id: UUID) -> HttpResponse:
    shown = queries.get_shared_secret(request.access, id)
    if (form := _expiry_form(shown, request.POST)).is_valid():
        actions.set_expiry(request.access, shown, form.cleaned_data["expires_at"])
        messages.success(request, "Saved.")
    elif form.non_field_errors():
        return _show(request, shown, ReplaceForm(), form)
    else:
        messages.error(request, "That is not a date.")
    return redirect("secret", request.access.org.slug, id)


@org_page(Permission.SET_ORG_VALUES, POST)
def delete_secret(request: OrgRequest, id: UUID) -> HttpResponse:
    found = get_secret(request.access, id)
    actions.delete_secret(request.access, found, force="force" in request.POST)
    messages.success(request, f"Deleted `{found}`.")
    return redirect("secrets", request.access.org.slug)


@org_page(Permission.SET_ORG_VALUES, POST)
def merge(request: OrgRequest, id: UUID) -> HttpResponse:
    try:
        merged = actions.merge_secrets(request.access, str(id), posted_name(request, "name"))
    except (ConflictError, InvalidError) as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, f"They all point at `{merged}` now.")
    return redirect("secrets", request.access.org.slug)


@org_page(Permission.MANAGE_MCP, POST)
def link_mcp_secret(request: OrgRequest, name: str) -> HttpResponse:
    """The button that was pressed has the key, and either the secret's name or a picker."""
    level = shown_level(request, name)
    key, _, offered = request.POST.get("link", "").partition("=")
    if chosen := offered or request.POST.get(f"link:{key}"):
        update_settings(level, {}, links={key: chosen})
    return redirect(mcp_url(request, name))


def _warn(request: OrgRequest, saved: SharedSecret, value: str) -> None:
    for warning in secret_warnings({saved.key: value}):
        messages.warning(request, warning.message)
