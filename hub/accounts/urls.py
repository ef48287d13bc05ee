from allauth.mfa.recovery_codes.views import generate_recovery_codes
from allauth.mfa.totp.views import deactivate_totp
from django.urls import path

from hub.accounts import api, sso, views
from hub.accounts.codes import asks_for_code

urlpatterns = [
    path("setup/", views.setup, name="setup"),
    path("accounts/link/", views.link_sign_in, name="link_sign_in"),
    # These stand in front of allauth's views at the same addresses.
    path("accounts/signup/", views.sign_up),
    path("accounts/email/", views.email, name="account_email"),
    path(
        "accounts/2fa/totp/deactivate/", asks_for_code(deactivate_totp), name="mfa_deactivate_totp"
    ),
    path(
        "accounts/2fa/recovery-codes/generate/",
        asks_for_code(generate_recovery_codes),
        name="mfa_generate_recovery_codes",
    ),
    path("accounts/oidc/<provider_id>/login/", sso.login),
    path("accounts/oidc/<provider_id>/login/callback/", sso.callback),
    path("v1/session/create", api.create_session),
    path("v1/session/get", api.get_session),
    path("v1/session/delete", api.delete_session),
]
