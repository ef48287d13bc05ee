"""The page of a person's own tokens."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from hub.tokens import actions, queries
from hub.tokens.forms import TokenForm
from hub.web.forms import bind
from hub.web.pages import FORM, POST, PageRequest, page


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
