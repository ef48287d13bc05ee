"""Where a webhook may point."""

import re
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx
from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from hub.common.errors import InvalidError

MAX_URL = 2000
NOT_ALLOWED = (
    "The address is not public. The Hub's operator can allow it in HUB_WEBHOOK_ALLOWED_NETWORKS."
)

_HOST_NAME = re.compile(rb"(?=.{1,253}\Z)[\w-]{1,63}(\.[\w-]{1,63})*\.?")
_NAT64 = IPv6Network("64:ff9b::/96")


@sensitive_variables()
def origin_of(text: str) -> str:
    """Check a URL, and give the part that may be shown. No refusal repeats the URL."""
    if len(text) > MAX_URL:
        raise InvalidError(f"A URL has at most {MAX_URL:,} characters.", field="url")
    if " " in text or not text.isprintable():
        raise InvalidError("The URL has a space or an invisible character in it.", field="url")
    try:
        url = httpx.URL(text)
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError
        if url.port is not None and not 0 < url.port < 65536:
            raise ValueError
        # A name is checked at each delivery instead, since what it resolves to can change.
        is_name = not re.fullmatch(r"[\d.]+|.*:.*", url.host)
        if is_name and not _HOST_NAME.fullmatch(url.raw_host):
            raise ValueError
        if not is_name and not is_allowed(url.host):
            raise InvalidError(NOT_ALLOWED, field="url")
    except (httpx.InvalidURL, ValueError):
        raise InvalidError("Give a URL like https://example.com/hooks/cliq", field="url") from None
    return f"{url.scheme}://{url.netloc.decode()}"


def is_allowed(text: str) -> bool:
    """Whether an IP address is public, or in a network that the operator allows."""
    address = _unwrapped(ip_address(text))
    if any(address in network for network in settings.WEBHOOK_ALLOWED_NETWORKS):
        return True
    if isinstance(address, IPv6Address) and (address.is_site_local or address.sixtofour):
        return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address
