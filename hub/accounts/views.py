"""The pages that one-time links open."""

from allauth.account.utils import perform_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods

from hub.accounts import actions, queries
from hub.accounts.forms import SetupForm
from hub.accounts.models import User
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM


@never_cache
@sensitive_post_parameters("password")
@require_http_methods(FORM)
def setup(request: HttpRequest) -> HttpResponse:
    secret = request.GET.get("token", "")
    queries.find_setup_link(secret)
    form = bind(SetupForm, request)
    if form.is_valid():
        with refusals_on(form, slug="org"):
            access = actions.set_up_hub(secret, **form.cleaned_data)
            return sign_in(request, access.actor.require_person())
    return render(request, "accounts/setup.html", {"form": form})


@never_cache
@require_GET
def link_sign_in(request: HttpRequest) -> HttpResponse:
    return sign_in(request, actions.spend_sign_in_link(request.GET.get("token", "")))


def sign_in(request: HttpRequest, user: User, then: str | None = None) -> HttpResponse:
    response: HttpResponse = perform_login(request, user, redirect_url=then)
    return response
