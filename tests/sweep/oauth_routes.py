"""MCP's OAuth."""

from django.utils import timezone

from hub.common.credentials import digest_of
from tests.sweep.route import ANYONE, api, form, page

URL = "https://mcp.example.test/mcp"
NAMED = "?server=notes&agent=claude-code"

TESTED_ELSEWHERE = {
    "oauth/callback": "tests/runs/test_oauth.py",
    "v1/daemons/get_mcp_token": "tests/runs/test_oauth.py",
}


def things(cast):
    cast.admin.api.data(
        "agents/add_mcp_servers", name="claude-code", servers={"notes": {"url": URL}}
    )
    now = timezone.now()
    grant = cast.org.grants.create(
        url_digest=digest_of(URL), state="lapsed", connected_at=now, issued_at=now
    )
    return {"grant": grant.id}


ROUTES = [
    page(f"oauth/connect/{NAMED}", "admin"),
    form("oauth/grants/{grant}/disconnect/", "admin"),
    page("/oauth/client.json", ANYONE),
    api("mcp/disconnect", "admin", writes=True, org_id="{org}", server="notes", name="claude-code"),
]
