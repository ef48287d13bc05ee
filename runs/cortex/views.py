"""The Cortex tab."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from cliq.core.cortex import Selector
from hub.access.permissions import Permission
from hub.common.paging import paginate
from hub.orgs.models import Realm
from hub.orgs.queries import first_realm, get_realm, realms_of
from hub.web.pages import POST, OrgRequest, org_page
from hub.web.returning import way_back
from runs.cortex import actions, queries
from runs.cortex.forms import Filters
from runs.cortex.models import Entity

_PAGE = 25
_EXAMPLE = """cortex write note '{"text": "Hello"}'"""


@org_page(Permission.READ)
def entities(request: OrgRequest) -> HttpResponse:
    access, form = request.access, Filters(request.GET)
    is_valid, slug = form.is_valid(), form.cleaned_data.pop("realm", "")
    realm = get_realm(access, slug=slug) if slug else first_realm(access)
    context: dict[str, Any] = {
        "form": form,
        "realm": realm,
        "realms": realms_of(access),
        "names": queries.name_counts(realm),
        "may_delete": access.has(Permission.WRITE_CORTEX) and access.may_use(realm),
        "example": f"{_EXAMPLE} --realm {realm.slug}",
    }
    if is_valid and context["names"]:
        found = _find(realm, **form.cleaned_data)
        context["page"] = paginate(found, limit=_PAGE, cursor=request.GET.get("cursor"))
    return render(request, "cortex/list.html", context)


@org_page(Permission.WRITE_CORTEX, POST)
def delete(request: OrgRequest, id: UUID) -> HttpResponse:
    entity = queries.get_entity(request.access, id)
    actions.delete_entity(request.access, entity)
    messages.success(request, f"Deleted `{entity}`.")
    return redirect(way_back(request) or reverse("cortex", args=[request.access.org.slug]))


def _find(realm: Realm, entity: str, run: UUID | None, q: Selector | str) -> QuerySet[Entity]:
    rows = queries.matching(realm, q if isinstance(q, Selector) else Selector(None, {}))
    if q and isinstance(q, str):
        rows = queries.mentioning(rows, q)
    if entity:
        rows = rows.filter(name=entity)
    if run:
        rows = rows.filter(run=run)
    return rows.order_by("-written_at", "-id")
