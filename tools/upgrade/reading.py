"""What a Hub's read routes say, and where a later Hub says otherwise."""

import json
from collections.abc import Iterator
from typing import Any

from tools.local_hub import Session

_LISTS = """session/get orgs/get members/get invitations/get auth/get_tokens realms/get secrets/get
    webhooks/get daemons/get reviews/get runs/get audit/get"""
_OF_A_RUN = "runs/get_by_id runs/get_status runs/get_events runs/get_usage artifacts/get"
_MOVES_BY_ITSELF = {"last_used_at", "last_seen_at", "last_heartbeat", "download_url"}
# The built-ins have new versions, and the library more servers. The saved values are compared.
_OF_THE_MANIFEST = {
    f"agents/get_settings.{field}" for field in ("id", "version", "settings", "mcp.presets")
}


def questions(owner: Session) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from ((route, {}) for route in _LISTS.split())
    for agent in owner.data("agents/get"):
        if not agent.get("is_system"):
            yield "agents/get_details", {"id": agent["id"]}
    for name in ("jira", "claude-code", "tracker"):
        yield "agents/get_settings", {"name": name}
    for team in owner.data("teams/get", scope="acme")["teams"]:
        for route in ("teams/get_by_id", "teams/get_versions"):
            yield route, {"team_id": team["id"]}
    roots = owner.data("runs/get")["items"]
    nested = [owner.data("runs/get", parent_run_id=run["run_id"])["items"] for run in roots]
    for run_id in {run["run_id"] for runs in (roots, *nested) for run in runs}:
        yield from ((route, {"run_id": run_id}) for route in _OF_A_RUN.split())
        yield "runs/get_logs", {"run_ids": [run_id]}


def differences(before: Any, after: Any, at: str) -> Iterator[str]:
    """Fields that are new in `after` do not count."""
    if at in _OF_THE_MANIFEST or (at, after) == ("audit/get.items[].target", "personal token"):
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() - _MOVES_BY_ITSELF:
            yield from differences(before[key], after.get(key, "<absent>"), f"{at}.{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for old, new in zip(before, after, strict=True):
            yield from differences(old, new, f"{at}[]")
    elif before != after:
        yield f"{at}: {json.dumps(before)[:150]} became {json.dumps(after)[:150]}"
