"""Slow, large and odd requests, on a real server."""

import asyncio
import http.client
import json
import os
import select
from contextlib import ExitStack

import pytest

from tests.support.servers import eventually
from tools.faults.site import MB, Site
from tools.faults.stalls import (
    head,
    opened,
    rest_of,
    started_run,
    status_after_sending,
    upload_path,
)

pytestmark = pytest.mark.slow

STALLED = 12  # more than a worker has threads


def serve(tmp_path_factory, migrated, **env):
    site = Site(tmp_path_factory.mktemp("bridge"))
    with (
        migrated.template.database_for(site.folder / "hub") as site.database_url,
        site.serving(workers=1, HUB_MAX_ARTIFACT_MB="16", HUB_LOG_LEVEL="INFO", **env) as owner,
    ):
        site.owner, site.run = owner, started_run(owner)
        site.token = site.run.daemon.caller.token
        stored = site.run.daemon.caller.insist(
            upload_path(site.run, "big"), content=os.urandom(16 * MB)
        )
        site.download = f"artifacts/download?artifact_id={stored.json()['data']['artifact_id']}"
        yield site
    assert "Traceback" not in site.hub.log


@pytest.fixture(scope="module")
def site(tmp_path_factory, django_db_setup):
    yield from serve(tmp_path_factory, django_db_setup)


@pytest.fixture(scope="module")
def impatient(tmp_path_factory, django_db_setup):
    yield from serve(tmp_path_factory, django_db_setup, HUB_IDLE_SECONDS="2")


def reply_on(line, method="POST"):
    reply = http.client.HTTPResponse(line, method=method)
    reply.begin()
    return reply


def test_stalled_clients_hold_up_nobody_and_can_go_on(site):
    upload = head("POST", upload_path(site.run, "slow"), site.token, length=MB) + bytes(MB - 1)
    download = head("GET", site.download, site.token)
    with ExitStack() as stack:
        uploads, downloads = (
            [stack.enter_context(opened(site.hub.port, start)) for _ in range(STALLED)]
            for start in (upload, download)
        )
        begun = [stack.enter_context(reply_on(line)) for line in downloads]

        assert site.http.get("/v1/health", timeout=20).status_code == 200

        uploads[0].sendall(b"!")
        assert json.load(reply_on(uploads[0]))["data"]["size"] == MB
        assert len(begun[0].read()) == 16 * MB


def test_idle_clients_are_given_up(impatient):
    port, token = impatient.hub.port, impatient.token
    upload = head("POST", upload_path(impatient.run, "idle"), token, length=MB) + b"half"
    with opened(port, head("GET", impatient.download, token)) as download:
        download.recv(1)
        with opened(port, upload) as stalled, opened(port, b"") as silent:
            assert rest_of(silent) == b""
            answer = rest_of(stalled)
        assert answer.startswith(b"HTTP/1.1 503")
        assert b"sent nothing for 2 seconds" in answer
        assert len(rest_of(download)) < 16 * MB


@pytest.mark.parametrize(
    ("token", "length", "status"), [("", MB, 401), ("cliq_tok_no", MB, 401), (None, 17 * MB, 413)]
)
def test_a_body_is_refused_before_it_is_sent(site, token, length, status):
    token = site.token if token is None else token
    with opened(site.hub.port, head("POST", "runs/append_logs", token, length=length)) as line:
        reply = reply_on(line)

        assert (reply.status, json.loads(reply.read1())["ok"]) == (status, False)


def test_a_client_that_reads_only_after_sending_gets_its_refusal(site):
    url = f"{site.hub.url}/v1/{upload_path(site.run, 'huge')}"

    assert asyncio.run(status_after_sending(url, site.token, 60)) == 413
    assert asyncio.run(status_after_sending(url, "cliq_dt_ended", 15)) == 401


def test_one_sender_cannot_fill_the_disk_with_unfinished_uploads(site):
    daemon = site.run.daemon.caller
    start = head("POST", upload_path(site.run, "open"), site.token, length=16 * MB) + bytes(15 * MB)

    def status():
        return daemon.send(upload_path(site.run, "next"), content=bytes(6 * MB)).status_code

    def is_refused():
        """An upload that is still arriving may be refused in place of the next, and starts anew."""
        if len(lines) - len(select.select(lines, [], [], 0)[0]) < 5:
            lines.append(stack.enter_context(opened(site.hub.port, start)))
            return False
        return status() == 503

    with ExitStack() as stack:
        lines = [stack.enter_context(opened(site.hub.port, start)) for _ in range(5)]
        eventually(is_refused)
        assert site.owner.send("runs/get", json={"padding": "x" * MB}).status_code == 200
    eventually(lambda: status() == 201)


def test_a_signed_in_browser_can_send_a_large_form_and_it_is_logged_once(site):
    browser = site.hub.sign_in("ada")
    browser.get("/orgs/acme/teams/")
    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "padding": "x" * MB}

    reply = browser.post("/accounts/logout/", data=form, headers={"X-Request-ID": "large-form"})

    assert reply.status_code == 302
    assert site.hub.log.count("hub.access [large-form]") == 1


def test_raw_utf_8_in_an_address_is_read_as_text(site):
    route = f"artifacts/upload?run_id={site.run.id}&phase=work&name=résumé"
    with opened(site.hub.port, head("POST", route, site.token, length=1) + b"x") as line:
        assert json.load(reply_on(line))["data"]["name"] == "résumé"
        line.sendall(head("GET", "résumé", site.token))
        assert reply_on(line).status == 404


def test_head_is_answered_as_get_is(site):
    routes = ["health", "openapi.json", site.download, f"runs/stream?run_id={site.run.id}"]

    replies = [site.owner.send(route, "HEAD") for route in routes]

    assert [(reply.status_code, reply.content) for reply in replies] == [(200, b"")] * 4
    assert replies[2].headers["Content-Length"] == str(16 * MB)
