"""Jobs on a Hub's own database: copying a row many times is quicker than going through the API."""

# ruff: noqa: E402  # models can be imported only once Django is set up

import copy
import json
import os
import sys
import uuid
from datetime import timedelta
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "hub.settings"
django.setup()

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from catalog.models import Agent, AgentVersion
from hub.orgs.models import Org
from runs.daemons.models import Daemon
from runs.insights.tallying import tally_batch
from runs.models import Attempt, ModelUsage, Run, Usage
from tools.bench.history import add_history
from tools.bench.samples import TOPICS, manifest

_BATCH = 500


def agents(wanted: str) -> None:
    """Copy the agent `seed` until there are this many."""
    seed = Agent.objects.get(key="seed")
    rows, versions = [], []
    for number in range(Agent.objects.exclude(org=None).count(), int(wanted)):
        name, version_id = f"agent-{number}", uuid.uuid4()
        content = manifest(name, TOPICS[number % len(TOPICS)])
        text = "\n".join([name, content["description"], *content["actions"]]).casefold()
        rows.append(_copy(seed, name=name, key=name, search_text=text, latest_id=version_id))
        about = {
            "description": content["description"],
            "manifest_json": json.dumps(content, separators=(",", ":")),
        }
        versions.append(
            _copy(seed.latest, id=version_id, agent_id=rows[-1].id, search_text=text, **about)
        )
    Agent.objects.bulk_create(rows, _BATCH)
    AgentVersion.objects.bulk_create(versions, _BATCH)


def runs(wanted: str) -> None:
    """Copy the newest run, with its phases, until there are this many."""
    seed = Run.objects.latest("created_at")
    attempts = list(seed.attempts.all())
    for start in range(Run.objects.count(), int(wanted), _BATCH):
        rows = [
            _copy(
                seed,
                name=f"run-{number}",
                state="failed" if number % 10 == 0 else seed.state,
                created_at=seed.created_at - timedelta(minutes=number),
            )
            for number in range(start, min(start + _BATCH, int(wanted)))
        ]
        Run.objects.bulk_create(rows)
        Attempt.objects.bulk_create(
            _copy(a, id=None, run_id=run.id) for run in rows for a in attempts
        )


def daemons(wanted: str) -> None:
    """Copy the daemon `d0` until there are this many."""
    seed = Daemon.objects.get(key="d0")
    names = (f"d{number}" for number in range(Daemon.objects.count(), int(wanted)))
    Daemon.objects.bulk_create((_copy(seed, key=name, name=name) for name in names), _BATCH)


def items(run_id: str, wanted: str) -> None:
    """Copy the one item of a run's map, with its usage, until there are this many."""
    seed = Run.objects.get(parent=uuid.UUID(run_id))
    usage = seed.usage.get()
    share = usage.by_model.get()
    rows = Run.objects.bulk_create(_copy(seed, item_index=at) for at in range(1, int(wanted)))
    used = Usage.objects.bulk_create(_copy(usage, id=None, run_id=run.id) for run in rows)
    ModelUsage.objects.bulk_create(_copy(share, id=None, usage_id=each.id) for each in used)


def history(wanted: str) -> None:
    """Add varied runs until there are this many, and tally them."""
    org = Org.objects.get()
    add_history(org, int(wanted))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
    while tally_batch(org.id, size=2000):
        pass


def check_queries(token: str, team: str) -> None:
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
    with CaptureQueriesContext(connection) as queries:
        client.post("/v1/runs/check", {"team": team}, "application/json")
    print(len(queries))


def _copy(row: Any, **fields: Any) -> Any:
    twin = copy.copy(row)
    for name, value in {"id": uuid.uuid4(), **fields}.items():
        setattr(twin, name, value)
    return twin


_JOBS = (agents, runs, daemons, items, history, check_queries)
_job: Any = {job.__name__: job for job in _JOBS}[sys.argv[1]]
with transaction.atomic():
    _job(*sys.argv[2:])
if connection.vendor == "postgresql" and _job is not check_queries:
    connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have by now
