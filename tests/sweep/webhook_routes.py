"""The routes of webhooks."""

from tests.sweep.route import api, form, page

TESTED_ELSEWHERE = {}
NEW = {"name": "Pager", "url": "http://localhost/hook", "events": ["run.finished"]}


def things(cast):
    webhook = cast.owner.api.data("webhooks/create", **NEW)["webhook"]["id"]
    delivery = cast.owner.api.data("webhooks/test", webhook_id=webhook)["id"]
    return {"webhook": webhook, "delivery": delivery}


ROUTES = [
    api("webhooks/create", "admin", writes=True, org_id="{org}", **NEW),
    api("webhooks/get", "admin", org_id="{org}"),
    api("webhooks/update", "admin", writes=True, webhook_id="{webhook}", is_enabled=False),
    api("webhooks/delete", "admin", writes=True, webhook_id="{webhook}"),
    api("webhooks/replace_secret", "admin", writes=True, webhook_id="{webhook}"),
    api("webhooks/test", "admin", writes=True, webhook_id="{webhook}"),
    api("webhooks/get_deliveries", "admin", webhook_id="{webhook}"),
    api("webhooks/redeliver", "admin", writes=True, delivery_id="{delivery}"),
    page("settings/webhooks/", "admin"),
    form("settings/webhooks/", "admin", **NEW),
    page("settings/webhooks/{webhook}/", "admin"),
    form("settings/webhooks/{webhook}/edit/", "admin", **NEW),
    form("settings/webhooks/{webhook}/delete/", "admin"),
    form("settings/webhooks/{webhook}/secret/", "admin"),
    form("settings/webhooks/{webhook}/test/", "admin"),
    page("settings/webhooks/deliveries/{delivery}/", "admin"),
    form("settings/webhooks/deliveries/{delivery}/redeliver/", "admin"),
]
