"""The page of an org's own prices."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cliq.core.pricing import digits_of
from cliq.protocol.fields import storable
from hub.access.permissions import Permission
from hub.web.forms import bind, posted_name, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, org_page
from hub.web.stale import in_turn, unless_stale
from runs.costs import actions, queries
from runs.costs.forms import PriceForm
from runs.costs.models import ModelPrice


@org_page(Permission.READ, FORM)
@in_turn
def prices(request: OrgRequest) -> HttpResponse:
    """With `?model=`, the form starts from that model's price."""
    listed, model = list(queries.prices_of(request.access)), request.GET.get("model", "")
    edited = next((each for each in listed if each.model == model.lower()), None)
    initial = {name: digits_of(getattr(edited, name, None)) for name in ModelPrice.AMOUNTS}
    form = unless_stale(bind(PriceForm, request, initial={"model": storable(model), **initial}))
    if form.is_valid():
        with refusals_on(form):
            saved = actions.set_price(request.access, **form.cleaned_data)
            messages.success(request, f"Saved the price of `{saved}`.")
            return redirect("prices", request.access.org.slug)
    return render(request, "prices/list.html", {"form": form, "prices": listed, "edited": edited})


@org_page(Permission.MANAGE_PRICES, POST)
def delete_price(request: OrgRequest) -> HttpResponse:
    model = posted_name(request, "model")
    actions.delete_price(request.access, model)
    messages.success(request, f"Deleted the price of `{model}`.")
    return redirect("prices", request.access.org.slug)
