"""An org with one of everything, so that generated requests get past the 404s."""

import json
import uuid
from contextlib import suppress
from typing import Any

from cliq.protocol.features import Feature
from hub.client.wheel import FILE_NAME
from tools.faults import samples
from tools.faults.site import Caller, RefusedError
from tools.faults.stand_in import StandIn
from tools.local_hub import PASSWORD, ROOT

_FORMATS = ROOT / "examples" / "formats"
_BLUEPRINT = _FORMATS / "field-survey"


class Things:
    """`person` owns the org, `daemon` holds its run, and `sender` knows its trigger's secret."""

    def __init__(self, owner: Caller, colleague: Caller, webhook_url: str) -> None:
        self.person = Caller(owner.site, owner.data("auth/generate_token")["token"])
        self.slug = f"org-{uuid.uuid4().hex[:12]}"
        self.org_id = owner.data("orgs/create", slug=self.slug)["id"]
        self._data("prices/set", model="house", input_per_mtok=1, output_per_mtok=2)
        self._fields = {
            "entity_id": self._data("cortex/write", entity="note", data={"id": 1})["id"],
            **self._people(colleague),
            **self._catalog(),
            **self._library(),
            **self._webhook(webhook_url),
            **self._runs(),
            **self._trigger_and_test(),
        }

    def values_for(self, path: str) -> dict[str, Any]:
        """Values that work on a route, by the name of the field or parameter."""
        fields, fresh = self._fields, f"n{uuid.uuid4().hex[:12]}"
        team = {"name": "job", "scope": self.slug, "files": samples.team("job", "2.0.0")}
        blueprint = {"id": "field-survey", "files": fields["blueprint"]}
        agent = {"id": fields["agent_id"], "name": "helper"}
        by_prefix: dict[str, dict[str, Any]] = {
            "agents": {"id": fresh, "description": "One.", "runtime": "python", "entry": "a.py"},
            "agents/": agent,
            "agents/register": {"name": fresh, "format": "cliq"},
            "agents/forget_settings_history": {"key": "api_key"},
            "agents/undo_setting_change": {"force": True},
            "agent-blueprints": blueprint,
            "client/": {"file_name": FILE_NAME},
            "cortex/": {"id": fields["entity_id"], "entity": "note", "data": {"id": fresh}},
            "cortex/write": {"run_id": None, "lease_id": None},
            "invitations/create": {"email": f"{fresh}@example.com"},
            "invitations/sign_up": {"username": fresh},
            "mcp/": {"name": "saved"},
            "orgs/{slug}": {
                "slug": self.slug,
                "name": "jira",
                "action": "get_issue",
                "version": "1.2.0",
            },
            "orgs/apply": {"org_file": "version: 1\nrealms: {more: {name: More}}", "prune": False},
            "orgs/create": {"slug": fresh},
            "prices/": {"model": "house", "input_per_mtok": 1, "output_per_mtok": 2},
            "realms/": {"slug": fresh, "user_ids": [fields["user_id"]]},
            "runs/resume": {"run_id": fields["failed_run_id"]},
            "runs/import": {"text": fields["events_text"]},
            "secrets/": {"name": "SHARED", "value": fresh, "realm_id": None, "expires_at": None},
            "teams/": team,
            **{
                f"{kind}s/{verb}": {kind: label, "digest": ""}
                for kind, label in (("team", "job@1.0.0"), ("agent", "helper@1.0.0"))
                for verb in ("approve", "get_approval", "withdraw_approval")
            },
            "triggers/": {"id": fields["trigger_id"], "name": fresh},
            "triggers/create": {"kind": "webhook"},
            "teams/publish": {"version": f"2.0.0-{fresh}"},
        }
        values = {**fields, "tx_id": fresh}
        for prefix, own in by_prefix.items():
            values |= own if path.removeprefix("/v1/").startswith(prefix) else {}
        return values

    def fixed_for(self, path: str) -> dict[str, Any]:
        """Values that are never generated, since the request would wait, call out or lock out."""
        if path.startswith("/v1/webhooks/"):
            return {"url": self._fields["url"]}
        fixed: dict[str, dict[str, Any]] = {
            "/v1/session/delete_all": {"revoke_tokens": False},
            "/v1/orgs/require_second_factor": {"required": False},
            "/v1/sync/poll": {"wait_ms": 0},
            "/v1/runs/stream": {"run_id": self._fields["failed_run_id"]},
        }
        return fixed.get(path, {})

    def _data(self, route: str, /, **body: Any) -> Any:
        return self.person.data(route, org_id=self.org_id, **body)

    def _people(self, colleague: Caller) -> dict[str, Any]:
        def invite(email: str) -> dict[str, str]:
            made = self._data("invitations/create", email=email, role="owner")
            return {"invitation_id": made["id"], "token": made["link"].rpartition("=")[2]}

        user = colleague.data("session/get")["user"]
        colleague.data("invitations/accept", token=invite(user["email"])["token"])
        self.realm_id = self._data("realms/create", slug="spare", name="Spare")["realm"]["id"]
        return {
            **invite(f"{self.slug}@example.com"),
            "org_id": self.org_id,
            "confirm": self.slug,
            "realm_id": self.realm_id,
            "realm_ids": [self.realm_id],
            "user_id": user["id"],
            "token_id": self._data("auth/generate_token", type="service", role="member")["id"],
            "username": user["username"],
            "password": PASSWORD,
            "device_code": self._device_code(),
            "cursor": "",
        }

    def _device_code(self) -> str:
        """Once that route has been fuzzed, its rate limit may refuse another."""
        with suppress(RefusedError):
            return str(self._data("session/start_login")["device_code"])
        return "none"

    def _catalog(self) -> dict[str, Any]:
        for version in ("1.1.0", "1.0.0"):
            agent = self._data("agents/register", manifest=samples.manifest("helper", version))
            team = self._data("teams/publish", files=samples.team("job", version))
        settings = {"values": {"region": "north", "api_key": "a-secret-value"}}
        self._data("agents/update_settings", name="helper", settings=settings)
        changes = self._data("agents/get_settings_history", name="helper", key="region")
        files = {
            file.relative_to(_BLUEPRINT).as_posix(): file.read_text("utf-8")
            for file in _BLUEPRINT.rglob("*.md")
        }
        self._data("agent-blueprints/install", files=files)
        event = {"id": "e1", "runId": "r1", "type": "run.started", "sequence": 1, "attempt": 1}
        return {
            "agent_id": agent["id"],
            "manifest": samples.manifest("helper"),
            "blueprint": files,
            "events_text": json.dumps({**event, "timestamp": "2026-01-01T00:00:00Z"}),
            "settings": settings,
            "key": "region",
            "change_id": changes["items"][0]["id"],
            "secret_id": self._data("secrets/get")["items"][0]["id"],
            "server": "docs",
            "servers": json.dumps({"mcpServers": {"own": {"command": "own"}}}),
            "team_id": team["id"],
            "team": "job",
            "version": "1.0.0",
            "from_version": "1.0.0",
            "to_version": "1.1.0",
        }

    def _library(self) -> dict[str, Any]:
        self._data("secrets/set", name="SHARED", value="a-shared-value")
        self._data("mcp/save", servers={"saved": {"command": "npx", "args": ["saved@1.0.0"]}})
        self._data("agents/enable_mcp_preset", name="helper", server="docs")
        return {"digest": self._data("mcp/preview_publish", name="saved")["digest"], "tools": ["a"]}

    def _webhook(self, url: str) -> dict[str, Any]:
        webhook_id = self._data("webhooks/create", name="own", url=url)["webhook"]["id"]
        delivery = self._data("webhooks/test", webhook_id=webhook_id)
        return {"webhook_id": webhook_id, "delivery_id": delivery["id"], "url": url}

    def _trigger_and_test(self) -> dict[str, Any]:
        trigger = self._data(
            "triggers/create", kind="webhook", name="own", team="job", realm_id=self.realm_id
        )
        test = self._data("agents/test", name="helper", realm_id=self.realm_id)
        self.sender = Caller(self.person.site, trigger["secret"])
        return {"trigger_id": trigger["id"], "test_id": test["test_id"]}

    def _runs(self) -> dict[str, Any]:
        self.daemon = self.person.for_daemons(self.realm_id)
        stand_in = StandIn(self.daemon, capacity=2, features=[Feature.CONNECTION_TESTS])
        for _ in range(2):
            self._data("runs/enqueue", team="job", realm_id=self.realm_id)
        failed, waiting = stand_in.poll()
        failed.report("runs/complete", state="failed")
        review = waiting.report("reviews/create", phase="work", payload={})
        parking = {"event_type": "phase.waiting", "created_at": 0}
        waiting.report("runs/report_activity", events=[parking])
        return {
            **waiting.body(),
            "reports": [{"route": "runs/append_logs", "body": waiting.body(chunk="A line.")}],
            "run_ids": [waiting.id],
            "parent_run_id": waiting.id,
            "failed_run_id": failed.id,
            "review_id": review["review_id"],
            "artifact_id": waiting.upload()["artifact_id"],
            "action": "PASS",
            "phase": "work",
            "from_phase": "work",
        }
