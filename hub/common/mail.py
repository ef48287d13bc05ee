"""Sending mail, which may not be set up and may not work."""

import logging

from django.conf import settings
from django.core.mail import EmailMessage

from cliq.core.tls import certificate_remedy
from cliq.core.wording import with_hint

logger = logging.getLogger(__name__)


def deliver(message: EmailMessage) -> bool:
    """Whether the mail server took the message. Call it outside a transaction, since it waits."""
    if not settings.MAIL_IS_SET_UP:
        return False
    try:
        return bool(message.send())
    except (OSError, ValueError) as error:  # smtplib's own errors, and an address it cannot write
        cause = with_hint(str(error), certificate_remedy(error))
        logger.error("Mail to %s was not sent: %s", ", ".join(message.to), cause)
        return False
