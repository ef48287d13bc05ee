"""The routes of an org's own prices."""

from tests.sweep.route import api, form, page

TESTED_ELSEWHERE = {}
NEW = {"model": "new", "input_per_mtok": "1", "output_per_mtok": "2"}


def things(cast):
    cast.owner.api.data("prices/set", **NEW | {"model": "house"})
    return {}


ROUTES = [
    api("prices/get", "member", org_id="{org}"),
    api("prices/set", "admin", writes=True, org_id="{org}", **NEW),
    api("prices/delete", "admin", writes=True, org_id="{org}", model="house"),
    page("settings/prices/"),
    form("settings/prices/", "admin", **NEW),
    form("settings/prices/delete/", "admin", model="house"),
]
