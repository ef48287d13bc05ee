"""`cliq price`, a realm's budget, and the cost of a local run."""

import os

from tests.support.engine import team

AGENT = """\
from cliq.sdk import StandardAgent


class Tally(StandardAgent):
    def on_invoke(self, ctx):
        ctx.report_usage({"model": "gpt-4o" if ctx.upstream else "house", "tokens_in": 100_000})
        return "Done"


Tally().start()
"""


def rows(done):
    return [line.split() for line in done.stdout.splitlines()]


def test_an_admin_sets_a_price_and_a_budget(cliq, hub, cast):
    cliq.env["CLIQ_TOKEN"] = cast.admin.token
    cliq.run("price", "set", "llama3*", "--input", "0.000005", "--output", "100")
    assert ["llama3*", "$0.000005", "$100"] in rows(cliq.run("price", "list"))
    assert cliq.json("price", "delete", "llama3*") == {"deleted": True}
    saved = cliq.run("realm", "update", "default", "--monthly-budget", "50")
    assert "$0.00 of $50.00" in saved.stdout
    removed = cliq.json("realm", "update", "default", "--no-monthly-budget")
    assert removed["monthly_budget_usd"] is None


def test_a_local_run_shows_the_costs_that_its_machine_knows(cliq):
    cliq.env |= {"PATH": os.environ["PATH"], "CLIQ_AGENTS_PATH": str(cliq.folder / "agents")}
    manifest = "{name: tally, version: 1.0.0, description: Counts., agent_type: exec, entry: a.py}"
    cliq.write("agents/tally/manifest.yml", manifest)
    cliq.write("agents/tally/a.py", AGENT)
    cliq.write("team.yml", team("name: a, agent: tally", "name: b, agent: tally, depends_on: a"))
    cliq.run("run", ".")

    shown = rows(cliq.run("status"))
    assert ["Cost", "unknown", "(at", "least", "$0.25)"] in shown
    assert [row[-1] for row in shown if row[:1] in (["a"], ["b"])] == ["unknown", "$0.25"]
