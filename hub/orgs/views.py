"""The ways into an org."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from hub.access.permissions import Permission
from hub.web.pages import OrgRequest, PageRequest, org_page, page


@page()
def home(request: PageRequest) -> HttpResponse:
    if request.actor.accesses:
        return redirect("agents", request.actor.accesses[0].org.slug)
    return render(request, "orgs/none.html")


@org_page(Permission.READ)
def org_home(request: OrgRequest) -> HttpResponse:
    return redirect("agents", request.access.org.slug)
