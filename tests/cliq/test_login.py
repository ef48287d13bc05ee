"""`cliq login`, `logout` and `whoami`."""

import json
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


def log_in(cliq, person, *args, **options):
    options.setdefault("stdin", f"{person.password}\n")
    return cliq.run("login", "-u", person.user.username, "--password-stdin", *args, **options)


def saved_token(cliq):
    return json.loads((cliq.home / "credentials.json").read_text())["token"]


def works(cast, token):
    return cast.owner.api.data("auth/validate_token", token=token)["valid"]


@pytest.fixture
def stranger():
    """A web server that is no Hub. It redirects, and notes the credentials that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.heard.append(self.headers["Authorization"])
            self.send_response(307)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_piped_password_keeps_its_spaces_but_no_byte_order_mark(cliq, hub, cast):
    password = cast.member.password
    refused = log_in(cliq, cast.member, stdin=f"{password} \r\n", exits=1)
    assert "starts or ends with a space" in refused.stderr
    log_in(cliq, cast.member, stdin=f"\ufeff{password}\r\n")
    cliq.run("login", "--token", stdin=f"\ufeff{cast.member.token} \r\n")


def test_a_login_is_remembered_with_its_hub_in_a_private_file(cliq, hub, cast, dead_address):
    login = log_in(cliq, cast.operator, "--hub", f"{hub}/", "--json", CLIQ_API_URL=dead_address)
    assert saved_token(cliq) not in login.stdout
    assert stat.S_IMODE((cliq.home / "credentials.json").stat().st_mode) == 0o600
    assert cliq.run("whoami", CLIQ_API_URL=None).stdout == (
        f"Logged in to {hub} as {cast.operator.user.username}.\nOrgs: acme\n"
    )


def test_a_terminal_is_prompted_and_the_password_is_not_echoed(cliq, hub, cast):
    answers = {"Password: ": cast.member.password}
    screen = cliq.converse("login", "-u", cast.member.user.email, answers=answers)
    assert "Orgs: acme" in screen
    assert cast.member.password not in screen
    assert works(cast, saved_token(cliq))


def test_a_wrong_password_or_token_saves_nothing(cliq, hub, cast):
    assert "password is wrong" in log_in(cliq, cast.member, stdin="guess\n", exits=1).stderr
    assert "/accounts/tokens/" in cliq.run("login", "--token", stdin="cliq_tok_x", exits=1).stderr
    assert "not a token" in cliq.run("login", "--token", stdin="“x y”", exits=1).stderr
    assert "not logged in" in cliq.run("whoami", exits=1).stderr


def test_logout_revokes_the_token_that_login_made(cliq, hub, cast):
    log_in(cliq, cast.member)
    token = saved_token(cliq)
    cliq.run("logout")
    assert not works(cast, token)
    assert cliq.run("logout").stdout == "You are not logged in.\n"


def test_logout_everywhere_ends_the_logins_of_other_machines(cliq, hub, cast):
    name, password = cast.member.user.username, cast.member.password
    elsewhere = cast.member.api.data("session/create", username=name, password=password)["token"]
    log_in(cliq, cast.member)
    cliq.run("logout", "--everywhere")
    assert (works(cast, elsewhere), works(cast, cast.member.token)) == (False, True)


def test_logging_in_again_revokes_the_earlier_token(cliq, hub, cast):
    log_in(cliq, cast.member)
    earlier = saved_token(cliq)
    log_in(cliq, cast.admin)
    assert (works(cast, earlier), works(cast, saved_token(cliq))) == (False, True)


def test_logout_forgets_a_pasted_token_and_leaves_it_working(cliq, hub, cast):
    session = cliq.json("login", "--token", stdin=f" {cast.admin.token}\r\n")
    assert session["user"]["username"] == cast.admin.user.username
    cliq.run("logout")
    assert works(cast, cast.admin.token)
    assert not (cliq.home / "credentials.json").exists()


def test_logout_without_the_hub_forgets_the_token_and_says_that_it_lives(cliq, dead_address):
    cliq.write("home/credentials.json", {"hub": dead_address, "token": "t", "pasted": False})
    assert "was not revoked" in cliq.run("logout").stderr
    assert not (cliq.home / "credentials.json").exists()


def test_a_token_in_the_environment_beats_the_saved_login(cliq, hub, cast):
    log_in(cliq, cast.member)
    issued = cast.owner.api.data("auth/generate_token", type="service", role="operator")
    token = issued["token"]
    assert "as a service." in cliq.run("whoami", CLIQ_TOKEN=token).stdout


def test_a_saved_token_never_goes_to_another_hub(cliq, hub, cast, stranger):
    log_in(cliq, cast.member)
    refusal = cliq.run("whoami", CLIQ_API_URL=stranger.url, exits=1).stderr
    assert f"logged in to {hub}, not to {stranger.url}" in refusal
    log_in(cliq, cast.member, "--hub", stranger.url, exits=1)
    cliq.run("logout", CLIQ_API_URL=stranger.url)
    assert stranger.heard == [None]


def test_a_redirect_is_reported_and_not_followed(cliq, stranger):
    result = cliq.run("whoami", CLIQ_API_URL=stranger.url, CLIQ_TOKEN="t", exits=1)
    assert f"It redirects to {stranger.url}/elsewhere" in result.stderr
    assert stranger.heard == ["Bearer t"]


def test_an_unreachable_hub_is_named(cliq, dead_address):
    result = cliq.run("whoami", CLIQ_TOKEN="t", exits=1)
    assert f"Cannot reach the Hub at {dead_address}" in result.stderr


def test_an_address_with_a_password_is_refused_and_not_repeated(cliq):
    address = "http://ada:canary@127.0.0.1:1"
    said = cliq.run("login", "--token", "--hub", address, stdin="t", exits=1).stderr
    assert "no user name or password" in said
    assert "canary" not in said


@pytest.mark.parametrize("address", ["127.0.0.1:1", "http://", "http://127.0.0.1:port"])
def test_a_malformed_address_is_named(cliq, address):
    assert address in cliq.run("login", "--token", "--hub", address, stdin="t", exits=1).stderr


def test_logging_in_mends_a_damaged_file(cliq, hub, cast):
    cliq.write("home/credentials.json", "{")
    assert "credentials.json is not valid JSON" in cliq.run("whoami", exits=1).stderr
    log_in(cliq, cast.member)
    assert cliq.json("whoami")["org_slugs"] == ["acme"]
