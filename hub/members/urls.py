from django.urls import path

from hub.members import api, views

_MEMBERS = "orgs/<slug:org>/settings/members/"

urlpatterns = [
    path(_MEMBERS, views.members, name="members"),
    path(f"{_MEMBERS}leave/", views.leave, name="leave_org"),
    path(f"{_MEMBERS}<uuid:user_id>/role/", views.change_role, name="change_role"),
    path(f"{_MEMBERS}<uuid:user_id>/remove/", views.remove, name="remove_member"),
    path(f"{_MEMBERS}<uuid:user_id>/tokens/", views.tokens, name="member_tokens"),
    path("orgs/<slug:org>/settings/second-factor/", views.second_factor, name="org_second_factor"),
    path("v1/orgs/require_second_factor", api.require_second_factor),
    path("v1/members/get_without_second_factor", api.get_without_second_factor),
    path("v1/members/get", api.get_members),
    path("v1/members/update", api.update_member),
    path("v1/members/remove", api.remove_member),
    path("v1/members/get_tokens", api.get_member_tokens),
    path("v1/members/revoke_tokens", api.revoke_member_tokens),
    path("v1/members/leave", api.leave_org),
]
