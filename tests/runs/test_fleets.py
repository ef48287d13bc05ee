"""Many daemons that are alike cost dispatch no more than one, and an idle poll costs little."""

import asyncio
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from hub.tokens.models import Token
from runs.daemons.listening import IdlePoll, listen
from runs.daemons.models import Daemon
from runs.dispatch.handout import hand_out
from runs.waiting.roll_call import RollCall
from runs.waiting.wait import SCOPE_KEY, Wait
from runs.waiting.watcher import Watcher
from tests.support.dispatch import enqueue, inventory, publish


def idle_poll(daemon, *, key=None, instance_id=None, seconds=25):
    return IdlePoll(f"Bearer {daemon.api.token}", key or daemon.id, instance_id, seconds)


def hold_poll(daemon):
    assert listen([idle_poll(daemon)])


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


def test_the_watcher_hands_what_was_queued_to_an_idle_daemon_once_it_listens(cast, daemon):
    run_id = enqueue(cast.operator)
    Daemon.objects.update(is_online=False)

    [listener] = listen([idle_poll(daemon)]).values()
    assert Daemon.objects.get(is_online=True, listening_until=listener.until).key == daemon.id

    watcher = Watcher()
    watcher.hand_out_soon(listener.realm_id)
    watcher.look()
    assert holder_of(run_id) == "box"
    listener.note_gone()
    assert Daemon.objects.get().listening_until is None


def test_idle_polls_with_one_token_cost_as_many_queries_as_one(daemon, cost_of):
    for key in "abcde":
        daemon.api.data("daemons/register", daemon_id=key)
    polls = [idle_poll(daemon, key=key) for key in "abcde"]
    of_one = cost_of(lambda: listen(polls[:1]))

    assert cost_of(lambda: listen(polls))["queries"] == of_one["queries"]
    assert Daemon.objects.exclude(listening_until=None).count() == 5


def test_each_daemon_listens_for_as_long_as_its_own_poll(pair):
    brief, patient = idle_poll(pair(), seconds=5), idle_poll(pair(), seconds=60)

    listen([brief, patient])

    until = dict(Daemon.objects.values_list("key", "listening_until"))
    assert until[patient.key] - until[brief.key] == timedelta(seconds=55)


def test_an_idle_poll_that_the_view_would_refuse_is_left_to_it(cast, pair):
    mine = uuid.uuid4()
    daemon, other, revoked = pair(instance_id=mine), pair(), pair()
    token = Token.objects.get(daemons__key=revoked.id)
    cast.admin.api.data("auth/revoke_token", token_id=token.id)
    good = idle_poll(daemon, instance_id=mine)
    bad = [
        idle_poll(daemon, instance_id=uuid.uuid4()),
        idle_poll(daemon, key=other.id),
        idle_poll(other, key=daemon.id),
        idle_poll(revoked),
        IdlePoll(f"Bearer {cast.admin.api.token}", other.id, None, 25),
        IdlePoll("", other.id, None, 25),
    ]

    assert list(listen([*bad, good])) == [good]
    assert Daemon.objects.exclude(listening_until=None).get().key == daemon.id


@pytest.mark.django_db(transaction=True)
def test_a_poll_that_was_cut_off_is_not_taken_for_the_one_that_repeats_it(daemon):
    async def join_both():
        roll_call, cut_off, open_ = RollCall(), asyncio.Future(), asyncio.Future()
        cut_off.set_result(None)
        return await asyncio.gather(*(roll_call.join(poll, gone) for gone in (cut_off, open_)))

    poll = idle_poll(daemon)
    first, second = asyncio.run(join_both())

    assert first is None  # or its end would stop the daemon's listening
    assert second.until == Daemon.objects.get().listening_until


def test_a_daemon_that_is_given_a_command_late_in_its_poll_has_not_been_silent(cast, daemon):
    [listener] = listen([idle_poll(daemon)]).values()
    Daemon.objects.update(last_heartbeat=timezone.now() - timedelta(seconds=24))
    enqueue(cast.operator)
    hand_out(listener.realm_id)

    woken = {"asgi.scope": {SCOPE_KEY: Wait(listener=listener)}}
    body = {"daemon_id": daemon.id}
    reply = daemon.api.client.post("/v1/sync/poll", body, "application/json", **woken)

    assert len(reply.json()["commands"]) == 1
    assert Daemon.objects.get().listening_until is None
    assert not Daemon.objects.get().is_silent_for(timedelta(seconds=20))
