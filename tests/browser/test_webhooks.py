from playwright.sync_api import expect

from hub.webhooks.networks import allowed_networks
from tests.support.accessibility import assert_usable
from tests.support.receiver import Receiver


def test_an_admin_adds_a_webhook_and_watches_a_delivery(cast, page_of, settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = allowed_networks("127.0.0.1/32")
    page = page_of(cast.admin)
    with Receiver() as receiver:
        receiver.replies = [503]
        page.goto("/orgs/acme/settings/webhooks/")
        page.get_by_label("Name").fill("<b>Pager</b>")
        page.get_by_label("URL").fill(receiver.url)
        page.get_by_role("button", name="Add webhook").click()
        secret = page.get_by_text("whsec_").inner_text()
        page.get_by_role("link", name="Continue").click()
        expect(page.get_by_role("heading", name="<b>Pager</b>")).to_be_visible()

        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("Attempt 1: HTTP 503")).to_be_visible()
        page.get_by_role("link", name="webhook.test").click()
        page.get_by_role("button", name="Redeliver").click()
        expect(page.get_by_text("Attempt 1: HTTP 200")).to_be_visible()
        assert_usable(page)

    assert receiver.received[1].verified(secret)["type"] == "webhook.test"
