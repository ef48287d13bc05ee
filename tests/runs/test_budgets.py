"""Giving a run a budget, and raising it."""

import json

import pytest

from cliq.protocol.features import Feature
from hub.audit.models import AuditEvent
from hub.notices.models import Notice
from hub.orgs.models import Realm
from hub.webhooks.models import Delivery
from tests.support.dispatch import TWO_STEPS, enqueue, publish

CAPPED = TWO_STEPS + "budget: {max_total_tokens: 1000, max_cost_usd: 2}\n"
REASON = "The run has used 600 tokens, and its budget is 500."


def spend(run, tokens, **more):
    about = {"kind": "usage", "snapshot_type": "phase", "phase": "build"}
    run.report("runs/report_telemetry", total_tokens_in=tokens, **about, **more)


@pytest.fixture
def held(cast, pair, settings):
    settings.MAIL_IS_SET_UP = True
    cast.admin.api.data("webhooks/create", name="pager", url="https://pager.example.test/")
    publish(cast.operator, CAPPED)
    daemon = pair(features=list(Feature))
    enqueue(cast.operator, budget={"max_total_tokens": 500, "max_cost_usd": 3})
    run = daemon.start()
    spend(run, 600)
    run.event("phase.waiting", {"reason": "budget", "message": REASON}, phase="test")
    return run


def test_the_lower_limits_win_and_a_raise_replaces_them(cast, held):
    api = cast.operator.api
    assert held.order["budget"] == {"max_total_tokens": 500, "max_cost_usd": 2}
    [why] = api.data("runs/get_by_id", run_id=held.id)["waiting_for"]
    assert (why["code"], why["message"]) == ("budget_reached", REASON)
    assert Notice.objects.filter(body__contains=REASON).count() == 1
    event = json.loads(Delivery.objects.get().payload)
    assert (event["type"], event["data"]["reason"]) == ("run.budget_reached", REASON)

    assert "at its budget" in str(api.error("runs/supply_inputs", 409, run_id=held.id, inputs={}))
    assert "higher one" in str(api.error("runs/resume", 409, run_id=held.id))
    low = api.error("runs/resume", 422, run_id=held.id, budget={"max_total_tokens": 600})
    assert "600 tokens already" in str(low)
    cast.member.api.error("runs/resume", 403, run_id=held.id, budget={"max_total_tokens": 5000})
    assert held.daemon.poll() == []

    reply = api.data("runs/resume", run_id=held.id, budget={"max_total_tokens": 5000})
    command, raised = held.daemon.receive(), {"max_total_tokens": 5000, "max_cost_usd": None}
    assert (reply["from_phase"], command["path"]) == ("test", "/v1/runs/raise_budget")
    assert (
        command["body"]["budget"] == api.data("runs/get_by_id", run_id=held.id)["budget"] == raised
    )
    details = AuditEvent.objects.get(action="run.resume").details
    assert details["budget"] == {"max_total_tokens": 5000}
    assert details["earlier_budget"] == {"max_total_tokens": 500, "max_cost_usd": 2}


def test_the_page_says_why_and_raises_it(cast, held, client):
    client.force_login(cast.operator.user)
    page = f"/orgs/acme/runs/{held.id}/"
    assert REASON in client.get(page).text
    assert "600 tokens already" in client.post(f"{page}budget/", {"max_total_tokens": 9}).text
    done = client.post(f"{page}budget/", {"max_total_tokens": 900}, follow=True)
    assert "It has been raised" in done.text
    assert held.daemon.receive()["body"]["budget"]["max_total_tokens"] == 900


def test_a_raise_cannot_pass_what_is_left_to_the_realm(cast, held):
    def costs(dollars):
        share = {"model": "m", "tokens_in": 600, "known_cost_usd": dollars, "is_priced": True}
        spend(held, 600, models=[share])

    api = cast.operator.api
    Realm.objects.update(monthly_budget_usd=10)
    costs(2)
    for budget in ({"max_cost_usd": 10.01}, {"max_total_tokens": 9000}):
        assert "$8.00 left" in str(api.error("runs/resume", 422, run_id=held.id, budget=budget))
    api.data("runs/resume", run_id=held.id, budget={"max_cost_usd": 10})
    costs(10)
    refusal = api.error("runs/resume", 422, run_id=held.id, budget={"max_cost_usd": 11})
    assert "budget_exhausted" in str(refusal)


def test_a_crashed_run_is_resumed_with_a_higher_budget(cast, held):
    held.complete("crashed")
    cast.operator.api.data("runs/resume", run_id=held.id, budget={"max_total_tokens": 601})
    assert held.daemon.start().order["budget"] == {"max_total_tokens": 601, "max_cost_usd": None}


def test_an_older_daemon_never_gets_a_run_with_a_budget(cast, run):
    api, budget = cast.operator.api, {"max_total_tokens": 5}
    assert "daemon_outdated" in str(api.error("runs/enqueue", 422, team="ship", budget=budget))
    run.complete("failed")
    assert "daemon_outdated" in str(api.error("runs/resume", 422, run_id=run.id, budget=budget))
    assert api.data("runs/get_by_id", run_id=run.id)["budget"]["max_total_tokens"] is None
    publish(cast.operator, CAPPED.replace("1.0.0", "1.1.0"))
    assert not api.data("runs/check", team="ship")["dispatchable"]


def test_a_bad_budget_is_refused_by_name(cast, daemon):
    api = cast.operator.api
    bad = [("max_tokens", 5), ("max_total_tokens", 0), ("max_cost_usd", -1), ("max_cost_usd", "x")]
    bad += [("max_cost_usd", "NaN"), ("max_cost_usd", 10**400), ("max_total_tokens", 10**30)]
    for name, value in bad:
        refusal = api.error("runs/enqueue", 422, team="ship", budget={name: value})
        assert f"budget.{name}" in str(refusal)
        files = {"team.yml": f"{TWO_STEPS}budget: {{{name}: {value}}}\n"}
        assert name in str(api.error("teams/publish", 422, files=files))


def test_a_trigger_gives_each_run_its_budget_until_it_is_taken_away(cast, daemon, pair):
    pair(features=list(Feature))
    api, budget = cast.operator.api, {"max_total_tokens": 7}
    made = api.data("triggers/create", team="ship", kind="webhook", name="hook", budget=budget)
    assert api.data("triggers/update", id=made["id"], priority=1)["budget"] == budget
    run_id = api.data("triggers/fire", id=made["id"])["run_id"]
    assert api.data("runs/get_by_id", run_id=run_id)["budget"]["max_total_tokens"] == 7
    assert api.data("triggers/update", id=made["id"], budget={})["budget"] is None
