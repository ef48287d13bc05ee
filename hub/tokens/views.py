"""The pages of a person's own tokens, and of an org's."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from hub.access.permissions import Permission
from hub.common.errors import NotFoundError
from hub.common.paging import paginate
from hub.tokens import actions, queries
from hub.tokens.forms import RealmTokenForm, ServiceTokenForm, TokenForm
from hub.web.forms import bind
from hub.web.pages import FORM, POST, OrgRequest, PageRequest, org_page, page

_ORG_TOKENS: dict[str, tuple[Callable[..., TokenForm], Callable[..., actions.Issued]]] = {
    "service": (ServiceTokenForm, actions.issue_service_token),
    "realm": (RealmTokenForm, actions.issue_realm_token),
}


@page(FORM)
def personal_tokens(request: PageRequest) -> HttpResponse:
    form, issued = bind(TokenForm, request), None
    if form.is_valid():
        # Shown in this reply and not after a redirect, so that the secret is never stored.
        issued = actions.issue_user_token(request.actor, **form.cleaned_data)
        form = TokenForm()
    tokens = queries.tokens_managed_by(request.actor).filter(user=request.user)
    return render(
        request, "tokens/personal.html", {"form": form, "issued": issued, "tokens": tokens}
    )


@page(POST)
def revoke(request: PageRequest, token_id: UUID) -> HttpResponse:
    token = queries.get_token(request.actor, token_id)
    actions.revoke_token(request.actor, token)
    messages.success(request, f"Revoked {token.name}.")
    return redirect("tokens")


@org_page(Permission.PAIR_DAEMONS, FORM)
def org_tokens(request: OrgRequest) -> HttpResponse:
    access, issued = request.access, None
    forms = {kind: make_form(access=access) for kind, (make_form, _) in _ORG_TOKENS.items()}
    kind = request.POST.get("type", "")
    if kind == "service":
        access.require(Permission.MANAGE_TOKENS)
    if kind in _ORG_TOKENS:
        make_form, issue = _ORG_TOKENS[kind]
        form = make_form(request.POST, access=access)
        if form.is_valid():
            issued = issue(access, **form.cleaned_data)
        else:
            forms[kind] = form
    tokens = queries.tokens_managed_by(request.actor).filter(org=access.org)
    listed = paginate(tokens, cursor=request.GET.get("cursor"))
    return render(request, "tokens/org.html", {"forms": forms, "issued": issued, "page": listed})


@org_page(Permission.PAIR_DAEMONS, POST)
def revoke_in_org(request: OrgRequest, token_id: UUID) -> HttpResponse:
    token = queries.get_token(request.actor, token_id)
    if token.org != request.access.org:
        raise NotFoundError(f"{request.access.org} has no such token.")
    actions.revoke_token(request.actor, token)
    messages.success(request, f"Revoked {token.name}.")
    return redirect("org_tokens", request.access.org.slug)
