"""The Insights tab, its CSV, an agent's figures, and the way from them to the runs."""

import csv
import html
import io
import re

import pytest
from django.utils import timezone

from cliq.core.insights import Grouping
from runs.insights import queries, tallying
from tests.runs.test_mcp_server import call
from tests.support.dispatch import FakeDaemon
from tests.support.insights import ended
from tests.support.run_pages import start_on_machine, words
from tests.support.triggers import schedule

TAB = "/orgs/acme/insights/"


def test_the_tab_shows_the_figures_and_leads_to_the_runs_of_a_failing_phase(cast, daemon):
    assert "No runs on these days" in words(cast.member.browser.get(TAB))
    ended(cast.operator, daemon, run_name="went-well")
    ended(cast.admin, daemon, "failed", cost=None, run_name="went-badly")

    page = cast.member.browser.get(TAB)
    assert "Success rate 50.0% 1 failed" in words(page)
    assert "Cost ≥ $0.50 unknown for 1 run" in words(page)
    assert page.text.count('role="img"') == 4
    assert "style=" not in page.text

    to_runs = html.unescape(re.search(r'href="([^"]*failed_phase[^"]*)"', page.text)[1])
    listed = words(cast.member.browser.get(to_runs))
    assert ("went-badly" in listed, "went-well" in listed) == (True, False)

    for by in Grouping:
        table = cast.member.browser.get(TAB, {"by": by}).text.partition("<tbody>")[2]
        for address in re.findall(r'href="([^"]*)"', table.partition("</tbody>")[0]):
            assert re.search(
                "Success rate|went-", cast.member.browser.get(html.unescape(address)).text
            )
    assert call(cast.member, "get_insights")["groups"][0]["known_cost_usd"] == 0.5


def test_in_the_csv_names_stay_text_and_an_unknown_cost_is_empty(cast, daemon):
    ended(cast.operator, daemon, cost=None)

    reply = cast.member.browser.get(f"{TAB}csv/?by=model")

    [row] = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
    assert (row["model"], row["tokens_in"], row["cost_usd"]) == ("'=home-made", "1000", "")
    assert "acme-by-model" in reply["Content-Disposition"]


def test_a_bad_release_stands_out_on_its_agents_page(cast, daemon):
    for version, statuses in {"1.9.0": ["done"] * 5, "1.10.0": ["failed", "done"] * 3}.items():
        phases = [
            {"phase": f"p{at}", "status": status, "agent": "Echo", "agent_version": version}
            for at, status in enumerate(statuses)
        ]
        start_on_machine(daemon).report("runs/update_status", phases=phases)

    page = cast.member.browser.get("/orgs/acme/agents/echo/versions/")
    figures = cast.member.browser.get(re.search(r'hx-get="([^"]*insights[^"]*)"', page.text)[1])

    assert re.search("1.10.0 fails more than 1.9.0 1 6 50.0% .* 1.9.0 1 5 100%", words(figures))
    [agent] = cast.member.api.data("insights/get", group_by="agent")["groups"]
    assert (agent["key"], agent["runs"], agent["completed"], agent["failed"]) == ("echo", 2, 8, 3)


def test_runs_are_filtered_by_date_person_and_trigger(cast, daemon):
    ended(cast.operator, daemon, run_name="by-hand")
    trigger = schedule(cast.admin, run_name="by-clock")
    cast.admin.api.data("triggers/fire", trigger_id=trigger["id"])
    assert cast.member.api.data("runs/get", trigger_id=trigger["id"])["total"] == 1
    cast.admin.api.data("triggers/delete", trigger_id=trigger["id"])
    cast.org.runs.filter(name="by-hand").update(created_at="2026-03-01T23:59:59.999Z")

    for filters, names in [
        ({"person": "operator"}, ["by-hand"]),
        ({"trigger": "hourly"}, ["by-clock"]),
        ({"since": "2026-03-01", "until": "2026-03-01"}, ["by-hand"]),
        ({"since": "2026-03-02", "until": "9999-12-31"}, ["by-clock"]),
        ({"until": "2026-02-28"}, []),
    ]:
        found = cast.member.api.data("runs/get", **filters)["items"]
        assert [run["run_name"] for run in found] == names
        page = cast.member.browser.get("/orgs/acme/runs/", filters)
        assert re.findall(r"by-(?:hand|clock)", words(page)) == names


@pytest.mark.parametrize(
    ("asked", "field"),
    [
        ({"since": "yesterday"}, "since"),
        ({"since": "2026-02-02", "until": "2026-02-01"}, "until"),
        ({"group_by": "colour"}, "group_by"),
        ({"group_by": "day", "key": "x"}, "key"),
    ],
)
def test_a_bad_filter_is_named(cast, asked, field):
    [problem] = cast.member.api.error("insights/get", 422, **asked)["details"]["problems"]
    assert problem["path"] == field
    query = {name.removeprefix("group_"): value for name, value in asked.items()}
    assert "cannot be used" in cast.member.browser.get(f"{TAB}csv/", query, follow=True).text


def test_any_dates_can_be_shown_with_as_many_queries_for_more_runs(cast, daemon, same_queries):
    ended(cast.operator, daemon)
    ever = {"since": "0001-01-01", "until": "9999-12-31", "by": "person"}

    same_queries(lambda: cast.member.browser.get(TAB, ever), lambda: ended(cast.admin, daemon))

    assert cast.member.api.data("insights/get", until="0001-01-02")["since"] == "0001-01-01"
    assert cast.member.api.data("insights/get")["until"] == str(timezone.now().date())


def test_while_behind_it_says_so_and_a_deleted_private_realm_stays_hidden(cast, monkeypatch):
    made = cast.admin.api.data("realms/create", slug="vault", name="Vault", is_private=True)
    vault = cast.org.realms.get(id=made["realm"]["id"])
    start_on_machine(FakeDaemon(cast.admin, vault)).complete()
    assert cast.admin.api.data("insights/get")["totals"]["runs"] == 1
    cast.admin.api.data("realms/delete", realm_id=vault.id)

    with monkeypatch.context() as patch:
        patch.setattr(tallying, "tally_batch", lambda org_id: True)
        patch.setattr(queries, "_PATIENCE_SECONDS", 0)
        behind = cast.member.api.data("insights/get")
        assert (behind["is_complete"], behind["totals"]["runs"]) == (False, 0)
        assert "still counting" in cast.admin.browser.get(TAB).text

    [group] = cast.admin.api.data("insights/get", group_by="realm")["groups"]
    assert (group["label"], group["runs"]) == ("Deleted private realms", 1)


def test_an_agent_is_found_in_any_case_and_no_name_is_too_long_to_count(cast, daemon):
    longest = "İ" * 255  # twice as long in lower case
    phases = [{"phase": name[0], "status": "done", "agent": name} for name in ("Echo", longest)]
    start_on_machine(daemon).report("runs/update_status", phases=phases)

    every = cast.member.api.data("insights/get", group_by="agent")["groups"]

    assert [len(each["key"]) for each in every] == [4, 255]
    assert cast.member.api.data("insights/get", group_by="agent", key="Echo")["totals"]["runs"] == 1
