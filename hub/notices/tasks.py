"""Sending the notices that are due."""

import logging

from allauth.account.models import EmailAddress
from celery import shared_task
from django.conf import settings
from django.core.mail import EmailMessage

from hub.common.jobs import claimed
from hub.common.mail import deliver
from hub.notices.models import Notice
from hub.orgs.models import Membership

logger = logging.getLogger(__name__)


@shared_task
def send_due() -> None:
    for notice in claimed(Notice.objects.select_related("user")):
        if _may_be_sent(notice) and not deliver(_message(notice)):
            if next_try := notice.next_try():
                notice.settle(due_at=next_try)
                continue
            logger.error("Gave up on a notice to %s after %d tries.", notice.user, notice.tries)
        notice.delete()


def _may_be_sent(notice: Notice) -> bool:
    user = notice.user
    if not (user.is_active and Membership.objects.filter(org=notice.org_id, user=user).exists()):
        return False
    # Where anyone can sign up, an address that is not confirmed may be a stranger's.
    confirmed = EmailAddress.objects.filter(user=user, email=user.email, verified=True)
    return not settings.OPEN_SIGNUP or confirmed.exists()


def _message(notice: Notice) -> EmailMessage:
    headers = {"Auto-Submitted": "auto-generated"}  # so that nobody's out-of-office replies
    return EmailMessage(notice.subject, notice.body, to=[notice.user.email], headers=headers)
