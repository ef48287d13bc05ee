"""The routes that apply a folder to an org, and export one."""

from tests.support.manifests import manifest
from tests.sweep.route import Route, api

TESTED_ELSEWHERE = {}


def things(cast):
    return {}


ROUTES = [
    Route(
        "/v1/orgs/apply",
        "operator",
        {"org_id": "{org}", "agents": [{"path": "manifest.json", "manifest": manifest("applied")}]},
        writes=True,
    ),
    api(
        "orgs/apply",
        "admin",
        writes=True,
        org_id="{org}",
        org_file="version: 1\nrealms:\n  qa:\n    name: QA",
    ),
    api("orgs/export", "admin", org_id="{org}"),
]
