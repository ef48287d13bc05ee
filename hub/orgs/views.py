"""The ways into an org, and the pages that create, change and delete orgs and realms."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cliq.core.pricing import digits_of
from hub.access.permissions import Permission
from hub.common.paging import paginate
from hub.orgs import actions, forms, queries
from hub.orgs.dependants import Fate, notable_dependants
from hub.spending.actions import set_monthly_budget
from hub.spending.queries import with_spending
from hub.web.current_org import current_access
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, OrgRequest, PageRequest, org_page, page
from hub.web.stale import in_turn, unless_stale


@page()
def home(request: PageRequest) -> HttpResponse:
    if access := current_access(request, request.actor):
        return redirect("agents", access.org.slug)
    return render(request, "orgs/none.html")


@org_page(Permission.READ)
def org_home(request: OrgRequest) -> HttpResponse:
    return redirect("agents", request.access.org.slug)


@page(FORM)
def new_org(request: PageRequest) -> HttpResponse:
    form = bind(forms.NewOrgForm, request)
    if form.is_valid():
        with refusals_on(form):
            org = actions.create_org(request.actor, **form.cleaned_data).org
            messages.success(request, f"Created {org.name}. You are its owner.")
            return redirect("org", org.slug)
    return render(request, "orgs/new.html", {"form": form})


@org_page(Permission.READ, FORM)
@in_turn
def general(request: OrgRequest) -> HttpResponse:
    org = request.access.org
    form = unless_stale(bind(forms.OrgNameForm, request, initial={"name": org.name}))
    if form.is_valid():
        actions.rename_org(request.access, **form.cleaned_data)
        messages.success(request, "Saved the name.")
        return redirect("org_settings", org.slug)
    return render(request, "orgs/general.html", {"form": form})


@org_page(Permission.DELETE_ORG, FORM)
def delete_org(request: OrgRequest) -> HttpResponse:
    org = request.access.org
    form = bind(forms.DeleteOrgForm, request)
    if form.is_valid():
        with refusals_on(form):
            actions.delete_org(request.access, **form.cleaned_data)
            messages.success(request, f"Deleted {org.name}.")
            return redirect("home")
    context = {"form": form, "dependants": notable_dependants(org)}
    return render(request, "orgs/delete.html", context)


@org_page(Permission.READ, FORM)
def realms(request: OrgRequest) -> HttpResponse:
    org = request.access.org
    form = bind(forms.NewRealmForm, request)
    if form.is_valid():
        with refusals_on(form):
            created = actions.create_realm(request.access, **form.cleaned_data)
            messages.success(request, f"Created the realm `{created}`.")
            return redirect("realms", org.slug)
    visible = with_spending(queries.realms_with_members(request.access))
    listed = paginate(visible, cursor=request.GET.get("cursor"))
    return render(request, "orgs/realms.html", {"form": form, "page": listed})


@org_page(Permission.MANAGE_REALMS, FORM)
@in_turn
def edit_realm(request: OrgRequest, slug: str) -> HttpResponse:
    org = request.access.org
    realm = queries.get_realm(request.access, slug=slug)
    initial = {name: getattr(realm, name) for name in forms.RealmForm.base_fields}
    initial["is_private"] = realm.is_private or not realm.is_restricted
    initial["monthly_budget_usd"] = digits_of(realm.monthly_budget_usd)
    form = unless_stale(bind(forms.RealmForm, request, org=org, initial=initial))
    if form.is_valid():
        with refusals_on(form):
            budget = form.cleaned_data.pop("monthly_budget_usd")
            saved = actions.update_realm(request.access, realm.id, **form.cleaned_data)
            set_monthly_budget(request.access, realm.id, budget)
            messages.success(request, f"Saved the realm `{saved}`.")
            return redirect("realms", org.slug)
    return render(request, "orgs/realm.html", {"form": form, "realm": realm})


@org_page(Permission.MANAGE_REALMS, FORM)
def delete_realm(request: OrgRequest, slug: str) -> HttpResponse:
    realm = queries.get_realm(request.access, slug=slug)
    if request.method == "POST":
        actions.delete_realm(request.access, realm.id)
        messages.success(request, f"Deleted the realm `{realm}`.")
        return redirect("realms", request.access.org.slug)
    dependants = notable_dependants(realm)
    is_blocked = realm.is_default or any(each.fate == Fate.BLOCKS for each in dependants)
    context = {"realm": realm, "dependants": dependants, "is_blocked": is_blocked}
    return render(request, "orgs/delete_realm.html", context)
