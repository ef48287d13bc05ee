"""Whatever happens to runs, Insights equals what can be worked out from the other routes."""

import random
import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.utils import timezone

from hub.orgs.models import Realm
from runs.history.retention import forget_old_runs
from runs.insights.models import Contribution, Tally
from runs.insights.tasks import tally_runs
from tests.support.dispatch import TWO_STEPS, FakeDaemon, enqueue, publish
from tests.support.formats import case
from tests.support.insights import use
from tests.support.run_pages import nest_in
from tests.support.triggers import schedule

OUTCOMES = {"completed": "completed", "failed": "failed", "crashed": "failed"}
OUTCOMES |= {"cancelled": "cancelled"}
EVER = {"since": "2000-01-01", "until": "2100-01-01"}


class Company:
    """Does things to runs at random, while days go by."""

    def __init__(self, cast, seed):
        self.cast, self.dice, self.call = cast, random.Random(seed), cast.admin.api.data
        self.now = timezone.now()

    def open(self):
        made = self.call("realms/create", slug="vault", name="Vault", is_private=True)
        self.vault = made["realm"]["id"]
        realms = (str(self.cast.realm.id), self.vault)
        self.daemons = {id: FakeDaemon(self.cast.admin, Realm(id=id), capacity=50) for id in realms}
        for team in ("ship", "sail"):
            publish(self.cast.admin, TWO_STEPS.replace("ship", team))
        self.trigger = schedule(self.cast.admin, overlap="queue")

    def wait(self):
        self.now += timedelta(milliseconds=self.dice.randint(1, 9000))

    def start(self, realm_id, team):
        self.now += timedelta(hours=self.dice.choice([0, 9, 200]))
        daemon = self.daemons[realm_id]
        daemon.poll()
        if team:
            person = self.dice.choice([self.cast.admin, self.cast.owner])
            enqueue(person, team, realm_id=realm_id)
        else:
            self.call("triggers/fire", trigger_id=self.trigger["id"])
        self.wait()
        return daemon.start()

    def attempt(self, run, phase, status):
        run.status(phase, "running", agent_version=self.dice.choice(["1.0.0", "1.1.0"]))
        self.wait()
        self.spend(run, phase)
        if status:
            run.status(phase, status)

    def spend(self, run, phase):
        model = self.dice.choice(["large", "small", "small", "home-made", None])
        cost = None if model == "home-made" else self.dice.randint(1, 10**6) / 10**7
        use(run, phase, model, self.dice.randint(1, 9000), cost)

    def succeeds(self, run):
        self.attempt(run, "test", "done")
        run.complete()

    def retries(self, run):
        self.attempt(run, "test", "failed")
        self.succeeds(run)

    def fails(self, run):
        self.attempt(run, "test", "failed")
        run.complete("failed")

    def is_cancelled(self, run):
        self.attempt(run, "test", None)
        self.call("runs/cancel", run_id=run.id)
        run.daemon.receive()

    def is_resumed(self, run):
        self.fails(run)
        tally_runs()
        self.wait()
        run.daemon.poll()
        self.call("runs/resume", run_id=run.id)
        self.succeeds(run.daemon.start())

    def is_lost(self, run):
        run.daemon.heartbeat(run_ids=[])

    def comes_back(self, run):
        self.is_lost(run)
        tally_runs()
        self.succeeds(run)

    def awaits_a_review(self, run):
        run.ask_for_review()
        self.wait()

    def is_reviewed(self, run):
        self.awaits_a_review(run)
        run.event("phase.resumed")
        self.succeeds(run)

    def nests(self, run):
        inner = nest_in(run)
        innermost = nest_in(inner, "innermost")
        for each in (innermost, inner, run):
            self.succeeds(each)
        tally_runs()
        self.spend(innermost, "test")

    def reports_its_whole_late(self, run):
        self.succeeds(run)
        tally_runs()
        self.spend(run, "")

    def work(self):
        fates = [
            *(self.succeeds, self.retries, self.fails, self.is_cancelled, self.is_resumed),
            *(self.is_lost, self.comes_back, self.awaits_a_review, self.is_reviewed, self.nests),
            self.reports_its_whole_late,
        ]
        self.succeeds(self.start(str(self.cast.realm.id), None))
        for fate in self.dice.sample(fates, len(fates)):
            run = self.start(self.dice.choice([*self.daemons]), self.dice.choice(["ship", "sail"]))
            self.attempt(run, "build", "done")
            if self.dice.random() < 0.5:
                tally_runs()
            fate(run)
        enqueue(self.cast.operator)
        self.call("runs/import", format="clearideas", text=case("events/events.jsonl"))


def day_of(run):
    return datetime.fromtimestamp(run["created_at"] / 1000, UTC).date().isoformat()


