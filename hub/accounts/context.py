"""What pages know of the ways to sign in."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest


def sign_in(request: HttpRequest) -> dict[str, Any]:
    return {
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
        "open_signup": settings.OPEN_SIGNUP,
        "sso_name": settings.OIDC_ISSUER and settings.OIDC_NAME,
    }
