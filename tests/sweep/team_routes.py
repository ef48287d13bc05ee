"""The routes of `catalog.teams`."""

from tests.support.teams import publish, team_text
from tests.sweep.route import api, form, page

TESTED_ELSEWHERE = {"orgs/<slug:org>/teams/-/upload/": "tests/catalog/teams/test_team_pages.py"}
TEAM = {"org_id": "{org}", "name": "chain"}
BUNDLE = {"org_id": "{org}", "files": {"team.yml": "{next}"}}


def things(cast):
    publish(cast.owner, team_text())
    return {"next": team_text(version="2.0.0")}


ROUTES = [
    api("teams/publish", "operator", writes=True, **BUNDLE),
    api("teams/validate", "member", **BUNDLE),
    api("teams/get", "member", org_id="{org}"),
    *(api(f"teams/{verb}", "member", **TEAM) for verb in ("get_by_id", "get_versions", "download")),
    api("teams/get_schema", "member", org_id="{org}"),
    api("teams/diff", "member", **TEAM, from_version="1.0.0", to_version="1.0.0"),
    api("teams/delete_version", "operator", writes=True, **TEAM, version="1.0.0"),
    api("teams/delete", "operator", writes=True, **TEAM),
    page("/v1/orgs/acme/team.schema.json"),
    page("teams/"),
    page("teams/-/publish/", "operator"),
    form("teams/-/publish/", "operator", manifest="{next}"),
    form("teams/-/check/", "operator", writes=False, manifest="{next}"),
    *(page(f"teams/chain/{tab}") for tab in ("", "phases/", "versions/", "files/", "download/")),
    form("teams/chain/remove/", "operator"),
    page("agents/echo/used-by/"),
]
