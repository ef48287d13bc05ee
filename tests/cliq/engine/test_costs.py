"""Each call is priced as the agent reports it, and the journal keeps the sums."""

import sqlite3
from contextlib import closing
from decimal import Decimal

from cliq.engine.migrations import migrate
from tests.support.engine import team


def test_each_call_is_priced_and_a_retry_and_a_nested_team_count_once(rig):
    rig.agents.add_python(
        """
        for _ in range(2):  # together, they would reach the price of a long prompt
            ctx.report_usage({"model": "claude-sonnet-4-5", "tokens_in": 150_000})
        ctx.report_usage({"model": "house", "tokens_in": 1, "cost_usd": 0.1})
        if ctx.attempt == 1 and not ctx.upstream:
            raise RuntimeError("Once more.")
        """
    )
    inner = team("name: c, agent: tally", name="inner")
    nest = "name: b, type: team, team: '@acme/inner', depends_on: a"
    rig.play(team("name: a, agent: tally, retries: 1, retry_delay: 0", nest), inner)
    used = rig.journal.usage(rig.run.record.id)
    assert {phase: each.cost_usd for phase, each in used.items()} == {"a": 2, "b": 1}
    first = rig.reports("runs/report_telemetry")[0]["models"]
    assert [Decimal(share["known_cost_usd"]) for share in first] == [Decimal("0.45")]


def test_a_journal_from_before_costs_gains_their_table(tmp_path):
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, tmp_path)
        db.executescript("DROP TABLE usage; DROP TABLE accounts; PRAGMA user_version = 2")
        migrate(db, tmp_path)
        assert db.execute("SELECT * FROM usage").fetchall() == []
