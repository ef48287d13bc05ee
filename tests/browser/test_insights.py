from playwright.sync_api import expect

from tests.support.accessibility import assert_usable
from tests.support.dispatch import FakeDaemon, publish
from tests.support.insights import ended


def test_a_failing_phase_leads_to_its_runs_which_can_be_narrowed_further(cast, page_of):
    publish(cast.operator)
    daemon, page = FakeDaemon(cast.admin, cast.realm), page_of(cast.member)
    ended(cast.operator, daemon, run_name="fine")
    ended(cast.operator, daemon, "failed", run_name="broken")
    ended(cast.admin, daemon, "failed", run_name="also-broken")

    page.goto("/orgs/acme/insights/")
    expect(page.locator(".chart svg")).to_have_count(4)
    assert_usable(page)
    page.locator("#phases").get_by_role("link", name="2 runs").click()
    expect(page.locator("#results .row-link")).to_have_text(["also-broken", "broken"])
    page.get_by_label("Person").select_option("operator")
    expect(page.locator("#results .row-link")).to_have_text(["broken"])

    page.goto("/orgs/acme/agents/echo/")
    expect(page.locator("#figures")).to_contain_text("33.3%")
