import threading
import uuid
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import connection, transaction
from django.utils import timezone

from hub.audit.models import AuditEvent
from hub.common.jobs import LEASE, RETRY_DELAYS, claimed, wake
from hub.webhooks import tasks
from hub.webhooks.actions import announce
from hub.webhooks.models import Attempt, Delivery, EventType, Webhook
from hub.webhooks.sending import send
from tests.support.receiver import CANARY
from tests.support.servers import at_once, eventually


def test_an_event_arrives_signed_once_its_transaction_commits(
    cast, hook, receiver, django_capture_on_commit_callbacks
):
    run_id, error = uuid.uuid4(), 'naïve "\0\ud800" <b>'
    with django_capture_on_commit_callbacks(execute=True):
        announce(cast.org, EventType.RUN_FINISHED, {"run_id": run_id, "error": error})
        assert receiver.received == []

    [request], [delivery] = receiver.received, hook.log()
    event = request.verified(hook.secret)
    assert (event["type"], event["org"]) == ("run.finished", "acme")
    assert event["data"] == {"run_id": str(run_id), "error": error}
    assert request.path == f"/hooks/{CANARY}?key={CANARY}"
    assert request.headers["Content-Type"] == "application/json"
    assert request.headers["webhook-id"] == delivery["event_id"]
    assert (delivery["state"], delivery["payload"]) == ("delivered", event)
    assert [(each["status"], each["error"]) for each in delivery["attempts"]] == [(200, "")]


def test_what_is_rolled_back_is_never_sent(cast, hook, receiver):
    with transaction.atomic():
        announce(cast.org, EventType.RUN_FINISHED, {})
        transaction.set_rollback(True)
    tasks.sweep()

    assert (receiver.received, hook.log()) == ([], [])


def test_an_event_goes_only_to_the_orgs_webhooks_that_are_on_and_want_it(cast, add_hook, receiver):
    others = [add_hook(events=["review.requested"]), add_hook(is_enabled=False)]
    cast.outsider.api.data("webhooks/create", name="Theirs", url=receiver.url)
    wanting = add_hook(events=["run.finished"])

    wanting.fire()

    [request] = receiver.received
    assert request.verified(wanting.secret)["type"] == "run.finished"
    assert [other.log() for other in others] == [[], []]


def test_a_failure_is_retried_when_it_is_due_under_the_same_id(hook, receiver):
    receiver.replies = [503]
    assert hook.fire()["state"] == "pending"
    Delivery.objects.update(due_at=timezone.now() + timedelta(hours=1))
    tasks.sweep()
    assert len(receiver.received) == 1

    delivery = hook.retry_now()

    assert (delivery["state"], delivery["next_attempt_at"]) == ("delivered", None)
    assert [attempt["status"] for attempt in delivery["attempts"]] == [503, 200]
    assert len({(each.headers["webhook-id"], each.body) for each in receiver.received}) == 1


def test_retries_back_off_and_then_end(hook, receiver):
    receiver.replies = [500] * 20
    delivery = hook.fire()

    for delay in RETRY_DELAYS:
        wait = delivery["next_attempt_at"] - delivery["attempts"][-1]["created_at"]
        assert timedelta(milliseconds=wait + 1) >= delay
        delivery = hook.retry_now()

    assert (delivery["state"], len(delivery["attempts"])) == ("failed", 8)
    assert hook.retry_now() == delivery
    assert (hook.log(state="failed"), hook.log(state="pending")) == ([delivery], [])


def test_gone_turns_the_webhook_off(cast, hook, receiver):
    receiver.replies = [410]

    assert hook.fire()["state"] == "failed"

    [webhook] = cast.admin.api.data("webhooks/get")["items"]
    assert (webhook["is_enabled"], webhook["last_state"]) == (False, "failed")
    assert AuditEvent.objects.get(action="webhook.update").actor == "the Hub"


def test_retries_wait_while_the_webhook_is_off(hook, receiver):
    receiver.replies = [500]
    hook.fire()

    hook.call("update", is_enabled=False)
    assert hook.retry_now()["state"] == "pending"
    hook.call("update", is_enabled=True)
    assert hook.retry_now()["state"] == "delivered"


def test_a_stalled_worker_loses_its_claim_and_cannot_undo_its_successor(cast, hook, receiver):
    announce(cast.org, EventType.RUN_FINISHED, {})
    Webhook.objects.update(busy_until=timezone.now() + LEASE)
    stalled = next(claimed(Delivery.objects.all()))
    assert hook.retry_now()["attempts"] == []

    Webhook.objects.update(busy_until=timezone.now())
    assert hook.retry_now()["state"] == "delivered"
    receiver.replies = [500]
    send(stalled)

    assert hook.log()[0]["state"] == "delivered"


def test_workers_that_race_send_each_delivery_once(transactional_db, cast, hook, receiver):
    for _ in range(6):
        Delivery.objects.create(webhook_id=hook.id, event_id=uuid.uuid4(), payload="{}")

    def claim_without_the_webhook():
        for delivery in claimed(Delivery.objects.all()):
            send(delivery)

    at_once(*[lambda: tasks.send_due(hook.id), claim_without_the_webhook] * 3)

    ids = [request.headers["webhook-id"] for request in receiver.received]
    assert len(ids) == len(set(ids)) == len(hook.log(state="delivered")) == 6


def test_deleting_a_webhook_does_not_fail_whoever_is_announcing(transactional_db, cast, hook):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite has one writer at a time.")
    with transaction.atomic():
        announce(cast.org, EventType.RUN_FINISHED, {})
        at_once(lambda: hook.call("delete"))
    tasks.sweep()

    assert (Webhook.objects.count(), Attempt.objects.count()) == (0, 0)


def test_a_broker_that_hangs_and_fails_does_not_hold_up_the_caller(transactional_db, caplog):
    gives_up = threading.Event()

    def publish(*arguments, **options):
        gives_up.wait(60)
        raise ConnectionRefusedError

    task = Mock(apply_async=publish, **{"app.conf.task_always_eager": False})

    wake(task)

    assert caplog.text == ""
    gives_up.set()
    eventually(lambda: "is left to the sweep" in caplog.text)


def test_old_deliveries_are_forgotten(hook):
    hook.fire()
    Delivery.objects.update(created_at=timezone.now() - timedelta(days=31))
    recent = hook.fire()

    tasks.forget_expired()

    assert (hook.log(), Attempt.objects.count()) == ([recent], 1)
