"""The pages of an org's members."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from hub.access.permissions import Permission
from hub.common.errors import ConflictError, InvalidError
from hub.common.paging import paginate
from hub.members import actions, queries
from hub.orgs.models import Membership, Role
from hub.tokens.queries import live_tokens_of, revocable, tokens_made_by
from hub.web.pages import FORM, POST, OrgRequest, org_page
from hub.web.stale import in_turn, require_unchanged


@org_page(Permission.READ)
def members(request: OrgRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()[:254]
    found = queries.members_of(request.access.org, query=query)
    context = {
        "page": paginate(found, cursor=request.GET.get("cursor")),
        "query": query,
        "roles": request.access.grantable_roles,
    }
    return render(request, "members/list.html", context)


@org_page(Permission.MANAGE_MEMBERS, POST)
@in_turn
def change_role(request: OrgRequest, user_id: UUID) -> HttpResponse:
    role = request.POST.get("role", "")
    if role not in Role.values:
        raise InvalidError(f"The role must be one of {', '.join(Role.values)}.")
    member = queries.get_member(request.access.org, user_id)
    before = Role(member.role)
    try:
        change = f"{member} now has the {member.role} role"
        require_unchanged(request.POST, member.role, role, change)
        member = actions.change_role(request.access, user_id, Role(role))
        messages.success(request, f"{member} now has the {role} role.")
        if not Role(role).is_at_least(before) and tokens_made_by(member.org, user_id).exists():
            if member.user != request.user:
                return redirect("member_tokens", member.org.slug, user_id)
            messages.warning(request, "The org's tokens that you made work until they are revoked.")
    except ConflictError as refusal:
        messages.error(request, refusal.message)
    return redirect("members", request.access.org.slug)


@org_page(Permission.MANAGE_MEMBERS, FORM)
def remove(request: OrgRequest, user_id: UUID) -> HttpResponse:
    member = queries.get_member(request.access.org, user_id)
    if member.role == Role.OWNER:
        request.access.require(Permission.APPOINT_OWNERS)
    if request.method != "POST":
        return _ask(request, member)
    actions.remove_member(request.access, user_id, _ticked(request, user_id))
    messages.success(request, f"Removed {member}.")
    return redirect("home") if member.user == request.user else redirect("members", member.org.slug)


@org_page(Permission.READ, FORM)
def leave(request: OrgRequest) -> HttpResponse:
    if request.method != "POST":
        return _ask(request, queries.get_member(request.access.org, request.user.id))
    actions.leave_org(request.access, _ticked(request, request.user.id))
    messages.success(request, f"You have left {request.access.org.name}.")
    return redirect("home")


@org_page(Permission.MANAGE_MEMBERS, FORM)
def tokens(request: OrgRequest, user_id: UUID) -> HttpResponse:
    member = queries.get_member(request.access.org, user_id)
    if request.method != "POST":
        return render(request, "members/tokens.html", _offer(request, member))
    ticked = _ticked(request, user_id)
    actions.revoke_tokens_made_by(request.access, user_id, ticked)
    messages.success(request, f"Revoked {len(ticked)} of the tokens that {member} made.")
    return redirect("members", member.org.slug)


@org_page(Permission.MANAGE_MEMBERS, FORM)
def second_factor(request: OrgRequest) -> HttpResponse:
    org = request.access.org
    if request.method != "POST":
        lacking = paginate(queries.without_second_factor(org), cursor=request.GET.get("cursor"))
        return render(request, "members/second_factor.html", {"page": lacking})
    try:
        actions.require_second_factor(request.access, required=request.POST.get("required") != "no")
        messages.success(request, "Saved.")
    except ConflictError as refusal:
        messages.error(request, refusal.message)
    return redirect("org_second_factor", org.slug)


def _ticked(request: OrgRequest, user_id: UUID) -> list[UUID]:
    sent = request.POST.getlist("token_ids")
    return [each.id for each in tokens_made_by(request.access.org, user_id) if str(each.id) in sent]


def _offer(request: OrgRequest, member: Membership) -> dict[str, object]:
    made = tokens_made_by(request.access.org, member.user_id).filter(request.access.visible())
    return {"member": member, "staying": made, "revocable": revocable(request.access, made)}


def _ask(request: OrgRequest, member: Membership) -> HttpResponse:
    context = {
        **_offer(request, member),
        "is_leaving": member.user == request.user,
        "is_last_owner": queries.is_last_owner(member),
        "ending": live_tokens_of(request.access.org).filter(user=member.user),
    }
    return render(request, "members/remove.html", context)
