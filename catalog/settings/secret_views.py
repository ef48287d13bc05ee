"""The org's Secrets page."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from catalog.agents.queries import agents_of
from catalog.settings import actions, queries
from hub.access.permissions import Permission
from hub.common.paging import paginate
from hub.web.pages import POST, OrgRequest, org_page


@org_page(Permission.SET_ORG_VALUES)
def secrets(request: OrgRequest) -> HttpResponse:
    org = request.access.org
    page = paginate(queries.secrets_of(org), cursor=request.GET.get("cursor"))
    registered = agents_of(org).filter(key__in={secret.agent for secret in page.items})
    context = {"page": page, "registered": set(registered.values_list("key", flat=True))}
    return render(request, "settings/secrets.html", context)


@org_page(Permission.SET_ORG_VALUES, POST)
def delete_secret(request: OrgRequest, id: UUID) -> HttpResponse:
    secret = queries.get_secret(request.access.org, id)
    actions.delete_secret(request.access, secret)
    messages.success(request, f"Deleted `{secret}`.")
    return redirect("secrets", request.access.org.slug)
