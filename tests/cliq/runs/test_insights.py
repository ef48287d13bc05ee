from tests.support.insights import ended


def test_insights_sums_up_and_runs_filters(cliq, cast, daemon):
    assert "No runs from" in cliq.run("insights").stdout
    ended(cast.operator, daemon, run_name="mine")
    ended(cast.admin, daemon, "failed", cost=None)

    shown = " ".join(cliq.run("insights", "--realm", "default").stdout.split())

    assert "@acme/ship 2 50.0%" in shown
    assert "2,200 unknown (at least $0.50)" in shown
    assert "@acme/ship build 1 0 2" in shown
    assert (
        cliq.json("insights", "--by", "person", "--only", "operator")["totals"]["cost_usd"] == 0.5
    )
    mine = cliq.json("runs", "--person", "operator", "--since", "2020-01-01")
    assert [run["run_name"] for run in mine] == ["mine"]
    assert cliq.json("runs", "--until", "2020-01-01") == cliq.json("runs", "--trigger", "no") == []
