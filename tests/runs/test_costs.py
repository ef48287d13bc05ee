"""What runs cost, an org's own prices, and a realm's monthly budget."""

import json
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from cliq.protocol.features import Feature
from hub.notices.tasks import send_due
from hub.webhooks.models import Delivery
from hub.webhooks.slack import message_of
from runs.history.models import Run
from tests.support.dispatch import HeldRun, enqueue, publish, state_of
from tests.support.forms import form_with
from tests.support.teams import team_text

HOUSE = {"model": "House", "input_per_mtok": 2, "output_per_mtok": "0.5"}


def use(run, *shares, phase="build", attempt=1, **totals):
    about = {"phase": phase, "attempt": attempt, "kind": "usage", "snapshot_type": "phase"}
    run.report("runs/report_telemetry", **about, models=shares, **totals)


def paid(cost, model="any"):
    """As a daemon tells of an agent that gave its own cost."""
    return {"model": model, "known_cost_usd": cost, "is_priced": True, "is_self_priced": True}


def nest(parent, phase, **more):
    child = HeldRun(parent.daemon, str(uuid.uuid4()), parent.lease_id)
    child.report("runs/create", parent_run_id=parent.id, parent_phase=phase, **more)
    return child


def usage(cast, run):
    return cast.member.api.data("runs/get_usage", run_id=run.id)


def realm(cast):
    return cast.member.api.data("realms/get")["items"][0]


def set_budget(cast, amount):
    cast.admin.api.data("realms/update", realm_id=cast.realm.id, monthly_budget_usd=amount)


def test_retries_and_nested_runs_are_added_up_once(cast, run):
    assert usage(cast, run)["cost_usd"] == 0
    for attempt, cost in ((1, "0.05"), (1, "0.1"), (2, "0.2")):
        run.status("build", "running", attempt=attempt)
        use(run, paid(cost), attempt=attempt, total_tokens_in=0)
    first, second = (nest(run, "test", item_index=index) for index in (0, 1))
    for nested, cost in ((first, 1), (second, 2), (nest(second, "inner"), 4)):
        use(nested, paid(cost) | {"tokens_in": 10}, total_tokens_in=10)

    found = usage(cast, run)
    # The first release's totals leave out nested runs, which its callers add up themselves.
    assert [each["total_tokens_in"] for each in (found["run"], *found["phases"])] == [0] * 4
    assert found["run"]["with_nested"]["total_tokens_in"] == 30
    assert found["cost_usd"] == found["run"]["cost_usd"] == 7.3
    assert found["run"]["own_cost_usd"] == 0.3
    costs = [(each["phase"], each["cost_usd"]) for each in found["phases"]]
    assert costs == [("build", 0.1), ("build", 0.2), ("test", 7)]
    assert [(each["model"], each["cost_usd"]) for each in found["models"]] == [("any", 7.3)]
    assert usage(cast, second)["cost_usd"] == 6
    assert realm(cast)["spent_this_month_usd"] == 7.3
    page = cast.member.browser.get(run_page(run)).text
    assert all(text in page for text in ("$7.30", "Cost $7.00", "$0.20 ($0.30 for all attempts)"))


def run_page(run):
    return f"/orgs/acme/runs/{run.id}/"


def test_an_unknown_cost_is_never_zero_and_never_passes_for_the_whole(cast, run):
    use(run, {"model": "gpt-4o", "tokens_in": 10**5}, {"model": "house", "tokens_in": 10**6})
    use(run, phase="test", total_tokens_in=5)  # as the first release's daemon reports

    found = usage(cast, run)
    assert [each["cost_usd"] for each in (found, *found["phases"])] == [None, None, None]
    assert (found["run"]["known_cost_usd"], found["run"]["unpriced_models"]) == (0.25, ["house"])
    assert [each["cost_usd"] for each in found["models"]] == [0.25, None]
    assert "unknown (at least $0.25)" in cast.member.browser.get(run_page(run)).text
    assert realm(cast)["has_unpriced_usage"]

    cast.admin.api.data("prices/set", **HOUSE)
    assert usage(cast, run) == found


