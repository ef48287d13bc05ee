"""The periodic jobs. Each finds its work in the tables, so a lost or repeated one does no harm."""

from celery import shared_task

from runs.connections import actions as connections
from runs.connections.models import ConnectionTest
from runs.cortex import actions as cortex
from runs.daemons import liveness
from runs.dispatch import delivery, handout, holds
from runs.history import retention
from runs.reports import redaction
from runs.reviews import deadlines
from runs.triggers import firing


@shared_task
def sweep() -> None:
    liveness.mark_the_lost()
    deadlines.chase_reviews()
    handout.hand_out_everywhere()
    holds.release_unblocked()
    connections.fail_lost_tests(ConnectionTest.objects.all())


@shared_task
def fire_schedules() -> None:
    firing.fire_due()


@shared_task
def pause_triggers() -> None:
    firing.pause_lapsed()


@shared_task
def forget_old_runs() -> None:
    firing.forget_old_firings()
    retention.forget_old_runs()
    delivery.forget_old_commands()
    connections.forget_old_tests()
    cortex.forget_old_writes()
    redaction.forget_given_secrets()
