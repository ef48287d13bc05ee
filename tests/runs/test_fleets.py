"""Many daemons that are alike cost dispatch no more than one, and an idle poll costs little."""

import uuid

from hub.tokens.models import Token
from runs.daemons.models import Daemon
from runs.waiting.wait import SCOPE_KEY, Wait
from runs.waiting.watcher import Watcher
from tests.support.dispatch import enqueue, inventory, publish


def hold_poll(daemon, **body):
    """As the shell calls the view. Gives the reply, and what the request then waits for."""
    body, wait = {"daemon_id": daemon.id, **body}, Wait()
    scope = {"asgi.scope": {SCOPE_KEY: wait}}
    return daemon.api.client.post("/v1/sync/poll", body, "application/json", **scope), wait


def holder_of(run_id):
    return Daemon.objects.get(runs=run_id).name


def test_an_enqueue_and_its_hand_out_cost_the_same_however_many_are_alike(
    cast, pair, cost_of, django_capture_on_commit_callbacks
):
    def add(*names):
        for name in names:
            hold_poll(pair(name=name, capacity=9, inventory=inventory("echo")))

    def dispatch():
        with django_capture_on_commit_callbacks(execute=True):
            holders.append(enqueue(cast.operator))

    holders = []
    publish(cast.operator)
    add("a", "b")
    dispatch()
    with_two = cost_of(dispatch)
    add(*"cdefg")

    assert cost_of(dispatch) == with_two
    assert list(map(holder_of, holders)) == ["a", "b", "c"]


def test_those_that_lack_the_same_are_named_together_until_one_changes(cast, pair):
    publish(cast.operator)
    *_, last = (pair(daemon_id=name, inventory=inventory("exec")) for name in "abc")

    verdict = cast.operator.api.data("runs/check", team="ship")
    assert "`a` and 2 like it: It does not run" in verdict["problems"][0]["message"]
    assert [len(each["problems"]) for each in verdict["daemons"]] == [1, 1, 1]

    hold_poll(last)
    last.heartbeat(inventory=inventory("echo"))
    run_id = enqueue(cast.operator)
    assert last.receive()["body"]["run_id"] == run_id


def test_an_idle_poll_makes_two_queries_and_the_watcher_hands_it_what_was_queued(
    cast, daemon, django_assert_num_queries
):
    run_id = enqueue(cast.operator)
    daemon.heartbeat()  # which notes the token's use
    Daemon.objects.update(is_online=False)

    with django_assert_num_queries(2):
        reply, wait = hold_poll(daemon)
    held = Daemon.objects.get(is_online=True, listening_until__isnull=False)
    assert (reply.json(), wait.daemon_id) == ({"commands": []}, held.id)

    watcher = Watcher()
    watcher.hand_out_soon(wait.realm_id)
    watcher.look()
    assert holder_of(run_id) == "box"
    wait.on_abandon()
    assert Daemon.objects.get().listening_until is None


def test_an_idle_poll_is_refused_as_any_other_is(cast, pair):
    mine = uuid.uuid4()
    daemon, other = pair(instance_id=mine), pair()

    assert hold_poll(daemon, instance_id=mine)[0].status_code == 200
    assert hold_poll(daemon, instance_id=uuid.uuid4())[0].status_code == 409
    assert hold_poll(other, daemon_id=daemon.id)[0].status_code == 404
    cast.admin.api.data("auth/revoke_token", token_id=Token.objects.get(daemons__key=daemon.id).id)
    assert hold_poll(daemon)[0].status_code == 401
