import ssl

import httpx
import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.test import Client

from hub.accounts.models import User
from hub.ops.environment import orgs_by_domain, sso_providers
from tests.support.cast import PASSWORD
from tests.support.git_server import self_signed
from tests.support.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.support.sign_in import (
    account_changes,
    code_for,
    reauthenticated,
    turn_on_second_factor,
    who_is,
)
from tests.support.socks import SocksProxy

LOGIN = "/accounts/oidc/sso/login/"
HTTP = httpx.Client()


@pytest.fixture(scope="module")
def server():
    with Provider() as provider:
        yield provider


@pytest.fixture
def provider(server, cast, settings):
    server.reset()
    settings.OIDC_ISSUER, settings.OIDC_NAME = server.url, "Acme ID"
    settings.OIDC_JOIN = orgs_by_domain("acme.test=acme, example.test=acme, gone.test=gone")
    settings.SOCIALACCOUNT_PROVIDERS = sso_providers(server.url, CLIENT_ID, CLIENT_SECRET, "Acme")
    return server


def way_back(client, start=LOGIN, **form):
    """The address to which the provider sends this browser back."""
    return HTTP.get(client.post(start, form)["Location"]).headers["Location"]


def sign_on(client=None, start=LOGIN, **form):
    client = client or Client()
    return client.get(way_back(client, start, **form), follow=True)


def roles_of(email):
    return dict(User.objects.get(email=email).memberships.values_list("org__slug", "role"))


def invite(cast, email, role="operator"):
    return cast.admin.api.data("invitations/create", email=email, role=role)["link"]


def test_a_verified_address_joins_its_domains_org_as_a_member(provider, client):
    assert "Continue with Acme ID" in client.get("/accounts/login/").text
    provider.seat("Nia@Acme.test", preferred_username="Öwner@acme.test")

    page = sign_on(client, next="/orgs/acme/agents/?type=llm")

    assert page.redirect_chain[-1][0] == "/orgs/acme/agents/?type=llm"
    assert roles_of("nia@acme.test") == {"acme": "member"}
    assert who_is(sign_on().client) == who_is(client) == "wner"


def test_a_link_to_the_sign_on_asks_before_it_leaves(provider, client):
    assert "Continue with Acme ID" in client.get(LOGIN).text


def test_a_new_account_takes_the_providers_name_for_its_holder(cast, provider):
    provider.seat("nia@acme.test", name="Nia Okafor" + "." * 200)

    sign_on()

    assert User.objects.get(username="nia").name == "Nia Okafor".ljust(100, ".")


def test_a_username_that_is_taken_gets_a_number(provider):
    provider.seat("owner@acme.test")

    assert who_is(sign_on().client) == "owner2"


@pytest.mark.parametrize(
    ("email", "verified"),
    [
        ("nia@acme.test", False),
        ("nia@acme.test", "false"),
        ("nia@acme.test", None),
        ("owner@example.test", False),
        ("nia@sub.acme.test", True),
        ("nia@notacme.test", True),
        ("nia@gone.test", True),
        (None, True),
    ],
)
def test_anyone_else_gets_no_account(provider, email, verified):
    provider.seat(email, verified=verified)

    page = sign_on()

    assert (page.status_code, who_is(page.client), User.objects.count()) == (403, None, 5)


def test_open_sign_up_gives_an_account_and_no_org(provider, settings):
    settings.OPEN_SIGNUP = True
    provider.seat("nia@elsewhere.test")

    assert who_is(sign_on().client) == "nia"
    assert roles_of("nia@elsewhere.test") == {}


@pytest.mark.parametrize("email", ["nia@acme.test", "operator@example.test"])
def test_someone_who_was_removed_stays_out_until_invited(cast, provider, email):
    provider.seat(email)
    if email.startswith("nia"):
        sign_on()
    cast.org.memberships.filter(user__email=email).delete()

    sign_on()
    assert roles_of(email) == {}

    invite(cast, email, "admin")
    sign_on()
    assert roles_of(email) == {"acme": "admin"}


def test_a_second_account_does_not_undo_a_removal(cast, provider):
    provider.seat("nia@acme.test")
    sign_on().client.post("/accounts/email/", {"email": "aside@elsewhere.test"})
    cast.org.memberships.filter(user__username="nia").delete()
    SocialAccount.objects.all().delete()

    sign_on()

    assert roles_of("nia@acme.test") == {}


def test_an_address_that_both_sides_have_proved_opens_the_account(cast, provider):
    provider.seat("admin@example.test")

    assert who_is(sign_on().client) == "admin"
    assert roles_of("admin@example.test") == {"acme": "admin"}
    assert account_changes() == ["single sign-on connected"]

    provider.seat("admin@example.test", sub="their successor")
    assert sign_on().status_code == 409


def test_an_account_from_a_copied_link_opens_only_once_its_holder_connects_it(cast, provider):
    browser = Client()
    browser.post(invite(cast, "nia@acme.test"), {"username": "nia", "password": PASSWORD})
    provider.seat("nia@acme.test")
    assert sign_on().status_code == 409

    asked = sign_on(browser, process="connect")
    browser.post(asked.redirect_chain[-1][0], {"password": PASSWORD})

    assert who_is(sign_on().client) == "nia"
    assert EmailAddress.objects.get(email="nia@acme.test").verified


