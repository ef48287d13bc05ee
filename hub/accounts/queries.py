"""Reading people and their links."""

from django.utils import timezone

from hub.accounts.models import OneTimeLink, User
from hub.common.credentials import digest_of
from hub.common.errors import NotFoundError

SPENT = "This link has been used, or has expired."


def is_first_run() -> bool:
    return not User.objects.exists()


def find_link(secret: str) -> OneTimeLink:
    links = OneTimeLink.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())
    if (link := links.first()) is None:
        raise NotFoundError(SPENT)
    return link


def find_setup_link(secret: str) -> OneTimeLink:
    link = find_link(secret)
    if link.user or not is_first_run():
        raise NotFoundError(SPENT)
    return link
