"""What a person does with a mail, an authenticator app and the sign-in form."""

import re
import time

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value

from hub.audit.models import AuditEvent
from tests.support.cast import PASSWORD


def link_in(message):
    return re.search(r"http\S+", message.body)[0]


def code_for(secret):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30))


def sign_in(client, login, password=PASSWORD):
    return client.post("/accounts/login/", {"login": login, "password": password})


def who_is(client):
    """The username that a browser is signed in as, if any."""
    page = client.get("/accounts/tokens/")
    return page.context["user"].username if page.status_code == 200 else None


def reauthenticated(person):
    person.browser.post("/accounts/reauthenticate/", {"password": PASSWORD})
    return person.browser


def turn_on_second_factor(browser):
    """Gives the app's secret and the recovery codes."""
    secret = browser.get("/accounts/2fa/totp/activate/").context["form"].secret
    page = browser.post("/accounts/2fa/totp/activate/", {"code": code_for(secret)}, follow=True)
    return secret, page.context["unused_codes"]


def account_changes():
    events = AuditEvent.objects.filter(action="account.update").order_by("created_at")
    return [f"{event.target} {event.details['change']}" for event in events]