def roots_seen_by(person, usage, **filters):
    runs = person.api.data("runs/get", limit=200, **filters)["items"]
    for run in runs:
        if run["run_id"] not in usage:
            usage[run["run_id"]] = person.api.data("runs/get_usage", run_id=run["run_id"])
    return [{**run, "usage": usage[run["run_id"]]} for run in runs if not run["parent_run_id"]]


def worked_out(runs):
    outcomes = [OUTCOMES.get(run["state"], "in_progress") for run in runs]
    counts = {name: outcomes.count(name) for name in (*OUTCOMES.values(), "in_progress")}
    decided = counts["completed"] + counts["failed"]
    timed = [run for run in runs if run["started_at"] and run["completed_at"]]
    times = [run["duration_ms"] for run in timed]
    p95 = statistics.quantiles(times, n=20, method="inclusive") if len(times) > 1 else times
    used = [run["usage"]["run"] for run in runs]
    costs = [each["cost_usd"] for each in used]
    return {
        "runs": len(runs),
        **counts,
        "success_rate": counts["completed"] / decided if decided else None,
        "timed": len(timed),
        "median_ms": pytest.approx(statistics.median(times), abs=0.51) if times else None,
        "p95_ms": pytest.approx(p95[-1], abs=0.51) if times else None,
        "queued_ms": sum(run["started_at"] - run["created_at"] for run in timed),
        "waiting_ms": sum(run["completed_at"] - run["started_at"] for run in timed) - sum(times),
        "tokens_in": sum(each["with_nested"]["total_tokens_in"] or 0 for each in used),
        "tokens_out": sum(each["with_nested"]["total_tokens_out"] or 0 for each in used),
        "cost_usd": None if None in costs else pytest.approx(sum(costs), abs=1e-12),
        "known_cost_usd": pytest.approx(sum(each["known_cost_usd"] for each in used), abs=1e-12),
        "unpriced_runs": costs.count(None),
    }


def assert_same(figures, runs):
    expected = worked_out(runs)
    assert {name: figures[name] for name in expected} == expected


def assert_figures(person, usage, **filters):
    runs = roots_seen_by(person, usage, **filters)
    keys = {
        "day": day_of,
        "team": lambda run: run["team_label"],
        "person": lambda run: run["started_by"],
        "trigger": lambda run: run["trigger_name"],
        "realm": lambda run: run["realm_id"],
    }
    for group_by, key_of in keys.items():
        found = person.api.data("insights/get", group_by=group_by, **filters)
        assert_same(found["totals"], runs)
        assert sum(group["runs"] for group in found["groups"]) == len(runs)
        for group in found["groups"]:
            # `runs/get` does not say whether a deleted realm was private.
            if group_by != "realm" or group["key"] not in (None, "private"):
                assert_same(group, [run for run in runs if key_of(run) == group["key"]])

    models = defaultdict(int)
    for share in (share for run in runs for share in run["usage"]["models"]):
        models[share["model"]] += share["tokens_in"]
    groups = person.api.data("insights/get", group_by="model", **filters)["groups"]
    assert {group["key"]: group["tokens_in"] for group in groups if group["key"]} == models
    return runs


@pytest.mark.slow
def test_the_figures_equal_sums_from_the_runs_and_their_usage(cast, settings):
    company, usage = Company(cast, seed=17), {}
    with patch("django.utils.timezone.datetime", SimpleNamespace(now=lambda tz: company.now)):
        company.open()
        company.work()

        everything = assert_figures(cast.admin, usage, **EVER)
        assert len({run["state"] for run in everything}) == 6
        assert 0 < len(assert_figures(cast.member, usage, **EVER)) < len(everything)
        days = sorted({day_of(run) for run in everything})
        assert_figures(cast.admin, usage, since=days[2], until=days[-2])
        assert_figures(cast.admin, usage, realm_id=company.vault, **EVER)

        phases = company.call("insights/get", **EVER)["phases"]
        assert any(each["failed"] for each in phases)
        assert any(each["retried"] for each in phases)
        for each in phases:
            for trouble in ("failed", "retried"):
                asked = {"team": each["team"], f"{trouble}_phase": each["phase"]}
                assert len(roots_seen_by(cast.admin, usage, **asked)) == each[trouble]

        company.call("triggers/delete", trigger_id=company.trigger["id"])
        company.call("teams/delete", name="sail", scope="acme")
        company.call("realms/delete", realm_id=company.vault)
        assert len(assert_figures(cast.admin, usage, **EVER)) == len(everything)
        assert len(assert_figures(cast.member, usage, **EVER)) < len(everything)

        settings.RUN_RETENTION_DAYS = 10
        forget_old_runs()
        assert 0 < len(assert_figures(cast.admin, usage, **EVER)) < len(everything)

        cast.org.runs.all().delete()
        tally_runs()
        assert (Tally.objects.count(), Contribution.objects.count()) == (0, 0)
