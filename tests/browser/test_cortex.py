from playwright.sync_api import expect

from tests.support.accessibility import assert_usable
from tests.support.dispatch import FakeDaemon, enqueue, publish


def test_an_operator_finds_an_entity_and_deletes_it(cast, page_of):
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator, run_name="nightly")
    rule = {"id": "tabs", "team": "@acme/ship", "text": "Indent with spaces. " * 12}
    daemon.start().report("cortex/write", entity="coding_standard", data=rule, phase="build")
    cast.operator.api.data("cortex/write", entity="note", data={"text": "x" * 200})
    page = page_of(cast.operator)

    page.goto("/orgs/acme/cortex/")
    expect(page.locator("#entities > li")).to_have_count(2)
    assert_usable(page)
    page.get_by_label("Search entities").fill("INDENT")
    expect(page.locator("#entities > li")).to_have_count(1)
    expect(page.locator("#entities")).to_contain_text("the run nightly in build")
    page.get_by_role("button", name="Delete coding_standard tabs").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No entity matches")).to_be_visible()