def test_an_orgs_price_reaches_the_daemon_and_goes_between_the_agents_and_the_list(cast, daemon):
    for model in ("House", "gpt-4o"):
        cast.admin.api.data("prices/set", **HOUSE | {"model": model})
    cast.outsider.api.data("prices/set", **HOUSE | {"model": "foreign"})
    enqueue(cast.operator)
    run = daemon.start()
    sent = {"input": "2", "output": "0.5", "cache_read": None, "cache_write": None}
    assert run.order["prices"] == {"house": sent, "gpt-4o": sent}

    listed = {"model": "gpt-4o", "tokens_in": 10**6, "known_cost_usd": 2.5, "is_priced": True}
    use(run, listed, paid(9, "house") | {"tokens_in": 10**6}, paid(1, ""))
    cast.admin.api.data("prices/delete", model="GPT-4o")
    found = usage(cast, run)
    assert [each["cost_usd"] for each in (found, *found["models"])] == [12, 2, 9]
    assert [each["model"] for each in cast.member.api.data("prices/get")["items"]] == ["house"]


@pytest.mark.parametrize(
    "fault",
    [{"input_per_mtok": bad} for bad in (-1, "NaN", 1e30, "0.0000001", 1e-9, "two", [])]
    + [{"model": "a*b"}, {"model": "a\nb"}],
)
def test_a_price_that_makes_no_sense_is_refused(cast, fault):
    assert next(iter(fault)) in json.dumps(cast.admin.api.error("prices/set", 422, **HOUSE | fault))


def test_a_report_of_absurd_figures_is_refused_or_stored_but_breaks_nothing(cast, run):
    about = {"run_id": run.id, "phase": "build", "kind": "usage", "snapshot_type": "phase"}
    for cost in ("NaN", "Infinity", -1, 1e30):
        run.daemon.api.error("runs/report_telemetry", 422, **about, models=[paid(cost)])
    huge = {"model": "gpt-4o", "tokens_in": 2**53, "tokens_cache_read": 2**53, "llm_calls": 7}
    use(run, paid("1e-999"), *[huge] * 3)
    assert usage(cast, run)["cost_usd"] == realm(cast)["spent_this_month_usd"] == 3 * 10**9


def test_an_admin_keeps_prices_and_a_budget_in_the_pages(cast):
    browser, prices = cast.admin.browser, "/orgs/acme/settings/prices/"
    browser.post(prices, HOUSE | {"model": "<b>/x"})
    address = f"{prices}?model=<b>/x"
    form = form_with(browser.get(address), "input_per_mtok")
    assert form["output_per_mtok"] == ["0.5"]
    page = browser.post(address, form | {"cache_read_per_mtok": "0"}, follow=True).text
    assert "Input $2 · output $0.5 · cache reads $0<" in page
    assert "<b>/x" not in page

    address = "/orgs/acme/settings/realms/default/"
    for amount, stored in (("12.5", 12.5), ("", None)):
        form = form_with(browser.get(address), "monthly_budget_usd")
        browser.post(address, form | {"monthly_budget_usd": amount})
        assert realm(cast)["monthly_budget_usd"] == stored
    log = browser.get("/orgs/acme/settings/audit/").text
    assert all(text in log for text in ("set the price of", "to $12.5", "removed the monthly"))


