import errno
import io
import socket

import pytest
from django.core.exceptions import ObjectDoesNotExist
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import DatabaseError, OperationalError, connection, transaction
from django.test import Client
from psycopg.errors import DeadlockDetected

from hub.models import Realm, Token
from hub.web.transient import as_unavailable
from runs.dispatch import delivery
from runs.models import Run
from tests.support.cast import PASSWORD, Api
from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.support.sign_in import sign_in


def failing_with(error):
    def fail(*query):
        raise error

    return connection.execute_wrapper(fail)


def test_pages_answer_503_without_the_database(cast, client):
    browser = cast.member.browser
    with failing_with(OperationalError("connection refused")):
        form = browser.post("/orgs/acme/agents/git/settings/", {"csrfmiddlewaretoken": "shown"})
        replies = [browser.get("/orgs/acme/agents/"), form, sign_in(client, "member")]

    assert [(reply.status_code, reply["Retry-After"]) for reply in replies] == [(503, "5")] * 3


def test_only_signing_in_needs_redis(cast, client, settings):
    api, browser = cast.member.api, cast.member.browser
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        backend = "django.core.cache.backends.redis.RedisCache"
        address = f"redis://127.0.0.1:{closed.getsockname()[1]}"
        settings.REDIS_URL = address
        settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": address}}

        refusal = Api().error("session/create", 503, username="member", password=PASSWORD)
        assert "Redis" in refusal["message"]
        assert sign_in(client, "member").status_code == 503
        assert api.data("runs/get")["items"] == []
        assert browser.get("/orgs/acme/agents/").status_code == 200


def test_the_victim_of_a_deadlock_is_told_to_try_again(cast):
    api, error = cast.member.api, OperationalError()
    error.__cause__ = DeadlockDetected()
    with failing_with(error):
        assert "Another request" in api.error("runs/get", 503)["message"]


def test_a_row_that_vanishes_in_mid_request_is_no_500(cast, monkeypatch):
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator)
    hold_if_blocked = delivery.hold_if_blocked

    def once_its_run_is_deleted(command):
        Run.objects.all().delete()
        return hold_if_blocked(command)

    monkeypatch.setattr(delivery, "hold_if_blocked", once_its_run_is_deleted)

    assert "Another request" in daemon.api.error("sync/poll", 503, daemon_id=daemon.id)["message"]
    assert daemon.poll() == []


@pytest.mark.django_db(transaction=True)
def test_a_write_that_points_at_a_deleted_row_is_no_500(cast):
    api = cast.admin.api

    def delete_the_realm_first(execute, sql, *arguments):
        if sql.startswith('INSERT INTO "hub_token"'):
            connection.cursor().execute("DELETE FROM hub_realm")
        return execute(sql, *arguments)

    with connection.execute_wrapper(delete_the_realm_first):
        refusal = api.error("auth/generate_token", 503, type="realm", realm_ids=[cast.realm.id])

    assert "Another request" in refusal["message"]


@pytest.mark.parametrize(
    ("use", "is_a_race"),
    [
        (lambda realm: realm.refresh_from_db(), True),
        (lambda realm: realm.name, True),
        (lambda realm: realm.save(update_fields=["slug"]), True),
        (lambda realm: Token(realm_id=realm.id).realm, True),
        (lambda realm: Realm.objects.get(slug="misspelt"), False),
        (lambda realm: Realm.objects.latest("created_at"), False),
        (lambda realm: Realm().org, False),
    ],
)
def test_only_a_row_that_was_there_counts_as_vanished(cast, use, is_a_race):
    realm = Realm.objects.defer("name").get(id=cast.realm.id)
    Realm.objects.all().delete()

    with pytest.raises((ObjectDoesNotExist, DatabaseError)) as caught, transaction.atomic():
        use(realm)

    assert (as_unavailable(caught.value) is not None) == is_a_race


def test_a_full_disk_is_named_even_where_a_middleware_meets_it(cast, settings, monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    browser = Client(enforce_csrf_checks=True, raise_request_exception=False)
    browser.get("/accounts/login/")
    monkeypatch.setattr(TemporaryFileUploadHandler, "new_file", fill)

    reply = browser.post("/accounts/login/", {"upload": io.BytesIO(b"team")})

    assert (reply.status_code, "disk is full" in reply.text) == (503, True)
