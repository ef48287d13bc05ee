"""A company's past runs, written straight into the tables. A few teams and people have most."""

import random
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Model
from django.utils import timezone

from hub.common.bulk import insert_rows
from hub.orgs.models import Org
from runs.models import Attempt, ModelUsage, Run, Usage
from tools.bench.samples import HISTORY_DAYS

_TEAMS = [f"@acme/team-{number}" for number in range(20)]
_PEOPLE = [f"person-{number}" for number in range(40)]
_CODERS = [("claude-code", "claude-sonnet-4-5"), ("codex", "gpt-5"), ("gemini", "gemini-2.5-pro")]
_BATCH = 5000

Rows = Iterator[tuple[type[Model], dict[str, Any]]]


@transaction.atomic
def add_history(org: Org, wanted: int) -> None:
    realms, now = list(org.realms.order_by("slug").values_list("id", flat=True)), timezone.now()
    for start in range(org.runs.count(), wanted, _BATCH):
        dice, tables = random.Random(start), defaultdict(list)
        for number in range(start, min(start + _BATCH, wanted)):
            created = now - timedelta(days=dice.uniform(0, HISTORY_DAYS))
            if created.weekday() > 4 and dice.random() < 0.7:
                created = min(created + timedelta(days=dice.randint(2, 5)), now)
            where = {"org": org.id, "realm": _skewed(dice, realms)}
            for model, row in _run(dice, number + 1, created, where):
                tables[model].append(row)
        for model, rows in tables.items():
            _insert(model, rows)


def _run(dice: random.Random, number: int, created: datetime, where: dict[str, Any]) -> Rows:
    """It has three phases, of which one calls a model."""
    run_id, team = uuid.uuid4(), _skewed(dice, _TEAMS)
    place = _TEAMS.index(team)
    coder, model = _CODERS[place % len(_CODERS)]
    [state] = dice.choices(["completed", "failed", "cancelled"], [90, 5 + place, 2])
    at = started = created + timedelta(seconds=dice.expovariate(1 / 8))
    for sequence, (phase, agent) in enumerate([("fetch", "git"), ("fix", coder), ("test", "exec")]):
        took = timedelta(seconds=dice.lognormvariate(3 + place % 3, 1))
        yield Attempt, {
            "run": run_id, "phase": phase, "sequence": sequence, "agent": agent,
            "agent_version": f"1.{created.month}.0",
            "number": 2 if dice.random() < 0.02 else 1,
            "status": "failed" if state == "failed" and phase == "test" else "done",
            "started_at": at,
            "completed_at": (at := at + took),
        }  # fmt: skip
    waited = timedelta(minutes=dice.expovariate(1 / 20) if place % 5 == 1 else 0)
    yield Run, {
        "id": run_id, "name": f"run-{number}", "state": state, "team_label": team, **where,
        "started_by": _skewed(dice, _PEOPLE),
        "trigger_name": "nightly" if place % 2 and dice.random() < 0.5 else "",
        "created_at": created, "started_at": started, "completed_at": at + waited,
        "idle_before": waited,
    }  # fmt: skip
    read, written = int(dice.lognormvariate(10, 1)), int(dice.lognormvariate(8, 1))
    cost = {"known_cost_usd": Decimal(3 * read + 15 * written) / 10**6, "is_priced": True}
    totals = {"total_tokens_in": read, "total_tokens_out": written, **cost}
    yield Usage, {"id": number, "run": run_id, "phase": "fix", "attempt": 1, **totals}
    share = {"tokens_in": read, "tokens_out": written, **cost}
    yield ModelUsage, {"usage": number, "model": model, **share}


def _skewed(dice: random.Random, choices: list[Any]) -> Any:
    return dice.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]


def _insert(model: type[Model], rows: list[dict[str, Any]]) -> None:
    """Any other column gets its default."""
    fields = {field.name: field for field in model._meta.concrete_fields}
    given, database = list(rows[0]), connections[DEFAULT_DB_ALIAS]
    defaults = {name: fields[name].get_default() for name in fields.keys() - {*given, "id"}}
    values = (
        [fields[name].get_db_prep_save(row[name], database) for name in given] for row in rows
    )
    insert_rows(model, given, values, **defaults)
