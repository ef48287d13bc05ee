"""Declaring a page: who may open it, and with which methods."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from cliq.core.problems import Problem
from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.accounts.models import User
from hub.web.current_org import remember_org
from hub.web.returning import way_back

View = Callable[..., HttpResponseBase]

GET = ("GET", "HEAD")
POST = ("POST",)
FORM = (*GET, *POST)
MOST_WARNINGS = 5


class PageRequest(HttpRequest):
    """A request that `page` has let through."""

    user: User
    actor: Actor


class OrgRequest(PageRequest):
    """A request that `org_page` has let through."""

    access: Access


def page(methods: tuple[str, ...] = GET) -> Callable[[View], View]:
    """A page for anyone who is signed in."""

    def decorate(view: View) -> View:
        @wraps(view)
        def signed_in(request: PageRequest, **path: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                if is_htmx(request):
                    return HttpResponseClientRedirect(reverse("account_login"))
                # Signing in ends with a GET, which an address that only takes a form would refuse.
                after = request.get_full_path() if "GET" in methods else way_back(request)
                return redirect_to_login(after or reverse("home"))
            request.actor = Actor(request.user)
            return view(request, **path)

        vars(signed_in)["methods"] = methods
        return never_cache(require_http_methods(methods)(signed_in))

    return decorate


def org_page(permission: Permission, methods: tuple[str, ...] = GET) -> Callable[[View], View]:
    """A page under `/orgs/<org>/`, for those members who have the permission."""

    def decorate(view: View) -> View:
        @wraps(view)
        def inside(request: OrgRequest, org: str, **path: Any) -> HttpResponseBase:
            request.access = request.actor.authorize(permission, slug=org)
            response = view(request, **path)
            if not is_htmx(request):  # which a tab in the background may be polling with
                remember_org(request, response, org)
            return response

        return page(methods)(inside)

    return decorate


def repeatable(view: View) -> View:
    """Marks a view that takes a post but writes nothing, such as a check as one types."""
    vars(view)["is_repeatable"] = True
    return view


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    """Load another page, whether htmx or the browser asked."""
    return HttpResponseClientRedirect(url) if is_htmx(request) else redirect(url)


def show_warnings(request: HttpRequest, warnings: Sequence[Problem]) -> None:
    """The first few, at the top of the next page."""
    for warning in warnings[:MOST_WARNINGS]:
        messages.warning(request, warning.message)


def is_htmx(request: HttpRequest) -> bool:
    """Whether the request wants a fragment. Restoring history wants the whole page."""
    return "HX-Request" in request.headers and "HX-History-Restore-Request" not in request.headers