def test_a_connected_identity_can_be_disconnected(cast, provider):
    browser = reauthenticated(cast.member)
    provider.seat("mem@elsewhere.test")
    assert "mem@elsewhere.test" in sign_on(browser, process="connect").text

    browser.post("/accounts/3rdparty/", {"account": SocialAccount.objects.get().pk})

    assert sign_on().status_code == 403
    assert account_changes() == ["single sign-on connected", "single sign-on disconnected"]


@pytest.mark.parametrize(
    ("verified", "email"), [(True, "nia@elsewhere.test"), (False, "invited@elsewhere.test")]
)
def test_an_invitation_is_accepted_with_it(cast, provider, verified, email):
    link = invite(cast, "invited@elsewhere.test")
    provider.seat("nia@elsewhere.test", verified=verified)

    page = sign_on(start=link, sso="")

    assert page.redirect_chain[-1][0] == "/orgs/acme/agents/"
    assert roles_of(email) == {"acme": "operator"}
    assert EmailAddress.objects.get(email=email).verified is verified


def test_an_invited_address_needs_no_link(cast, provider):
    invite(cast, "nia@elsewhere.test")
    provider.seat("nia@elsewhere.test")

    sign_on()

    assert roles_of("nia@elsewhere.test") == {"acme": "operator"}


def test_an_invitation_used_meanwhile_makes_no_account(cast, provider, client):
    link = invite(cast, "invited@elsewhere.test")
    provider.seat("nia@elsewhere.test")
    callback = way_back(client, link, sso="")
    assert link.partition("=")[2] not in str(dict(client.session))
    cast.outsider.browser.post(link)

    assert (client.get(callback).status_code, User.objects.count()) == (404, 5)


def test_the_second_factor_comes_before_signing_in_and_joining(cast, provider, client):
    secret, _ = turn_on_second_factor(reauthenticated(cast.outsider))
    provider.seat("outsider@example.test")

    sign_on(client, invite(cast, "other@elsewhere.test"), sso="")
    assert (who_is(client), roles_of("outsider@example.test")) == (None, {"globex": "owner"})

    client.post("/accounts/2fa/authenticate/", {"code": code_for(secret)})
    assert roles_of("outsider@example.test") == {"acme": "operator", "globex": "owner"}


def test_the_way_to_approve_a_cli_login_survives_both_detours(cast, provider, client):
    secret, _ = turn_on_second_factor(reauthenticated(cast.member))
    provider.seat("member@example.test")
    asked = client.get("/device/", follow=True)

    sign_on(client, next=asked.context["redirect_field_value"])
    signed_in = client.post("/accounts/2fa/authenticate/", {"code": code_for(secret)})

    assert signed_in["Location"] == "/device/"


def test_someone_without_a_password_can_add_a_second_factor(provider):
    provider.seat("nia@acme.test")
    browser, page = sign_on().client, "/accounts/2fa/totp/activate/"

    browser.post(page, {"code": code_for(browser.get(page).context["form"].secret)})

    assert sign_on().redirect_chain[-1][0] == "/accounts/2fa/authenticate/"


def test_another_issuers_subject_opens_no_account(provider, settings):
    provider.seat("admin@example.test", sub="1")
    sign_on()
    settings.OIDC_ISSUER = "https://another.test"
    provider.seat("nia@acme.test", sub="1")

    assert who_is(sign_on().client) == "nia"


def test_a_deactivated_person_is_shut_out(provider):
    User.objects.filter(username="admin").update(is_active=False)
    provider.seat("admin@example.test")

    assert who_is(sign_on().client) is None


def test_an_answer_for_another_browser_or_client_signs_nobody_in(provider, client):
    provider.seat("admin@example.test")
    assert client.get(way_back(Client())).status_code == 401

    provider.audience = "another-app"
    assert sign_on(client).status_code == 401
    assert who_is(client) is None


def test_cancelling_at_the_provider_is_explained(provider):
    assert "You cancelled at the provider" in sign_on().text


def test_a_provider_that_is_down_is_named(cast, provider, client, caplog):
    provider.seat("nia@acme.test")
    callback = way_back(client)
    provider.is_down = True

    link = invite(cast, "nia@acme.test")
    pages = [client.get(callback), client.post(LOGIN), client.post(link, {"sso": ""})]

    assert all("could not be reached" in page.text for page in pages)
    assert "HUB_OIDC_ISSUER" in caplog.text


def test_without_a_provider_there_is_no_way_to_one(cast, client):
    assert "Continue with" not in client.get("/accounts/login/").text
    assert client.post(LOGIN).status_code == 404


def test_a_provider_with_a_private_authority_is_reached_through_socks(
    provider, client, settings, monkeypatch, tmp_path, caplog
):
    pem, tls = tmp_path / "provider.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    pem.write_bytes(self_signed())
    tls.load_cert_chain(pem)
    with Provider(tls) as private, SocksProxy(private.url) as proxy:
        settings.SOCIALACCOUNT_PROVIDERS = sso_providers(private.url, CLIENT_ID, CLIENT_SECRET, "A")
        monkeypatch.setenv("all_proxy", f"socks5://{proxy.place}")
        monkeypatch.setenv("no_proxy", "[::1],fd00::/8")
        assert client.post(LOGIN).status_code == 401
        assert "If its issuer is private, add the authority" in caplog.text
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert client.post(LOGIN)["Location"].startswith(private.url)
    assert proxy.asked == ["127.0.0.1"] * 2
