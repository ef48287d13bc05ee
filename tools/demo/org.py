"""Sets the demo's org up: its agents and teams, and settings that aim them at the stand-ins."""

import subprocess
import sys
from collections.abc import Mapping

from cliq.core.teams import Bundle
from tools.demo import other_formats
from tools.demo.stand_ins import model
from tools.local_hub import ROOT, Session

EXAMPLES = ROOT / "examples"
SUPPORT_DESK = EXAMPLES / "support-desk"
MCP_SERVER, MCP_AGENT = "bird-counts", "claude-api"
_SECRETS = ("MODEL_KEY", "HELP_DESK_TOKEN", "GIT_TOKEN")


def add_examples(owner: Session, cli_env: Mapping[str, str]) -> None:
    for path in [*EXAMPLES.glob("history/*.json"), *EXAMPLES.glob("agents/*/manifest.json")]:
        owner.data("agents/register", manifest=path.read_text("utf-8"))
    other_formats.fill(owner)
    for agent in ("known-issues", "reply-writer", "ticket-diagnosis"):
        command = [sys.executable, "-m", "cliq", "agent", "register", agent]
        subprocess.run(command, env=cli_env, check=True, stdout=subprocess.DEVNULL)
    for path in [*sorted(EXAMPLES.glob("teams/*/team.yml")), SUPPORT_DESK / "team/team.yml"]:
        owner.data("teams/publish", files=Bundle.from_path(path).files)
    weekly = {"kind": "schedule", "name": "weekly", "cron": "0 9 * * MON"}
    owner.data("triggers/create", team="@acme/handbook", **weekly)


def add_limits(owner: Session) -> None:
    owner.data("prices/set", model=model.NAME, input_per_mtok=3, output_per_mtok=15)
    owner.data("realms/update", realm_id=owner.realm_id, monthly_budget_usd=25)
    owner.data("realms/create", slug="prod", name="Production")


def add_mcp_server(owner: Session) -> None:
    program = EXAMPLES / "formats/field-survey/records/server.py"
    servers = {MCP_SERVER: {"command": "python3", "args": [str(program)]}}
    owner.data("mcp/save", servers=servers, description="Searches a made-up survey's records.")
    owner.data("agents/enable_mcp_preset", name=MCP_AGENT, server=MCP_SERVER)


def aim_at_stand_ins(owner: Session, url: str) -> None:
    def give(agent: str, values: dict[str, str], links: dict[str, str]) -> None:
        owner.data(
            "agents/update_settings", name=agent, settings={"values": values, "links": links}
        )

    for name in _SECRETS:
        owner.data("secrets/set", name=name, value=f"not-a-real-{name.lower()}")
    key = {"api_key": "MODEL_KEY"}
    chat = {"base_url": f"{url}/v1", "model": model.NAME}
    give("openai-api", chat, key)
    give("ticket-diagnosis", chat | {"provider": "openai"}, key)
    give("reply-writer", {"MODEL_URL": chat["base_url"]}, {"MODEL_KEY": "MODEL_KEY"})
    for agent in ("claude-api", "claude-code"):
        give(agent, {"base_url": url, "model": model.NAME}, key)
    give(
        "zendesk", {"base_url": url, "email": "demo@example.com"}, {"api_token": "HELP_DESK_TOKEN"}
    )
    give("git", {"provider": "gitea", "gitea.base_url": url}, {"gitea.token": "GIT_TOKEN"})
