"""Single sign-on: which account an OpenID Connect identity opens, and who may get a new one."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from requests import Session
from requests.adapters import HTTPAdapter

from cliq.core.tls import AuthoritiesError, certificate_remedy, tls_context
from cliq.core.wording import is_printable, one_line, with_hint
from hub.accounts.actions import confirm_address, sign_up
from hub.accounts.models import MAX_NAME_LENGTH, User
from hub.accounts.oidc import CodeFlow
from hub.accounts.queries import is_signup_open
from hub.common.credentials import digest_of
from hub.common.errors import ConflictError, ForbiddenError, RefusalError
from hub.invitations import actions as invitations
from hub.invitations.queries import Ticket, find_ticket, invitations_to, orgs_open_to
from hub.ops.environment import SSO_PROVIDER

logger = logging.getLogger(__name__)


class _TrustingAdapter(HTTPAdapter):
    """By itself, requests knows nothing of the system's store of authorities."""

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": tls_context()}


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_requests_session(self) -> Session:
        session: Session = super().get_requests_session()
        session.mount("https://", _TrustingAdapter())
        return session

    def get_provider(self, *args: Any, **kwargs: Any) -> Any:
        provider = super().get_provider(*args, **kwargs)
        provider.oauth2_adapter_class = CodeFlow
        return provider

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: Any) -> Any:
        # A subject is unique only within its issuer, and a Hub can be given another issuer.
        sociallogin.account.uid = _issuer_mark() + digest_of(sociallogin.account.uid)
        return super().populate_user(request, sociallogin, data)

    def authenticate_by_email(self, sociallogin: SocialLogin) -> tuple[User, str] | None:
        """A new identity opens an account only if both sides have proof of the address.

        An account that has an identity already takes no second one: the provider may have given
        a leaver's address to someone else.
        """
        address = _verified_address(sociallogin)
        matches = EmailAddress.objects.filter(email=address, verified=True)
        match = matches.exclude(user__socialaccount__uid__startswith=_issuer_mark()).first()
        is_sign_in = sociallogin.state.get("process") != "connect"
        return (match.user, address) if match and is_sign_in else None

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if not sociallogin.is_existing and sociallogin.state.get("process") != "connect":
            _create_account(request, sociallogin)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **kwargs: Any
    ) -> None:
        if reason := exception or request.GET.get("error"):
            logger.warning("Single sign-on failed: %r", reason)


@contextmanager
def _provider_may_fail(request: HttpRequest) -> Iterator[None]:
    """allauth reads the provider's configuration outside its own error handling."""
    try:
        yield
    except (OSError, KeyError, AuthoritiesError) as error:
        cause = with_hint(repr(error), certificate_remedy(error))
        logger.error("The provider at HUB_OIDC_ISSUER gave no usable answer: %s", cause)
        page = render(request, "socialaccount/authentication_error.html", status=401)
        raise ImmediateHttpResponse(page) from None


def login(request: HttpRequest, provider_id: str) -> HttpResponse:
    with _provider_may_fail(request):
        response: HttpResponse = views.login(request, provider_id)
        return response


def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        flow = get_adapter().get_provider(request, provider_id).get_oauth2_adapter(request)
    except SocialApp.DoesNotExist:
        raise Http404 from None
    with _provider_may_fail(request):
        response: HttpResponse = OAuth2CallbackView.adapter_view(flow)(request)
        return response


def login_to_accept(request: HttpRequest, ticket: Ticket, then: str) -> HttpResponse:
    """Go to the provider, and accept the invitation on the way back."""
    provider = get_adapter().get_provider(request, SSO_PROVIDER)
    with _provider_may_fail(request):
        response: HttpResponse = provider.redirect(request, "login", then, data=ticket.digest)
        return response


def welcome(request: HttpRequest, sociallogin: SocialLogin) -> None:
    """Let someone into their orgs, once they have passed every step of signing in."""
    user = sociallogin.user
    try:
        if ticket := _take_ticket(sociallogin):
            invitations.accept(ticket, user)
    except RefusalError as refusal:
        messages.warning(request, refusal.message)
    if address := _verified_address(sociallogin):
        confirm_address(user, address)
        invitations.join_by_domain(user, address)


@transaction.atomic
def _create_account(request: HttpRequest, sociallogin: SocialLogin) -> None:
    address, ticket = _verified_address(sociallogin), _take_ticket(sociallogin)
    tickets = (
        [ticket] if ticket else [Ticket(each, each.digest) for each in invitations_to(address)]
    )
    if not ticket and not address:
        raise ForbiddenError(
            "Your provider has not verified your email address. Verify it there, or open the "
            "link of your invitation."
        )
    if not (tickets or orgs_open_to(address) or is_signup_open()):
        raise ForbiddenError(f"This Hub is by invitation. Ask an admin to invite {address}.")
    email = address or tickets[0].invitation.email
    if User.objects.filter(email=email).exists():
        raise ConflictError(
            f"There is already an account for {email}. Sign in with its password, or reset that, "
            "and then connect single sign-on from your account's pages."
        )
    username = _free_username(sociallogin.user.username or email)
    sociallogin.user = sign_up(
        username=username, email=email, password=None, verified=bool(address)
    )
    sociallogin.user.display_name = _name_of(sociallogin)
    sociallogin.save(request, connect=True)
    for each in tickets:
        invitations.accept(each, sociallogin.user)


def _take_ticket(sociallogin: SocialLogin) -> Ticket | None:
    digest = sociallogin.state.pop("data", None)
    return find_ticket(digest) if digest else None


def _verified_address(sociallogin: SocialLogin) -> str:
    return next((str(a.email).lower() for a in sociallogin.email_addresses if a.verified), "")


def _name_of(sociallogin: SocialLogin) -> str:
    name = sociallogin.account.get_provider_account().get_user_data().get("name") or ""
    return "".join(filter(is_printable, one_line(name)))[:MAX_NAME_LENGTH]


def _issuer_mark() -> str:
    return digest_of(settings.OIDC_ISSUER)[:16] + ":"


def _free_username(wish: str) -> str:
    stem = re.sub(r"[^a-z0-9._-]", "", wish.lower().partition("@")[0]).lstrip("._-")[:56] or "user"
    taken = set(User.objects.filter(username__startswith=stem).values_list("username", flat=True))
    names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
