"""Queueing mail, inside the transaction of whatever it tells of."""

from collections.abc import Iterable

from django.conf import settings
from django.utils.text import Truncator

from cliq.core.wording import one_line
from cliq.protocol.fields import storable
from hub.accounts.models import User
from hub.common.jobs import wake
from hub.notices import tasks
from hub.notices.models import Notice
from hub.orgs.models import Org

_MAX_SUBJECT = 200


def mail(org: Org, users: Iterable[User], subject: str, body: str) -> None:
    """Send each person a plain-text mail of their own, once the transaction commits."""
    if not settings.MAIL_IS_SET_UP:
        return
    subject, body = Truncator(one_line(storable(subject))).chars(_MAX_SUBJECT), storable(body)
    notices = [Notice(org=org, user=user, subject=subject, body=body) for user in set(users)]
    if Notice.objects.bulk_create(notices):
        wake(tasks.send_due)
