import json
import re
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.accessibility import assert_usable
from tests.support.manifests import manifest, register, sample
from tools.local_hub import PASSWORD, ROOT

SCRIPT = "<script>alert(1)</script> <img src=x onerror=alert(2)> [go](javascript:alert(3))"


def test_from_the_first_link_to_trying_an_action(local_hub, open_page, tmp_path):
    def cliq(*arguments, stdin=""):
        env = {**local_hub.env, "CLIQ_HOME": str(tmp_path / "home")}
        command = [sys.executable, "-m", "cliq", *arguments]
        subprocess.run(command, env=env, input=stdin, text=True, check=True, cwd=ROOT)

    local_hub.start()
    page = open_page(local_hub.url)
    page.goto(re.search(r"\S+/setup/\S+", local_hub.log)[0])
    for label, text in [("Org", "acme"), ("Username", "root"), ("Email", "root@example.test")]:
        page.get_by_label(label).fill(text)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create and sign in").click()
    expect(page.get_by_text("24 agents")).to_be_visible()

    cliq("login", "--hub", local_hub.url, "--username", "root", "--password-stdin", stdin=PASSWORD)
    cliq("agent", "register", "tests/data/agents/tracker")

    page.keyboard.press("/")
    page.keyboard.type("close_milestone")
    expect(page.get_by_text("1 agent", exact=True)).to_be_visible()
    expect(page).to_have_url(re.compile(r"\?q=close_milestone$"))
    page.get_by_role("link", name="tracker").click()
    page.get_by_role("link", name="Actions").click()

    action = page.locator(".action").first
    action.get_by_role("button", name="Try it").click()
    expect(action).to_contain_text("This phase is valid.")
    action.get_by_label("Example phase").fill("sources:\n  - name: ticket\n")
    action.get_by_role("button", name="Try it").click()
    expect(action).to_contain_text("ref is required.")

    page.get_by_role("link", name="OpenAPI explorer").click()
    page.locator(".opblock-summary-control").first.click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("action: get_ticket")


def test_typing_keeps_the_chosen_filter(page_of, cast):
    page = page_of(cast.member)
    page.goto("/orgs/acme/agents/")

    page.get_by_role("navigation", name="Filters").get_by_role("link", name="llm").click()
    page.get_by_label("Search agents").fill("gemini")

    expect(page.locator(".row-link")).to_have_text(["gemini", "gemini-api"])
    expect(page).to_have_url(re.compile(r"q=gemini&type=llm|type=llm&q=gemini"))


def test_a_manifest_is_checked_as_it_is_typed_or_uploaded(page_of, cast):
    page = page_of(cast.operator)
    page.goto("/orgs/acme/agents/-/register/")

    page.get_by_label("Manifest").fill(json.dumps(manifest(agent_type="lmm"), indent=2))
    expect(page.locator(".problem")).to_contain_text("line 6")
    assert_usable(page)
    saved = json.dumps(manifest(), indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    page.get_by_label("Upload a file").set_input_files(
        {"name": "manifest.json", "mimeType": "application/json", "buffer": saved}
    )
    expect(page.locator("#verdict")).to_contain_text("tally@1.0.0 is a valid exec agent")
    page.get_by_role("button", name="Register").click()

    expect(page.get_by_role("heading", name="tally")).to_be_visible()


def test_markup_in_a_manifest_shows_as_text_everywhere(page_of, cast):
    field = {"name": SCRIPT, "type": "string", "required": True, "description": SCRIPT}
    actions = {SCRIPT: {"direction": "phase", "description": SCRIPT, "phase_fields": [field]}}
    register(cast.operator, manifest(description=SCRIPT, agent_type="connector", actions=actions))
    page = page_of(cast.member)

    for path in ("", "tally/", "tally/actions/", "tally/manifest/", "tally/explorer/"):
        page.goto(f"/orgs/acme/agents/{path}")
        expect(page.locator("#main")).to_contain_text(SCRIPT)
    page.locator(".opblock-summary-control").click()
    page.get_by_role("tab", name="Schema").first.click()
    page.locator("#explorer article").get_by_role("button", name=SCRIPT).first.click()

    expect(page.locator("#explorer article p", has_text=SCRIPT).first).to_be_visible()
    expect(page.locator("main img, main script, main a[href^=javascript]")).to_have_count(0)


def test_the_pages_are_usable_by_everyone(page_of, open_page, live_server, cast):
    register(cast.operator, sample("tracker", version="1.0.0", binaries=["jq"]))
    register(cast.operator, sample("tracker"))
    page = page_of(cast.operator)

    for path in ("", "tracker/", "tracker/actions/", "tracker/versions/", "tracker/manifest/"):
        page.goto(f"/orgs/acme/agents/{path}")
        assert_usable(page)
    page.goto("/orgs/acme/agents/tracker/explorer/")
    page.locator(".opblock-summary-control").first.click()
    expect(page.get_by_role("button", name="Execute")).to_be_visible()
    assert_usable(page)
    page = open_page(live_server.url)
    for path in ("/accounts/login/", "/no/such/page/"):
        page.goto(path)
        assert_usable(page)


def test_revoking_a_token_asks_first(page_of, cast):
    page = page_of(cast.member)
    page.goto("/accounts/tokens/")
    page.get_by_label("Name").fill("laptop")
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_text("It will not be shown again")).to_be_visible()
    assert_usable(page)

    page.get_by_role("row", name="laptop").get_by_role("button", name="Revoke").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()

    expect(page.get_by_text("No tokens yet")).to_be_visible()
