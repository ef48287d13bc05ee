"""A team's `runs_on` and `concurrency`."""

from itertools import count

import pytest

from catalog.teams.models import TeamVersion
from hub.orgs.models import Realm
from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.support.run_pages import words
from tests.support.servers import at_once
from tests.support.teams import team_text

ECHO = "name: a, agent: echo"
NESTS_SHIP = "name: a, type: team, team: '@acme/ship'"


def team(cast, head, name="ship", version="1.0.0", phase=ECHO):
    return publish(cast.operator, team_text(name, version, phase, head=head))


def waits_for(cast, run_id):
    problems = cast.member.api.data("runs/get_by_id", run_id=run_id)["waiting_for"]
    return {problem["code"]: problem["message"] for problem in problems}


def relabel(daemon, *labels):
    daemon.api.data("daemons/register", daemon_id=daemon.id, name="box", labels=labels)


@pytest.fixture
def box(cast):
    return FakeDaemon(cast.admin, cast.realm, name="box", capacity=10)


def test_labels_of_nested_teams_add_up_and_steer_the_run(cast, box):
    team(cast, "runs_on: gpu\nconcurrency: 2")
    team(cast, "runs_on: [eu]", "outer", phase=NESTS_SHIP)
    relabel(box, "eu")
    [problem] = cast.operator.api.data("runs/check", team="outer")["problems"]
    assert "`box`: It lacks the label `gpu`, which `@acme/ship` has" in problem["message"]
    assert "cliqd --label eu --label gpu" in problem["hint"]
    cast.operator.api.error("runs/enqueue", 422, team="outer")

    fit = FakeDaemon(cast.admin, cast.realm, labels=["gpu", "eu", "big"])
    run_id = enqueue(cast.operator, "outer")
    assert (box.poll(), fit.start().id) == ([], run_id)
    assert "labels big, eu, gpu" in words(cast.member.browser.get("/orgs/acme/daemons/"))
    page = words(cast.member.browser.get("/orgs/acme/teams/ship/"))
    assert "Daemons labelled gpu Concurrency 2 runs at a time" in page


def test_a_daemon_that_loses_a_label_neither_starts_nor_resumes_the_run(cast, box):
    team(cast, "runs_on: [gpu]")
    relabel(box, "gpu")
    run_id = enqueue(cast.operator)
    box.poll()
    relabel(box)
    assert box.poll() == []
    assert "lacks the label `gpu`" in waits_for(cast, run_id)["no_capable_daemon"]

    relabel(box, "gpu")
    box.start().complete("failed")
    relabel(box)
    assert "lacks the label" in str(cast.operator.api.error("runs/resume", 422, run_id=run_id))


def test_bad_values_are_refused(cast, box):
    for head in ("runs_on: [GPU]", "runs_on: {a: b}", "concurrency: 0", "concurrency: 1.5"):
        files = {"team.yml": team_text(head=head)}
        refusal = cast.operator.api.error("teams/publish", 422, files=files)
        assert head.partition(":")[0] in str(refusal)
    box.api.error("daemons/register", 422, daemon_id=box.id, labels=["a b"])


def test_a_team_of_the_first_release_has_neither(cast, box):
    team(cast, "runs_on: [gpu]\nconcurrency: 1")
    TeamVersion.objects.filter(team__org=cast.org).update(rules_version=1)
    ids = {enqueue(cast.operator), enqueue(cast.operator)}
    assert {command["body"]["run_id"] for command in box.poll()} == ids


def test_the_limit_covers_versions_reviews_and_resumes_and_blocks_nobody_else(cast, box):
    team(cast, "", version="0.9.0")
    team(cast, "concurrency: 1")
    team(cast, "", "other")
    first, second, unlimited = (enqueue(cast.operator, t) for t in ("ship", "ship", "ship@0.9.0"))
    run = box.start()
    run.ask_for_review()
    other = enqueue(cast.operator, "other")
    assert (run.id, box.start().id) == (first, other)
    for run_id in (second, unlimited):
        assert "`@acme/ship` has `concurrency: 1`" in waits_for(cast, run_id)["concurrency_reached"]
    assert "concurrency_reached" in str(cast.operator.api.data("runs/check", team="ship"))

    lab = cast.admin.api.data("realms/create", slug="lab", name="Lab")["realm"]["id"]
    elsewhere = FakeDaemon(cast.admin, Realm(id=lab))
    assert enqueue(cast.operator, realm_id=lab) == elsewhere.start().id

    run.complete("failed")
    run = box.start()
    cast.operator.api.data("runs/resume", run_id=first)
    assert (run.id, box.poll()) == (second, [])
    run.complete()
    assert box.start().id == first


def test_a_run_takes_a_place_of_each_team_that_it_nests(cast, box):
    team(cast, "concurrency: 1")
    team(cast, "", "outer", phase=NESTS_SHIP)
    ids = [enqueue(cast.operator, name) for name in ("outer", "ship", "outer")]
    for run_id in ids:
        run = box.start()
        assert (run.id, box.poll()) == (run_id, [])
        run.complete()


def test_a_longer_queue_costs_no_more_queries(cast, box, same_queries):
    FakeDaemon(cast.admin, cast.realm, labels=["gpu"])
    team(cast, "concurrency: 1")
    enqueue(cast.operator)
    box.start()
    names = (f"train-{number}" for number in count())

    def grow():
        team(cast, "runs_on: gpu", name := next(names))
        enqueue(cast.operator, name)
        enqueue(cast.operator)

    grow()
    same_queries(lambda: box.api.post("sync/poll", daemon_id=box.id, wait_ms=0), grow)
    assert box.poll() == []


@pytest.mark.django_db(transaction=True)
def test_daemons_that_poll_at_once_keep_to_the_limit(cast):
    team(cast, "concurrency: 2")
    daemons = [FakeDaemon(cast.admin, cast.realm) for _ in range(5)]
    queued = [enqueue(cast.operator) for _ in daemons]

    polled = at_once(*(daemon.poll for daemon in daemons))
    handed = [command["body"]["run_id"] for commands in polled for command in commands]
    assert sorted(handed) == sorted(queued[:2])
