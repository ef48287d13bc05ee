"""The page of an org's invitations, and the page that an invitation's link opens."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from hub.access.permissions import Permission
from hub.accounts import sso
from hub.accounts.models import User
from hub.accounts.views import sign_in
from hub.common.addresses import hub_url
from hub.common.credentials import digest_of
from hub.common.paging import paginate
from hub.invitations import actions, queries
from hub.invitations.forms import AcceptForm, InviteForm
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, org_page


@org_page(Permission.MANAGE_MEMBERS, FORM)
def invitations(request: OrgRequest) -> HttpResponse:
    access = request.access
    form, invited = bind(InviteForm, request, access=access), None
    if form.is_valid():
        with refusals_on(form):
            # Shown in this reply and not after a redirect, so that the link is never stored.
            invited = actions.invite(access, hub_url=hub_url(request), **form.cleaned_data)
            form = InviteForm(access=access)
    page = paginate(queries.invitations_of(access.org), cursor=request.GET.get("cursor"))
    context = {"form": form, "invited": invited, "page": page}
    return render(request, "invitations/list.html", context)


@org_page(Permission.MANAGE_MEMBERS, POST)
def revoke(request: OrgRequest, invitation_id: UUID) -> HttpResponse:
    invitation = queries.get_invitation(request.access.org, invitation_id)
    actions.revoke(request.access, invitation)
    messages.success(request, f"Revoked the invitation of {invitation}.")
    return redirect("invitations", request.access.org.slug)


@never_cache
@sensitive_post_parameters("password")
@require_http_methods(FORM)
def accept(request: HttpRequest) -> HttpResponse:
    ticket = queries.find_ticket(digest_of(request.GET.get("token", "")))
    invitation = ticket.invitation
    org_home = reverse("org", args=[invitation.org.slug])
    if request.user.is_authenticated:
        if request.method == "POST":
            actions.accept(ticket, request.user)
            return redirect(org_home)
        is_member = invitation.org.memberships.filter(user=request.user).exists()
        context = {"invitation": invitation, "is_member": is_member}
        return render(request, "invitations/join.html", context)
    if "sso" in request.POST and settings.OIDC_ISSUER:
        return sso.login_to_accept(request, ticket, org_home)
    form = bind(AcceptForm, request)
    if form.is_valid():
        with refusals_on(form):
            access = actions.accept_with_new_account(ticket, **form.cleaned_data)
            return sign_in(request, access.actor.require_person(), org_home)
    has_account = User.objects.filter(email=invitation.email).exists()
    context = {"invitation": invitation, "has_account": has_account}
    return render(request, "invitations/accept.html", {**context, "form": form})
