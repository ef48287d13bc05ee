"""A result is saved as soon as its phase's processes have ended, and no sooner."""

import json
import sqlite3
from contextlib import closing

from cliq.engine.journal import Journal
from cliq.engine.migrations import migrate
from tests.support.engine import team


def test_the_first_commit_after_an_agents_end_holds_its_result(rig):
    rig.agents.add_python(
        """
        ctx.report_usage({"model": "m", "tokens_in": 7, "cost_usd": 1})
        with open("ended", "w") as file:
            file.write("only as it exits")
            ctx.complete("Done.")
        """
    )
    commits = []

    def watch(statement):
        if statement == "COMMIT" and rig.read("ended"):
            commits.append(rig.statuses["a"])

    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        migrate(db, rig.home)
        db.set_trace_callback(watch)
        rig.journal.close()
        rig.journal = Journal(rig.home / "runs", db)
        rig.play(team("name: a, agent: tally"))
        bodies = db.execute("SELECT body FROM reports WHERE route = 'runs/report_telemetry'")
        at_its_call, at_its_end = (json.loads(body) for [body] in bodies)

    assert commits[0] == "done"
    assert at_its_end["total_tokens_in"] == at_its_call["total_tokens_in"] == 7


def test_a_phase_is_not_done_while_its_agent_may_still_write(rig):
    rig.agents.add_python(
        """
        try:
            ctx.complete("Done.")
        finally:
            time.sleep(0.05)
            open(os.environ["CLIQ_OUTPUT"], "w").write('{"late": true}')
        """
    )
    rig.play(team("name: a, agent: tally"))
    assert rig.output("a") == {"text": "Done.", "data": {"late": True}}
