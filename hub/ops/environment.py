"""Reading the variables that take more than a line of the settings."""

import re
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

SSO_PROVIDER = "sso"  # part of the callback address that providers are given

_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_PAIR = re.compile(r"@?([\w.-]+)=([a-z][a-z0-9-]*)")


def mail_settings(url: str, sender: str) -> dict[str, Any]:
    """Django's mail settings. No message repeats the URL, which may hold a password."""
    try:
        server = urlsplit(url)
        port = server.port or _MAIL_PORTS[server.scheme]
        if server.scheme not in _MAIL_PORTS or not server.hostname or server.path.strip("/"):
            raise ValueError
    except (KeyError, ValueError):
        raise ImproperlyConfigured(
            "HUB_EMAIL_URL must be like smtp+tls://user:password@host:587, with the password "
            "percent-encoded. The schemes are smtp, smtp+tls (STARTTLS) and smtp+ssl."
        ) from None
    if "@" not in parseaddr(sender)[1]:
        raise ImproperlyConfigured("HUB_EMAIL_URL needs HUB_EMAIL_FROM, such as hub@example.com.")
    return {
        "EMAIL_HOST": server.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(server.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(server.password or ""),
        "EMAIL_USE_TLS": server.scheme == "smtp+tls",
        "EMAIL_USE_SSL": server.scheme == "smtp+ssl",
        "DEFAULT_FROM_EMAIL": sender,
    }


def sso_providers(issuer: str, client_id: str, secret: str, name: str) -> dict[str, Any]:
    """allauth's `SOCIALACCOUNT_PROVIDERS`."""
    if not (issuer or client_id or secret):
        return {}
    if not (issuer.startswith(("https://", "http://")) and client_id and secret):
        raise ImproperlyConfigured(
            "Single sign-on needs HUB_OIDC_ISSUER (an address like https://id.example.com), "
            "HUB_OIDC_CLIENT_ID and HUB_OIDC_CLIENT_SECRET."
        )
    app = {"provider_id": SSO_PROVIDER, "name": name, "client_id": client_id, "secret": secret}
    options = {"server_url": issuer, "oauth_pkce_enabled": True}
    return {"openid_connect": {"APP": {**app, "settings": options}}}


def orgs_by_domain(pairs: str) -> dict[str, list[str]]:
    """From `example.com=acme, example.org=acme`, the slugs of the orgs that each domain joins."""
    orgs: dict[str, list[str]] = {}
    for pair in "=".join(map(str.strip, pairs.lower().split("="))).replace(",", " ").split():
        if not (match := _PAIR.fullmatch(pair)):
            raise ImproperlyConfigured(
                f"HUB_OIDC_JOIN takes pairs like example.com=acme, and `{pair}` is not one."
            )
        orgs.setdefault(match[1], []).append(match[2])
    return orgs
