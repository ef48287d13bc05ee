from playwright.sync_api import expect

from tests.support.accessibility import assert_usable


def test_an_owner_administers_an_org_to_its_end(cast, page_of):
    page = page_of(cast.owner)

    def open_section(name):
        link = page.get_by_label("Org settings").get_by_role("link", name=name)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")

    page.goto("/orgs/acme/settings/")
    open_section("Members")
    page.get_by_label("Search members").fill("member@")
    expect(page.get_by_text("1 member", exact=True)).to_be_visible()
    page.get_by_label("Role of member", exact=True).select_option("operator")
    page.get_by_role("button", name="Save the role of member").click()
    expect(page.get_by_text("member now has the operator role.")).to_be_visible()
    assert_usable(page)

    open_section("Realms")
    page.get_by_role("link", name="Edit default").click()
    page.get_by_label("Restrict this realm").check()
    page.get_by_label("member (operator)").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Open to admins, owners and member")).to_be_visible()

    open_section("Tokens")
    page.get_by_label("Shared realm token").get_by_label("Name").fill("fleet")
    page.get_by_role("button", name="Create realm token").click()
    expect(page.get_by_text("CLIQ_DAEMON_TOKEN=cliq_dt_")).to_be_visible()

    open_section("Audit log")
    page.get_by_label("Action").select_option("realm")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".rows > li")).to_contain_text(["owner changed the realm default"])

    open_section("General")
    page.get_by_role("link", name="Delete").click()
    page.get_by_label("Type the org's slug").fill("acme")
    page.get_by_role("button", name="Delete the org").click()
    expect(page.get_by_role("heading", name="You are not in an org")).to_be_visible()
