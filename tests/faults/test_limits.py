"""Stated limits. Those of files and formats are also tested beside their readers."""

import json
import uuid

import pytest
from django.test import Client

from tests.support.cast import PASSWORD, Api
from tests.support.dispatch import FakeDaemon, HeldRun, enqueue, publish
from tests.support.sign_in import reauthenticated


@pytest.fixture
def run(cast):
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator)
    return daemon.start()


def team(name, phases, inner=None):
    fields = f'type: team, team: "@acme/{inner}"' if inner else "agent: echo"
    listed = "".join(f"  - {{name: p{number}, {fields}}}\n" for number in range(phases))
    return f"name: {name}\nversion: 1.0.0\nphases:\n{listed}"


def test_a_long_list_is_refused_before_its_items_are_checked(run):
    refusal = run.refused("runs/report_activity", 422, events=["no event"] * 5001)

    assert refusal["message"] == "events: Give at most 5,000 items."


def test_runs_nest_16_deep(run):
    parent = run
    for _ in range(15):
        parent, outer = HeldRun(run.daemon, str(uuid.uuid4())), parent
        parent.report("runs/create", parent_run_id=outer.id)

    deepest = HeldRun(run.daemon, str(uuid.uuid4()))

    assert "16 deep" in deepest.refused("runs/create", 422, parent_run_id=parent.id)["message"]


def test_a_requirement_and_a_comment_have_their_limits(cast, run):
    api, review = cast.admin.api, {"review_id": run.ask_for_review(), "action": "PASS"}

    api.error("runs/enqueue", 422, team="ship", requirement="x" * 100_001)
    api.error("reviews/verdict", 422, fields={"comment": "x" * 20_001}, **review)

    assert api.data("runs/enqueue", team="ship", requirement="x" * 100_000)
    assert api.data("reviews/verdict", fields={"comment": "x" * 20_000}, **review)


def test_a_team_runs_20_000_phases_in_all(cast):
    publish(cast.operator, team("inner", 200))

    refusal = cast.operator.api.error(
        "teams/publish", 422, files={"team.yml": team("outer", 101, "inner")}
    )

    assert "20,000" in refusal["message"]


def test_an_import_holds_8_mb_and_20_000_events(cast):
    same = {"runId": "r", "type": "run.started", "attempt": 1, "timestamp": "2026-01-01T00:00:00Z"}
    events = "\n".join(
        json.dumps({"id": f"e{n}", "sequence": n + 1, **same}) for n in range(20_001)
    )

    for text, limit in (("x" * (8 * 2**20 + 1), "8 MB"), (events, "20,000")):
        refusal = cast.operator.api.error("runs/import", 413, format="clearideas", text=text)
        assert limit in refusal["message"]


def test_a_marketplace_holds_100_blueprints(cast):
    files = {f"crew-{number}/AGENT.md": "" for number in range(101)}

    reply = cast.operator.api.post("agent-blueprints/install", files=files)

    assert (reply.status_code, "100" in reply.text) == (413, True)


def test_an_address_signs_in_30_times_a_minute(cast):
    tries = (Api().post("session/create", username="member", password=PASSWORD) for _ in range(31))

    assert [reply.status_code for reply in tries] == [200] * 30 + [429]


def test_reset_mails_are_limited_by_recipient_and_by_sender(cast, settings):
    settings.MAIL_IS_SET_UP = True

    def statuses(addresses, sender):
        client = Client(REMOTE_ADDR=sender)
        replies = (client.post("/accounts/password/reset/", {"email": each}) for each in addresses)
        return [reply.status_code for reply in replies]

    assert statuses(["member@example.test"] * 6, "127.0.0.2") == [302] * 5 + [429]
    assert statuses([f"n{n}@example.test" for n in range(21)], "127.0.0.3") == [302] * 20 + [429]


def test_an_address_is_changed_5_times_in_10_minutes(cast):
    browser = reauthenticated(cast.member)

    replies = [browser.post("/accounts/email/", {"email": f"n{n}@example.test"}) for n in range(6)]

    assert [reply.status_code for reply in replies] == [302] * 5 + [429]
