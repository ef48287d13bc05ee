from playwright.sync_api import expect

from tests.support.accessibility import assert_usable
from tests.support.formats import FORMAT_EXAMPLES, case


def test_a_folder_and_a_nameless_file_are_registered_from_the_browser(page_of, cast, tmp_path):
    page = page_of(cast.operator)
    page.goto("/orgs/acme/agents/-/install/")

    page.get_by_label("Choose a folder").set_input_files(FORMAT_EXAMPLES / "field-survey")
    expect(page.get_by_text("is a valid CLIO blueprint")).to_be_visible()
    page.get_by_role("button", name="Install").click()

    expect(page.get_by_role("heading", name="field-survey")).to_be_visible()
    grandchild = page.locator(".tree .tree .tree")
    grandchild.get_by_text("Prompt").click()
    expect(grandchild.get_by_text("Give the accepted name")).to_be_visible()
    assert_usable(page)

    (tmp_path / "tea.agent.yaml").write_text(case("target.agent.yaml"))
    page.goto("/orgs/acme/agents/-/register/")
    page.get_by_label("Upload a file").set_input_files(tmp_path / "tea.agent.yaml")
    expect(page.locator("#verdict")).to_contain_text("tea@1.0.0 is a valid Clear Ideas agent")
