"""The Hub's public address."""

from django.conf import settings
from django.http import HttpRequest


def hub_url(request: HttpRequest | None = None) -> str:
    """`HUB_URL` if it is set, or else the address that this request came to."""
    if settings.HUB_URL or request is None:
        return str(settings.HUB_URL or "http://127.0.0.1:8000")
    return f"{request.scheme}://{request.get_host()}"
