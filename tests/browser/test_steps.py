from playwright.sync_api import expect

from tests.runs.test_steps import change
from tests.support.accessibility import assert_usable
from tests.support.dispatch import FakeDaemon, enqueue, publish


def test_steps_come_in_live_and_an_open_transcript_stays_open(cast, page_of):
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator)
    run = daemon.start()
    run.status("build", "running")
    change(run, "main", kind="session")
    change(run, "analyst", parent="main", kind="session")
    run.log("[info] Reading the table.\n", phase="build", step="analyst")
    page = page_of(cast.member)
    page.goto(f"/orgs/acme/runs/{run.id}/")
    page.get_by_text("Transcript").click()

    run.log("[info] It has 12 rows.\n", phase="build", step="analyst")
    used = {"model": "m", "tokens_in": 1200, "tokens_out": 80, "known_cost_usd": "0.02"}
    change(run, "analyst", "done", usage=[{**used, "is_priced": True}])
    change(run, "approval", "waiting", parent="main")

    expect(page.locator("#phases").get_by_text("It has 12 rows.")).to_be_visible()
    expect(page.locator("#phases li li li")).to_contain_text(["$0.02", "waiting"])
    assert_usable(page)
