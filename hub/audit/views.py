"""The page of an org's audit log."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from hub.access.permissions import Permission
from hub.audit.forms import AuditFilterForm
from hub.audit.queries import events_of
from hub.common.paging import paginate
from hub.web.pages import OrgRequest, org_page


@org_page(Permission.READ_AUDIT)
def audit_log(request: OrgRequest) -> HttpResponse:
    form = AuditFilterForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        events = events_of(request.access.org, **form.cleaned_data)
        context["page"] = paginate(events, cursor=request.GET.get("cursor"))
    return render(request, "audit/log.html", context)
