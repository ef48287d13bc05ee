"""Comparing what the Hub holds with what the works sent, and with what their agents noted."""

from collections import Counter
from typing import Any

from tools.faults.diary import STAGES
from tools.faults.witness import COST_USD, TOKENS
from tools.faults.works import Works

_MINUTE_MS = 60_000


def compare(works: Works) -> None:
    tally = works.site.tally
    runs = [run for run in works.owner.paginate("runs/get") if not run["parent_run_id"]]
    endings = [(run["state"], run["error"] or "") for run in runs]
    tally.expect_same("endings of triggered runs", endings, [("completed", "")] * len(runs))
    works.diary.judge(tally)
    _compare_triggers(works, runs)
    _compare_steps(works, runs)
    _compare_costs(works, runs)
    _compare_tests(works)


def _mark(run: dict[str, Any]) -> str:
    return str(run["inputs"].get("mark", run["run_id"]))


def _compare_triggers(works: Works, runs: list[dict[str, Any]]) -> None:
    tally = works.site.tally
    hooked = [(_mark(run), run["run_id"]) for run in runs if run["trigger_name"] == "hook"]
    tally.expect_same("runs of the webhook", hooked, list(works.deliveries.items()))
    for schedule in works.schedules:
        firings = list(works.owner.paginate("triggers/get_firings", id=schedule["id"]))
        own = [run["run_id"] for run in runs if run["trigger_id"] == schedule["id"]]
        tally.expect_same("runs of schedules", own, [firing["run_id"] for firing in firings])
        # Each firing makes the next whole minute due, so an outage's times are fired as one.
        due = [(firing["created_at"] // _MINUTE_MS + 1) * _MINUTE_MS for firing in firings[1:]]
        times = [firing["scheduled_for"] for firing in firings]
        tally.expect_same("times of schedules", times, [schedule["next_run_at"], *due])


def _compare_steps(works: Works, runs: list[dict[str, Any]]) -> None:
    tally = works.site.tally
    steps = [(mark, step) for mark in works.deliveries for step in STAGES]
    steps += [(run["run_id"], "first") for run in runs if run["trigger_name"] != "hook"]
    ended = {(words[1], words[2]) for words in works.diary.lines() if words[0] == "ended"}
    tally.expect_same("phases that reached their end", list(ended), steps)

    def stored(entity: str) -> list[dict[str, Any]]:
        return [
            e["data"] for e in works.owner.paginate("cortex/query", selector={"entity": entity})
        ]

    written = [(data["mark"], data["step"]) for data in stored("step")]
    tally.expect_same("agents' Cortex writes", written, steps)
    tally.expect_same("people's Cortex writes", [data["n"] for data in stored("note")], works.notes)


def _compare_costs(works: Works, runs: list[dict[str, Any]]) -> None:
    """A call counts if the daemon confirmed it, and may count if the kill came before that."""
    tally, least, most = works.site.tally, works.diary.count("paid"), works.diary.count("paying")
    cost = tokens = 0
    for run in runs:
        usage, mark = works.owner.data("runs/get_usage", run_id=run["run_id"]), _mark(run)
        calls = usage["run"]["with_nested"]["total_tokens_in"] / TOKENS
        if not least[mark] <= calls <= most[mark]:
            tally.fault(f"{mark} is charged for {calls} calls, and made {least[mark]}")
        tally.expect("a run's cost", usage["cost_usd"], calls * COST_USD)
        cost, tokens = cost + usage["cost_usd"], tokens + calls * TOKENS
    tally.count("checked: model calls", least.total())
    [realm] = works.owner.paginate("realms/get")
    tally.expect("the month's spend", realm["spent_this_month_usd"], cost)
    sums = {"runs": len(runs), "completed": len(runs), "cost_usd": cost, "tokens_in": tokens}
    for grouping in ("day", "team", "trigger", "model"):
        groups = works.owner.data("insights/get", group_by=grouping)["groups"]
        found = {name: sum(group[name] for group in groups) for name in sums}
        tally.expect(f"Insights by {grouping}", found, sums)


def _compare_tests(works: Works) -> None:
    """Each passed test has the proof of an execution of its own. One may fail, but must end."""
    tally = works.site.tally
    proofs = Counter(test["message"] for test in works.tests if test["state"] == "passed")
    tally.expect("tests that passed without being made", proofs - works.diary.count("tested"), {})
    tally.count("checked: connection tests that passed", proofs.total())
    for test in works.tests:
        if test["state"] == "pending":
            tally.fault("a connection test never ended")
        elif test["state"] == "failed":
            tally.count(f"connection tests that failed: {test['message']}")
