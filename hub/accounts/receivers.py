"""What follows from the writes that allauth makes, of which its signals are the only notice."""

from typing import Any

from allauth.account import signals as account
from allauth.account.models import EmailAddress
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from allauth.socialaccount import signals as social
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver
from django.http import HttpRequest

from hub.accounts import sso
from hub.accounts.actions import close_other_ways_in, record_change
from hub.accounts.models import User
from hub.invitations.models import Admission
from hub.orgs.models import Membership


@receiver([account.password_set, account.password_changed])
def password_changed(user: User, **kwargs: Any) -> None:
    record_change(user, "password", "changed")


@receiver(account.password_reset)
def password_reset(user: User, **kwargs: Any) -> None:
    record_change(user, "password", "reset")
    close_other_ways_in(user)


@receiver(account.email_confirmed)
def email_confirmed(email_address: EmailAddress, **kwargs: Any) -> None:
    record_change(email_address.user, "email address", "confirmed")


@receiver([mfa.authenticator_added, mfa.authenticator_removed])
def second_factor_changed(signal: Signal, authenticator: Authenticator, **kwargs: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        change = "added" if signal is mfa.authenticator_added else "removed"
        record_change(authenticator.user, "second factor", change)


@receiver(mfa.authenticator_reset)
def recovery_codes_replaced(user: User, **kwargs: Any) -> None:
    record_change(user, "recovery codes", "replaced")


@receiver(social.social_account_added)
def sso_connected(sociallogin: SocialLogin, **kwargs: Any) -> None:
    record_change(sociallogin.user, "single sign-on", "connected")


@receiver(social.social_account_removed)
def sso_disconnected(socialaccount: SocialAccount, **kwargs: Any) -> None:
    record_change(socialaccount.user, "single sign-on", "disconnected")


@receiver(account.user_logged_in)
def signed_in(request: HttpRequest, sociallogin: SocialLogin | None = None, **kwargs: Any) -> None:
    if sociallogin:
        sso.welcome(request, sociallogin)


@receiver(post_save, sender=Membership)
def admitted(instance: Membership, created: bool, **kwargs: Any) -> None:
    """Here, so that every way into an org counts, founding it included."""
    if created:
        user = instance.user
        Admission.objects.get_or_create(org=instance.org, user=user, email=user.email)
