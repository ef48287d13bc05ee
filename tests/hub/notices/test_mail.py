import socket

import pytest
from allauth.account.models import EmailAddress
from django.utils import timezone

from hub.common.jobs import RETRY_DELAYS
from hub.notices.actions import mail
from hub.notices.models import Notice
from hub.notices.tasks import send_due
from tests.support.mail_server import MailServer
from tests.support.servers import at_once


@pytest.fixture
def inbox(settings):
    with MailServer() as server:
        settings.MAIL_IS_SET_UP = True
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        yield server.messages


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


def recipients(inbox):
    return sorted(message["To"].partition("@")[0] for message in inbox)


def retry_now():
    Notice.objects.update(due_at=timezone.now())
    send_due()


def test_each_person_gets_one_mail_on_commit(cast, inbox, django_capture_on_commit_callbacks):
    people = (person.user for person in (cast.admin, cast.member, cast.admin))
    with django_capture_on_commit_callbacks(execute=True):
        mail(cast.org, people, "Café\r\nBcc: x@example.test", "It \0 failed \ud800.")
        assert inbox == []

    assert recipients(inbox) == ["admin", "member"]
    assert (inbox[0]["Subject"], inbox[0]["Bcc"]) == ("Café Bcc: x@example.test", None)
    assert inbox[0].get_content().strip() == "It \ufffd failed \ufffd."
    assert not Notice.objects.exists()


def test_nothing_is_kept_when_mail_is_not_set_up(cast):
    mail(cast.org, [cast.admin.user], "Done", "It ran.")

    assert not Notice.objects.exists()


def test_mail_waits_for_its_server_to_come_back(cast, inbox, settings, closed_port):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, closed_port
    mail(cast.org, [cast.admin.user], "Done", "It ran.")
    send_due()
    assert Notice.objects.get().tries == 1

    settings.EMAIL_PORT = port
    retry_now()

    assert recipients(inbox) == ["admin"]


def test_mail_is_given_up_in_the_end(cast, inbox, settings, closed_port, caplog):
    settings.EMAIL_PORT = closed_port
    mail(cast.org, [cast.admin.user], "Done", "It ran.")

    for _ in range(len(RETRY_DELAYS) + 1):
        retry_now()

    assert "Gave up on a notice to admin after 8 tries" in caplog.text
    assert not Notice.objects.exists()


def test_someone_who_has_left_gets_nothing(cast, inbox):
    mail(cast.org, [cast.admin.user, cast.member.user], "Done", "It ran.")
    cast.org.memberships.filter(user=cast.member.user).delete()

    send_due()

    assert recipients(inbox) == ["admin"]


@pytest.mark.parametrize(("is_open", "mailed"), [(True, ["admin"]), (False, ["admin", "member"])])
def test_with_open_sign_up_only_confirmed_addresses_get_mail(
    cast, inbox, settings, is_open, mailed
):
    settings.OPEN_SIGNUP = is_open
    EmailAddress.objects.filter(user=cast.member.user).update(verified=False)
    mail(cast.org, [cast.admin.user, cast.member.user], "Done", "It ran.")

    send_due()

    assert recipients(inbox) == mailed


def test_workers_that_race_send_each_mail_once(transactional_db, cast, inbox):
    for person in (cast.admin, cast.member, cast.owner):
        Notice.objects.create(org=cast.org, user=person.user, subject="Done", body="It ran.")

    at_once(*[send_due] * 5)

    assert recipients(inbox) == ["admin", "member", "owner"]
