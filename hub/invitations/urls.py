from django.urls import path

from hub.invitations import api, views

urlpatterns = [
    path("orgs/<slug:org>/settings/invitations/", views.invitations, name="invitations"),
    path(
        "orgs/<slug:org>/settings/invitations/<uuid:invitation_id>/revoke/",
        views.revoke,
        name="revoke_invitation",
    ),
    path("invitations/accept/", views.accept, name="accept_invitation"),
    path("v1/invitations/create", api.create_invitation),
    path("v1/invitations/get", api.get_invitations),
    path("v1/invitations/revoke", api.revoke_invitation),
    path("v1/invitations/accept", api.accept_invitation),
    path("v1/invitations/sign_up", api.sign_up),
]
