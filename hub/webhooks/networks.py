"""Reading `HUB_WEBHOOK_ALLOWED_NETWORKS`."""

from ipaddress import IPv4Network, IPv6Network, ip_network

from django.core.exceptions import ImproperlyConfigured


def allowed_networks(text: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(network) for network in text.replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"HUB_WEBHOOK_ALLOWED_NETWORKS takes networks like 10.20.0.0/16, but {error}."
        ) from None
