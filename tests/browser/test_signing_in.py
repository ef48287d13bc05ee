import re

import httpx
from playwright.sync_api import expect

from tests.support.accessibility import assert_usable
from tests.support.cast import PASSWORD
from tests.support.mail_server import MailServer
from tests.support.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.support.sign_in import code_for

GUESS_IN_ANOTHER_PROCESS = """
from django.test import Client
body = {"username": "root", "password": "guess"}
for _ in range(5):
    Client(SERVER_NAME="localhost").post("/v1/session/create", body, "application/json")
"""


def submit(page, button, **fields):
    for label, value in fields.items():
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name=button).click()


def test_a_real_hub_takes_its_mail_server_and_provider_from_the_environment(local_hub, open_page):
    with MailServer() as mail, Provider() as provider:
        local_hub.env |= {
            "HUB_EMAIL_URL": mail.url,
            "HUB_EMAIL_FROM": "Acme Hub <hub@acme.test>",
            "HUB_OIDC_ISSUER": provider.url + "/",
            "HUB_OIDC_CLIENT_ID": CLIENT_ID,
            "HUB_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "HUB_OIDC_NAME": "Acme ID",
            "HUB_OIDC_JOIN": "acme.test=acme",
        }
        local_hub.start()
        owner, invited, colleague = (open_page(local_hub.url) for _ in range(3))
        owner.goto(re.search(r"\S+/setup/\S+", local_hub.log)[0])
        account = {"Username": "root", "Email": "root@acme.test", "Password": PASSWORD}
        submit(owner, "Create and sign in", Org="acme", **account)

        owner.goto("/orgs/acme/settings/invitations/")
        owner.get_by_label("Role").select_option("operator")
        submit(owner, "Invite", Email="nia@elsewhere.test")
        expect(owner.get_by_text("Mailed the invitation")).to_be_visible()
        assert mail.messages[0]["From"] == "Acme Hub <hub@acme.test>"
        link = re.search(r"http\S+", mail.messages[0].get_content())[0]

        invited.goto(link)
        assert_usable(invited)
        submit(invited, "Create account and join", Username="nia", Password=PASSWORD)
        expect(invited).to_have_url("/orgs/acme/agents/")
        invited.goto("/accounts/2fa/totp/activate/")
        submit(invited, "Confirm", Password=PASSWORD)
        secret = invited.locator("main pre").inner_text()
        invited.get_by_label("Authenticator code").fill(code_for(secret))
        submit(invited, "Turn on")
        expect(invited.get_by_text("10 of 10 are left")).to_be_visible()

        provider.seat("sam@acme.test")
        colleague.goto("/")
        submit(colleague, "Continue with Acme ID")
        expect(colleague).to_have_url("/orgs/acme/agents/")

    local_hub.manage("shell", "--command", GUESS_IN_ANOTHER_PROCESS)
    body = {"username": "root", "password": PASSWORD}
    assert httpx.post(f"{local_hub.url}/v1/session/create", json=body).status_code == 429

    secrets = [secret, CLIENT_SECRET, link.partition("=")[2]]
    files = [local_hub.log_path, *local_hub.data_dir.glob("hub.sqlite3*")]
    assert not any(each.encode() in file.read_bytes() for each in secrets for file in files)
