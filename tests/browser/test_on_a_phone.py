from django.urls import reverse
from playwright.sync_api import expect

from hub.models import Token
from tests.support.settings import FORGE

LONG = "a_name_that_is_far_too_long_for_the_width_of_a_phone"
PAGES = (
    "agents mcp_library teams runs cortex daemons members invitations org_tokens secrets audit_log"
)
TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll(".scroll:has(table)")]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className)"""


def test_the_main_pages_fit_and_a_double_click_still_shows_the_token(cast, page_of):
    api = cast.admin.api
    api.data("mcp/save", servers={"forge": FORGE})
    api.data("secrets/set", name=LONG.upper(), value="a secret of some length")
    api.data("invitations/create", email=f"{LONG}@example.test", role="member")
    api.data("auth/generate_token", type="service", name=LONG, role="member")
    page = page_of(cast.admin, viewport={"width": 390, "height": 800})
    for name in PAGES.split():
        page.goto(reverse(name, args=["acme"]))
        assert page.evaluate(TOO_WIDE) == [], name

    page.goto(reverse("agent_manifest", args=["acme", "jira"]))
    expect(page.get_by_role("link", name="Manifest")).to_be_in_viewport(ratio=0.99)
    page.goto(reverse("audit_log", args=["acme"]))
    for name in ("Settings", "Audit log"):
        expect(page.get_by_role("link", name=name, exact=True)).to_be_in_viewport(ratio=0.99)

    page.goto(reverse("tokens"))
    page.get_by_label("Name").fill(LONG)
    page.get_by_role("button", name="Create token").evaluate(
        "(button) => { button.click(); setTimeout(() => button.click()); }"
    )
    expect(page.locator("[data-copy]").first).to_be_visible()
    expect(page.get_by_role("cell", name=LONG).first).to_be_visible()
    assert Token.objects.filter(name=LONG, user=cast.admin.user).count() == 1
    assert page.evaluate(TOO_WIDE) == []
