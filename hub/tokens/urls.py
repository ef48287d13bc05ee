from django.urls import path

from hub.tokens import api, views

_ORG_TOKENS = "orgs/<slug:org>/settings/tokens/"

urlpatterns = [
    path("accounts/tokens/", views.personal_tokens, name="tokens"),
    path("accounts/tokens/<uuid:token_id>/revoke/", views.revoke, name="revoke_token"),
    path(_ORG_TOKENS, views.org_tokens, name="org_tokens"),
    path(f"{_ORG_TOKENS}<uuid:token_id>/revoke/", views.revoke_in_org, name="revoke_org_token"),
    path("v1/auth/generate_token", api.generate_token),
    path("v1/auth/get_tokens", api.get_tokens),
    path("v1/auth/revoke_token", api.revoke_token),
    path("v1/auth/validate_token", api.validate_token),
]
