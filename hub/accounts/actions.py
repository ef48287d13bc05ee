"""Creating people, and the links that let them in."""

from datetime import timedelta

from allauth.account.models import EmailAddress
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from hub.access.actors import Access, Actor
from hub.accounts.models import OneTimeLink, User
from hub.accounts.queries import SPENT, find_link, find_setup_link
from hub.common.addresses import hub_url
from hub.common.credentials import digest_of, new_credential
from hub.common.errors import ConflictError, InvalidError, NotFoundError
from hub.orgs.actions import create_org

LINK_LIFETIME = timedelta(days=1)


@sensitive_variables("password")
@transaction.atomic
def create_user(*, username: str, email: str, password: str, verified: bool = False) -> User:
    user = User(username=username.lower(), email=email.lower())
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidError(" ".join(error.messages), field="password") from None
    user.set_password(password)
    user.require_valid_fields()
    try:
        with transaction.atomic():
            user.save()
            EmailAddress.objects.create(
                user=user, email=user.email, primary=True, verified=verified
            )
    except IntegrityError:
        field = "username" if User.objects.filter(username=user.username).exists() else "email"
        raise ConflictError(
            f"There is already an account with this {field}.", field=field
        ) from None
    return user


def issue_link(user: User | None) -> str:
    """The address of a link that signs `user` in, or with no user, sets the Hub up."""
    secret = new_credential()
    expires_at = timezone.now() + LINK_LIFETIME
    OneTimeLink.objects.create(digest=digest_of(secret), user=user, expires_at=expires_at)
    # In the query, because paths get logged.
    return hub_url() + reverse("link_sign_in" if user else "setup", query={"token": secret})


def spend_sign_in_link(secret: str) -> User:
    link = find_link(secret)
    if link.user is None or not OneTimeLink.objects.filter(id=link.id).delete()[0]:
        raise NotFoundError(SPENT)
    return link.user


@sensitive_variables("password")
@transaction.atomic
def set_up_hub(secret: str, *, org: str, username: str, email: str, password: str) -> Access:
    """Create the first person and their org. In a race, whoever deletes the links wins."""
    find_setup_link(secret)
    if not OneTimeLink.objects.filter(user=None).delete()[0]:
        raise NotFoundError(SPENT)
    owner = create_user(username=username, email=email, password=password, verified=True)
    return create_org(Actor(owner), slug=org)
