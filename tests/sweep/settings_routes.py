"""The routes of `catalog.settings`."""

from tests.sweep.route import api, form, page

TESTED_ELSEWHERE = {}


def things(cast):
    cast.owner.api.data("agents/enable_mcp_preset", name="codex", server="playwright")
    cast.owner.api.data("agents/update_settings", name="jira", settings=TOKEN)
    return {"secret": cast.owner.api.data("secrets/get")["items"][0]["id"]}


TOKEN = {"values": {"api_token": "a secret"}}
JIRA = {"org_id": "{org}", "name": "jira"}
CODEX = {"org_id": "{org}", "name": "codex", "writes": True}
WIKI = "https://wiki.example.test/mcp"

ROUTES = [
    api("agents/get_settings", "member", **JIRA),
    api("agents/update_settings", "admin", writes=True, **JIRA, settings=TOKEN),
    api(
        "agents/update_settings",
        "operator",
        writes=True,
        **JIRA,
        realm_id="{realm}",
        settings=TOKEN,
    ),
    api("agents/enable_mcp_preset", "admin", **CODEX, realm_id="{realm}", server="github"),
    api("agents/add_mcp_servers", "admin", **CODEX, servers={"wiki": {"url": WIKI}}),
    api("agents/disable_mcp_server", "admin", **CODEX, server="playwright"),
    api("secrets/get", "admin", org_id="{org}"),
    api("secrets/delete", "admin", writes=True, org_id="{org}", secret_id="{secret}"),
    page("agents/jira/settings/"),
    form("agents/jira/settings/", "admin", **{"value:email": "bot@example.test"}),
    form("agents/jira/settings/?realm=default", "operator", **{"value:email": "bot@example.test"}),
    page("agents/codex/mcp/"),
    form("agents/codex/mcp/change/", "admin", enable="github"),
    form("agents/codex/mcp/add/", "admin", name="wiki", connection=WIKI),
    page("settings/secrets/", "admin"),
    form("settings/secrets/{secret}/delete/", "admin"),
]
