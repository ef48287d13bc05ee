"""Draining a daemon, with a stand-in that says no more of itself than the first release's did."""

import pytest
from django.db.models import F

from cliq.protocol.features import Feature
from hub.audit.models import AuditEvent
from hub.orgs.models import Realm
from runs.daemons.draining import WAKING
from runs.models import Command, ConnectionTest, Daemon
from tests.support.dispatch import FakeDaemon, enqueue, inventory, publish, state_of
from tests.support.manifests import manifest, register
from tests.support.run_pages import words


@pytest.fixture
def box(cast):
    publish(cast.operator)
    return FakeDaemon(cast.admin, cast.realm, name="box", capacity=3, inventory=inventory("echo"))


def drain(person, daemon):
    """What it has in hand, without the zeros."""
    found = person.api.data("daemons/drain", daemon_id=daemon.id)["drain"]
    return {name: value for name, value in found.items() if value}


def test_a_drained_daemon_finishes_what_it_has_and_takes_no_more_even_after_a_restart(cast, box):
    enqueue(cast.operator)
    running = box.start()
    handed = enqueue(cast.operator)
    box.poll()  # whose reply may have been lost
    assert drain(cast.operator, box) == {"runs_at_work": 2}

    late = enqueue(cast.operator, daemon_id=box.id)
    second = box.start()
    assert (second.id, box.poll()) == (handed, [])
    running.complete()
    second.complete("failed")
    cast.operator.api.data("runs/resume", run_id=handed)
    assert drain(cast.operator, box) == {"is_safe_to_stop": True, "runs_queued": 2}
    [why] = cast.member.api.data("runs/get_by_id", run_id=late)["waiting_for"]
    assert (why["code"], why["severity"]) == ("daemon_draining", "warning")
    assert "cliq daemon resume box" in why["hint"]

    box.api.data("daemons/deregister", daemon_id=box.id)
    box.api.data("daemons/register", daemon_id=box.id, capacity=3)
    assert box.poll() == []
    assert cast.operator.api.data("daemons/resume", daemon_id=box.id)["drain"] is None
    assert {command["body"]["run_id"] for command in box.poll()} == {handed, late}
    audited = AuditEvent.objects.filter(action__in=["daemon.drain", "daemon.resume"])
    assert sorted(audited.values_list("action", flat=True)) == ["daemon.drain", "daemon.resume"]


def test_new_runs_go_to_another_daemon_without_a_warning(cast, box):
    other = FakeDaemon(cast.admin, cast.realm, inventory=inventory("echo"))
    drain(cast.operator, box)
    assert cast.operator.api.data("runs/check", team="ship")["problems"] == []
    run_id = enqueue(cast.operator)
    assert (box.poll(), other.start().id) == ([], run_id)


def test_a_review_goes_on_and_its_answer_makes_the_daemon_unsafe_to_stop(cast, box):
    enqueue(cast.operator)
    run = box.start()
    review_id = run.ask_for_review()
    idle = {"is_safe_to_stop": True, "runs_waiting": 1}
    assert drain(cast.operator, box) == idle

    cast.admin.api.data("reviews/verdict", review_id=review_id, action="PASS")
    assert drain(cast.operator, box) == {"runs_at_work": 1}
    assert box.receive()["body"]["run_id"] == run.id
    assert drain(cast.operator, box) == {"runs_at_work": 1}
    Command.objects.update(answered_at=F("answered_at") - WAKING)
    assert drain(cast.operator, box) == idle
    run.event("phase.resumed")
    assert drain(cast.operator, box) == {"runs_at_work": 1}
    run.complete()
    assert state_of(cast.member, run.id) == "completed"


def test_it_finishes_its_connection_test_and_gets_no_other(cast):
    register(cast.admin, manifest(test=True))
    box = FakeDaemon(cast.admin, cast.realm, features=list(Feature), inventory=inventory("tally"))
    cast.admin.api.data("agents/test", name="tally")
    assert drain(cast.operator, box) == {"tests_at_work": 1}
    test_id = cast.admin.api.data("agents/test", name="tally")["test_id"]
    refused = ConnectionTest.objects.get(id=test_id)
    assert (refused.state, "It is drained" in refused.message) == ("failed", True)


def test_who_may_drain(cast):
    closed = cast.admin.api.data("realms/create", slug="eu", name="EU", is_restricted=True)["realm"]
    guarded = FakeDaemon(cast.admin, Realm(id=closed["id"]))
    theirs = FakeDaemon(cast.owner, cast.realm, personal=True)
    own = FakeDaemon(cast.operator, cast.realm, personal=True)

    for route in ("daemons/drain", "daemons/resume"):
        for daemon in (guarded, theirs):
            cast.operator.api.error(route, 403, daemon_id=daemon.id)
            cast.admin.api.data(route, daemon_id=daemon.id)
        cast.operator.api.data(route, daemon_id=own.id)


def test_the_page_drains_says_when_it_is_safe_and_resumes(cast, box):
    enqueue(cast.operator)
    run, browser = box.start(), cast.operator.browser
    page = f"/orgs/acme/daemons/{Daemon.objects.get().id}/"
    assert "Drain" not in words(cast.member.browser.get(page))

    said = words(browser.post(page + "drain/", follow=True))
    assert "Do not stop it yet: it is working on 1 run." in said
    assert "box online draining" in words(browser.get("/orgs/acme/daemons/"))
    run.complete()
    assert "It is safe to stop." in words(browser.get(page))
    assert "drained" not in words(browser.post(page + "resume/", follow=True))
