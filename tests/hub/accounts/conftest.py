import socket

import pytest


@pytest.fixture
def mail(settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    return mailoutbox


@pytest.fixture
def mail_is_down(settings):
    """Mail is set up, with a port that is ours and that nothing listens on."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.MAIL_IS_SET_UP = True
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        yield
