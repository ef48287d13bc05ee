"""What every page knows."""

from typing import Any

from django.http import HttpRequest

from hub.access.actors import Actor
from hub.common.addresses import hub_url


def site(request: HttpRequest) -> dict[str, Any]:
    """`access` is to the page's org. On a personal page the top bar shows the first org."""
    user = request.user if request.user.is_authenticated else None
    actor = getattr(request, "actor", None) or Actor(user)
    access = getattr(request, "access", None) or next(iter(actor.accesses), None)
    return {
        "hub_url": hub_url(request),
        "accesses": actor.accesses,
        "access": access,
        "org": access and access.org,
    }
