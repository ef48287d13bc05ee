"""The routes of `catalog.agents`."""

import json

from tests.support.manifests import manifest, register, sample
from tests.sweep.route import api, form, page

TESTED_ELSEWHERE = {}


def things(cast):
    register(cast.owner, sample("tracker"))
    return {"manifest": json.dumps(manifest())}


ROUTES = [
    api("agents/register", "operator", writes=True, org_id="{org}", manifest="{manifest}"),
    api("agents/validate", "member", org_id="{org}", manifest="{manifest}"),
    api("agents/get", "member", org_id="{org}"),
    api("agents/get_details", "member", org_id="{org}", name="tracker"),
    api("agents/deregister", "operator", writes=True, org_id="{org}", name="tracker"),
    api(
        "agents/diff",
        "member",
        org_id="{org}",
        name="tracker",
        from_version="2.1.0",
        to_version="2.1.0",
    ),
    page("/v1/orgs/acme/agents/tracker/openapi.json"),
    api("orgs/acme/agents/tracker/actions/close_milestone", "member", milestone="Spring"),
    page("agents/"),
    page("agents/-/register/", "operator"),
    form("agents/-/register/", "operator", manifest="{manifest}"),
    form("agents/-/check/", "operator", writes=False, manifest="{manifest}"),
    *(page(f"agents/tracker/{tab}") for tab in ("", "actions/", "explorer/", "versions/")),
    page("agents/tracker/manifest/"),
    form("agents/tracker/actions/try/", "member", writes=False, action="search", phase="a: b"),
    page("agents/tracker/remove/", "operator"),
    form("agents/tracker/remove/", "operator"),
]
