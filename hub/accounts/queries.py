"""Reading people and their links."""

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.utils import timezone

from hub.accounts.models import OneTimeLink, User
from hub.common.credentials import digest_of
from hub.common.errors import ConflictError, NotFoundError

SPENT = "This link has been used, or has expired."


def is_first_run() -> bool:
    return not User.objects.exists()


def is_signup_open() -> bool:
    """Never before the Hub is set up, since any account voids the link that sets it up."""
    return settings.OPEN_SIGNUP and not is_first_run()


def get_user(username: str) -> User:
    if (user := User.objects.filter(username=username.lower()).first()) is None:
        raise NotFoundError(f"There is no account named {username}.")
    return user


def has_second_factor(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user).exists())


def require_free_address(email: str, user: User) -> None:
    if User.objects.filter(email=email).exclude(id=user.id).exists():
        raise ConflictError("Another account has this address.", field="email")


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
