"""Fill a Hub of the first release with one of everything, through its API and its daemon."""

import json
import time
from pathlib import Path
from typing import Any

from tools.local_hub import PASSWORD, Session

INNER = """\
name: announce
version: 1.0.0
inputs: [{name: what, required: true}]
phases:
  - name: say
    commands: [{run: "echo announcing {{inputs.what}}"}]
"""
OUTER = """\
name: ship
version: 1.0.0
inputs: [{name: target, type: select, choices: [staging, prod], default: staging}]
phases:
  - name: build
    commands: [{run: "echo built >> build.log; echo built for {{inputs.target}}"}]
  - name: approve
    type: gate
    agent: hug
    depends_on: [build]
    review: {reviewers: [ada], artifacts: [build.log], on_timeout: wait}
  - name: deploy
    depends_on: [approve]
    commands:
      - run: |
          false
          printf %s {{settings.agents.jira.api_token}} | wc -c
      - run: "echo '{{phases.build.text}}'"
  - name: announce
    type: team
    team: "@acme/announce"
    depends_on: [deploy]
    args: {what: "{{inputs.target}}"}
"""
BROKEN = """\
name: broken
version: 1.0.0
phases: [{name: try, commands: [{run: "echo Größe ✓; echo oh no >&2; exit 3"}]}]
"""
COUNTED = "name: counted\nversion: 1.0.0\nphases: [{name: count, agent: counter}]\n"
COUNTER = """\
from cliq.sdk import StandardAgent

class Counter(StandardAgent):
    def on_invoke(self, ctx):
        ctx.report_usage({"tokens_in": 120, "tokens_out": 30, "llm_calls": 2})
        ctx.submit_artifact({"name": "count.txt", "content": "three"})
        return {"text": "Counted.", "data": {"count": 3}}

Counter("counter").start()
"""
FOREIGN = ("ticket-digest", "field-survey", "licence-audit")


def fill(owner: Session, url: str, examples: Path, agents: Path) -> None:
    """`agents` becomes the daemon's folder of agents."""
    _people(owner, url)
    _agents(owner, examples, agents)
    for text in (INNER, OUTER, BROKEN, COUNTED):
        owner.data("teams/publish", files={"team.yml": text})
    secret = {"values": {"api_token": "sixteen-letters!"}}
    owner.data("agents/update_settings", name="jira", settings=secret)
    owner.data("agents/enable_mcp_preset", name="claude-code", server="playwright")
    servers = json.dumps({"mcpServers": {"own": {"command": "own", "args": ["--quiet"]}}})
    owner.data("agents/add_mcp_servers", name="claude-code", servers=servers)
    owner.data("webhooks/create", name="chat", url=f"{url}/nowhere")


def _people(owner: Session, url: str) -> None:
    owner.data("realms/create", slug="prod", name="Production", is_restricted=True)
    owner.data("invitations/create", email="cy@example.com")
    link = owner.data("invitations/create", email="bo@example.com", role="operator")["link"]
    joining = {"token": link.rpartition("=")[2], "username": "bo", "password": PASSWORD}
    owner.http.post(f"{url}/v1/invitations/sign_up", json=joining).raise_for_status()
    owner.data("auth/generate_token", type="service", role="member", name="CI")
    owner.data("auth/generate_token", name="script", expires_in_days=30)


def _agents(owner: Session, examples: Path, agents: Path) -> None:
    def text(name: str) -> str:
        return (examples / name).read_text("utf-8")

    for path in [*examples.glob("history/*.json"), *examples.glob("agents/*/manifest.json")]:
        owner.data("agents/register", manifest=path.read_text("utf-8"))
    counter = {"name": "counter", "version": "1.0.0", "description": "Counts.", "entry": "a.py"}
    counter["agent_type"] = "exec"
    (agents / "counter").mkdir(parents=True)
    (agents / "counter" / "a.py").write_text(COUNTER)
    (agents / "counter" / "manifest.json").write_text(json.dumps(counter))
    owner.data("agents/register", manifest=json.dumps(counter))

    manifest = text("formats/ticket-digest/ticket-digest.agent.yaml")
    config = text("formats/ticket-digest/agent-runtime.config.yaml")
    owner.data("agents/register", format="clearideas", manifest=manifest, config=config)
    owner.data("runs/import", format="clearideas", text=text("formats/ticket-digest/events.jsonl"))
    blueprint = examples / "formats" / "field-survey"
    files = {str(path.relative_to(blueprint)): path.read_text() for path in blueprint.rglob("*.md")}
    owner.data("agent-blueprints/install", files=files)
    owner.data("agents", **json.loads(text("formats/licence-audit/agent.json")))


def enqueue(owner: Session, team: str, **more: Any) -> str:
    return str(owner.data("runs/enqueue", team=team, realm_id=owner.realm_id, **more)["run_id"])


def settle(owner: Session, run_id: str, passing: tuple[str, ...] = ("queued", "running")) -> str:
    deadline = time.monotonic() + 120
    while (state := str(owner.data("runs/get_by_id", run_id=run_id)["state"])) in passing:
        if time.monotonic() > deadline:
            break
        time.sleep(0.2)
    return state


def approve(owner: Session, run_id: str) -> str:
    """Pass the run's review once it waits, and give the state that it ends in."""
    settle(owner, run_id)
    [review] = owner.data("reviews/get", run_id=run_id)["items"]
    owner.data("reviews/verdict", review_id=review["id"], action="PASS")
    return settle(owner, run_id, ("queued", "running", "awaiting_input"))
