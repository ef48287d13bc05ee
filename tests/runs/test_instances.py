"""Of two processes with one daemon's id, only one gets its commands."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from runs.models import Command, Daemon
from tests.support.triggers import clock_at

FIRST, SECOND = str(uuid4()), str(uuid4())


@pytest.fixture
def box(pair):
    return pair(daemon_id="box", instance_id=FIRST)


def refusal_of_second(box, status):
    return box.api.error("daemons/register", status, daemon_id="box", instance_id=SECOND)["code"]


def test_a_copy_is_refused_once_the_original_has_answered(box):
    assert refusal_of_second(box, 503) == "unavailable"
    box.receive()

    assert refusal_of_second(box, 409) == "daemon_id_in_use"
    box.heartbeat(instance_id=FIRST)


def test_an_idle_original_is_asked_even_between_two_of_its_polls(box):
    now = timezone.now()
    began, ended = now - timedelta(seconds=25), now - timedelta(seconds=0.2)
    Daemon.objects.update(last_heartbeat=began, listening_until=ended)

    with clock_at(now):
        assert refusal_of_second(box, 503) == "unavailable"


def test_a_restart_is_taken_at_once(box):
    Daemon.objects.update(last_heartbeat=timezone.now() - timedelta(seconds=2))
    box.api.data("daemons/register", daemon_id="box", instance_id=SECOND)
    assert box.poll() == []


def test_an_instance_that_does_not_answer_loses_the_id(box):
    refusal_of_second(box, 503)
    box.poll()
    Command.objects.update(created_at=timezone.now() - timedelta(seconds=5))
    box.api.data("daemons/register", daemon_id="box", instance_id=SECOND)

    for route in ("sync/poll", "daemons/heartbeat", "daemons/deregister"):
        refusal = box.api.error(route, 409, daemon_id="box", instance_id=FIRST)
        assert refusal["code"] == "daemon_id_in_use"
    box.heartbeat()  # as a local run sends it
