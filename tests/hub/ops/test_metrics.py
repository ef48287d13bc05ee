from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from hub.webhooks.actions import announce
from hub.webhooks.models import EventType
from runs.history.models import Run
from tests.support.deployments import samples
from tests.support.dispatch import FakeDaemon, enqueue, publish

COUNT = "hub_request_duration_seconds_count"


@pytest.fixture
def scrape(settings, db):
    settings.METRICS_TOKEN = "s3cret"
    first, *rest = settings.MIDDLEWARE
    settings.MIDDLEWARE = [first, "hub.ops.metrics.MetricsMiddleware", *rest]
    prometheus = Client(headers={"Authorization": "Bearer s3cret", "Host": "10.0.0.7:8000"})
    return lambda: samples(prometheus.get("/metrics").text)


def test_there_are_no_metrics_until_a_token_is_set(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer s3cre", "Basic s3cret", "Bearer é"])
def test_only_the_token_opens_them(scrape, client, header):
    assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_requests_are_counted_by_pattern_and_status(scrape, cast):
    before = scrape()
    for path in ("/orgs/acme/agents/", "/orgs/globex/agents/", "/orgs/none/agents/", "/a", "/b"):
        cast.member.browser.get(path)

    added = {key: n - before.get(key, 0) for key, n in scrape().items() if key[0] == COUNT}

    assert {key[1:]: number for key, number in added.items() if number} == {
        ("/orgs/<slug:org>/agents/", "200"): 1,
        ("/orgs/<slug:org>/agents/", "404"): 2,
        ("other", "404"): 2,
    }


def test_the_database_gives_runs_daemons_and_deliveries(scrape, cast):
    assert scrape()[("hub_oldest_queued_run_age_seconds",)] == 0
    publish(cast.owner)
    gone = FakeDaemon(cast.owner, cast.realm)
    gone.api.data("daemons/deregister", daemon_id=gone.id)
    daemon = FakeDaemon(cast.owner, cast.realm)
    enqueue(cast.owner)
    daemon.start()
    old, _ = enqueue(cast.owner), enqueue(cast.owner)
    Run.objects.filter(id=old).update(created_at=timezone.now() - timedelta(hours=1))
    cast.admin.api.data("webhooks/create", name="Pager", url="https://pager.example.test/")
    announce(cast.org, EventType.RUN_FINISHED, {})

    found = {key: number for key, number in scrape().items() if "request" not in key[0]}

    assert found == {
        ("hub_runs_unfinished", "queued"): 2,
        ("hub_runs_unfinished", "running"): 1,
        ("hub_runs_unfinished", "awaiting_input"): 0,
        ("hub_oldest_queued_run_age_seconds",): pytest.approx(3600, abs=300),
        ("hub_daemons", "online"): 1,
        ("hub_daemons", "offline"): 1,
        ("hub_webhook_deliveries_due",): 1,
        ("hub_database_up",): 1,
    }


def test_requests_are_still_given_while_the_database_is_down(scrape):
    def down(*query):
        raise OperationalError("down")

    with connection.execute_wrapper(down):
        Client().get("/v1/health")
        found = scrape()

    assert found[("hub_database_up",)] == 0
    assert found[(COUNT, "/v1/health", "503")] >= 1
