"""No literal of a custom MCP server reaches anyone but an admin, by any route or page."""

import json
import re
from html import unescape

from catalog.settings.models import SettingValue
from hub.encryption.cipher import encrypt
from tests.support.dispatch import FakeDaemon, enqueue, inventory, publish
from tests.support.manifests import manifest, register
from tests.support.settings import with_mcp
from tests.sweep.test_every_route import ROUTES

# As the first release stored them: with nothing moved out.
SERVERS = {
    "remote": {
        "url": "https://canary:canary@remote.example.test/canary?site=canary#canary",
        "headers": {"X-Auth": "canary", "Cookie": "a=canary", "Site": "canary"},
    },
    "local": {
        "command": "npx",
        "args": ["canary", '{"token": "canary"}'],
        "env": {"DB_PASS": "canary", "SQL": "Server=db;Password=canary", "SITE": "canary"},
    },
    "line": {"command": "run --site canary"},
}
ECHO = "echo {{settings.agents.tally.mcp.servers}}"
TEAM = {
    "name": "ship",
    "version": "1.0.0",
    "phases": [{"name": "a", "agent": "exec", "commands": [{"run": ECHO}]}],
}
PAGES = re.compile(r"/orgs/acme/(?:agents/(?:tally|plain)/|mcp/|daemons/|runs/|teams/.*ship|$)")


def plant(cast):
    register(cast.admin, manifest(**with_mcp()))
    register(cast.admin, manifest("plain"))
    for agent, realm in (("tally", None), ("tally", cast.realm), ("plain", None)):
        text = encrypt(json.dumps(SERVERS))
        place = {"org": cast.org, "agent": agent, "realm": realm, "is_secret": False}
        SettingValue.objects.create(**place, key="mcp.servers", ciphertext=text)
    more = {"extra": {"url": "${SITE:-https://extra.example.test/canary}"}}
    cast.admin.api.data("agents/add_mcp_servers", name="tally", servers=more)
    saved = {"saved": SERVERS["remote"], "saved-too": SERVERS["local"]}
    cast.admin.api.data("mcp/save", servers=saved)
    cast.admin.api.data("agents/enable_mcp_preset", name="tally", server="saved")
    own = {"agents.tally.mcp.servers": json.dumps(SERVERS)}
    held = inventory("tally", "exec", settings=own)
    daemon = FakeDaemon(cast.owner, cast.realm, inventory=held)
    publish(cast.operator, json.dumps(TEAM))
    return daemon


def replies(person, cast):
    """To each route that only reads, asked about the agents that have the servers."""
    routes = {
        route.path.removeprefix("/v1/")
        for _, route in ROUTES
        if route.path.startswith("/v1/") and route.body is not None and not route.writes
        if "{" not in route.path
    }
    about = {"org_id": str(cast.org.id), "team": "ship", "format": "claude"}
    for route in sorted(routes):
        for more in ({}, {"name": "tally", "realm_id": str(cast.realm.id)}):
            yield route, person.api.client.post(f"/v1/{route}", about | more, "application/json")


def pages(person):
    """All that links lead to, among those that have to do with the servers."""
    waiting, seen = ["/orgs/acme/", "/orgs/acme/mcp/", "/orgs/acme/daemons/"], set()
    waiting += [f"/orgs/acme/agents/{name}/settings/?realm=default" for name in ("tally", "plain")]
    while waiting:
        if (path := waiting.pop()) not in seen and PAGES.match(path):
            seen.add(path)
            yield path, (page := person.browser.get(path, follow=True))
            links = re.findall(r'(?:href|hx-get)="(/[^"?#]*)', page.getvalue().decode("latin-1"))
            waiting += map(unescape, links)


def test_the_page_that_follows_a_clear_masks_servers_too(cast):
    register(
        cast.admin,
        manifest(settings={"required": [], "optional": [{"key": "region"}, {"key": "zone"}]}),
    )
    place = {"org": cast.org, "agent": "tally", "realm": cast.realm, "is_secret": False}
    SettingValue.objects.create(**place, key="mcp.servers", ciphertext=encrypt(json.dumps(SERVERS)))
    unsaved = {"clear": "region", "value:zone": "north"}

    page = cast.operator.browser.post("/orgs/acme/agents/tally/settings/?realm=default", unsaved)

    assert "remote.example.test" in page.text
    assert "canary" not in page.text


def test_a_canary_in_each_part_of_a_server_reaches_only_admins(cast):
    daemon = plant(cast)
    enqueue(cast.operator)

    seen = [*replies(cast.operator, cast), *pages(cast.operator)]

    assert [place for place, reply in seen if b"canary" in reply.getvalue()] == []
    assert dict(seen)["mcp/export"].status_code == 200
    shown = {place for place, reply in seen if b"example.test" in reply.getvalue()}
    assert {"agents/get_settings", "mcp/get", "daemons/get"} <= shown
    assert {"/orgs/acme/agents/tally/mcp/", "/orgs/acme/agents/plain/settings/"} <= shown
    sent = str(daemon.receive())
    assert ("example.test" in sent, "canary" in sent) == (True, False)
    assert "canary" not in str(cast.admin.api.data("audit/get"))
    assert "canary" in str(cast.admin.api.data("agents/get_settings", name="tally"))