def test_admins_are_told_once_at_four_fifths_of_the_budget(cast, run, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    cast.admin.api.data("webhooks/create", name="pager", url="https://pager.example.test/")
    set_budget(cast, 10)

    def told_at(cost):
        use(run, paid(cost))
        mailoutbox.clear()
        send_due()
        return sorted(mail.to[0].partition("@")[0] for mail in mailoutbox)

    assert [told_at(cost) for cost in (7.99, 8, 9, 11)] == [[], ["admin", "owner"], [], []]
    event = json.loads(Delivery.objects.get().payload)
    assert (event["type"], event["data"]["spent_usd"]) == ("realm.budget_warning", 8)
    assert "has spent $8.00 of its monthly $10.00" in message_of(event)["text"]
    set_budget(cast, 100)
    assert [told_at(cost) for cost in (12, 80)] == [[], ["admin", "owner"]]
    assert "$80.00 of its $100.00" in mailoutbox[0].body


def test_nothing_starts_in_a_realm_whose_budget_is_used_up(cast, daemon, run, monkeypatch):
    set_budget(cast, 1)
    hook = cast.operator.api.data("triggers/create", team="ship", kind="webhook", name="hook")
    queued = enqueue(cast.operator)
    use(run, paid(1))
    run.complete("failed")

    api = cast.operator.api
    assert "budget_exhausted" in json.dumps(api.data("runs/check", team="ship")["problems"])
    assert "budget_exhausted" in json.dumps(api.error("runs/enqueue", 422, team="ship"))
    assert "budget_exhausted" in json.dumps(api.error("runs/resume", 422, run_id=run.id))
    assert "budget_exhausted" in json.dumps(api.error("triggers/fire", 422, id=hook["id"]))
    [firing] = api.data("triggers/get_firings", id=hook["id"])["items"]
    assert firing["state"] == "refused"
    Run.objects.filter(id=run.id).delete()
    assert (daemon.poll(), state_of(cast.member, queued)) == ([], "queued")
    assert "budget_exhausted" in json.dumps(api.data("runs/get_by_id", run_id=queued))
    assert "budget used up" in cast.member.browser.get("/orgs/acme/settings/realms/").text

    next_month = (timezone.now() + timedelta(days=32)).date().replace(day=1)
    monkeypatch.setattr("hub.spending.queries.this_month", lambda: next_month)
    assert daemon.start().id == queued
    assert realm(cast)["spent_this_month_usd"] == 0


def test_a_budget_is_set_with_a_realm_and_stays_until_it_is_removed(cast):
    api = cast.admin.api
    api.post("realms/create", slug="a", name="A", monthly_budget=5)
    [made] = api.data("realms/get", slug="a")["items"]
    changes = [{"name": "B"}, {"monthly_budget_usd": 0}, {"remove_monthly_budget": True}]
    changes += [{"monthly_budget_usd": 0.1 + 0.2}, {"monthly_budget_usd": None}]
    replies = [api.data("realms/update", realm_id=made["id"], **each) for each in changes]
    assert [each["monthly_budget_usd"] for each in replies] == [5, 0, None, 0.3, None]


def unpriced(cast, team="ask", **order):
    problems = cast.operator.api.data("runs/check", team=team, **order)["problems"]
    found = (each for each in problems if each["code"] == "price_unknown")
    return [(each["severity"], each["phase"]) for each in found]


def test_a_cost_limit_needs_a_price_for_each_model_that_is_known_by_then(cast, pair):
    pair(features=list(Feature))
    head = "inputs: [{name: model, default: ''}]\n"
    phases = (
        "name: a, agent: openai-api, role: Go, model: '{{inputs.model}}'",
        "name: b, agent: claude-code, role: Go, model: sonnet",
        "name: c, agent: claude-api, role: Go, depends_on: a, model: '{{phases.a.text}}'",
    )
    publish(cast.operator, team_text("ask", "1.0.0", *phases, head=head))
    nest = "name: in, type: team, team: '@acme/ask', args: {model: house}"
    publish(cast.operator, team_text("outer", "1.0.0", nest, head="budget: {max_cost_usd: 1}\n"))
    limit, house = {"budget": {"max_cost_usd": 1}}, {"inputs": {"model": "house"}}

    assert unpriced(cast, **limit) == []  # the default of its setting has a list price
    assert unpriced(cast, **house) == unpriced(cast, **house, budget={"max_total_tokens": 9}) == []
    assert unpriced(cast, **house, **limit) == [("error", "a")]
    assert unpriced(cast, "outer") == [("error", "in")]
    refusal = cast.operator.api.error("runs/enqueue", 422, team="outer")
    assert "no price for the model `house`" in json.dumps(refusal)
    set_budget(cast, 100)
    assert unpriced(cast, **house) == [("warning", "a")]

    values = {"values": {"model": "house"}}
    cast.admin.api.data("agents/update_settings", name="openai-api", settings=values)
    assert unpriced(cast, **limit) == [("error", "a")]
    cast.admin.api.data("prices/set", **HOUSE)
    assert unpriced(cast, **limit) == unpriced(cast, "outer") == []
