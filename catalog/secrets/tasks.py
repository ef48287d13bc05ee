"""Telling admins of the shared secrets that are about to expire."""

from celery import shared_task
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from catalog.secrets.uses import Uses
from catalog.settings.models import EXPIRY_NOTICE, SharedSecret
from hub.common.addresses import hub_url
from hub.notices.actions import mail
from hub.orgs.queries import admin_users


@shared_task
def warn_of_expiry() -> None:
    now = timezone.now()
    due = SharedSecret.objects.filter(expires_at__lte=now + EXPIRY_NOTICE, expiry_mailed_at=None)
    for secret in due.select_related("org", "realm"):
        with transaction.atomic():
            if due.filter(id=secret.id, expires_at=secret.expires_at).update(expiry_mailed_at=now):
                _tell_admins(secret)


def _tell_admins(secret: SharedSecret) -> None:
    org = secret.org
    level = f"{org.slug}/{secret.realm}" if secret.realm else org.slug
    verb = "expired" if secret.has_expired else "expires"
    subject = f"The secret {secret} of {level} {verb} on {secret.expires_at:%Y-%m-%d}"
    uses = "".join(f"\n- {use}" for use in Uses(org).of(secret.key, secret.realm))
    page = hub_url() + reverse("secret", args=[org.slug, secret.id])
    used = f"It is used by:{uses}" if uses else "Nothing uses it."
    body = f"{subject}.\n\n{used}\n\nReplace it here:\n{page}\n"
    mail(org, admin_users(org), subject, body)
