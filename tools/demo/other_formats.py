"""The demo's agents in other formats, and a run imported from one of them."""

import json

from cliq.core.formats import clio
from tools.local_hub import ROOT, Session

EXAMPLES = ROOT / "examples" / "formats"


def fill(owner: Session) -> None:
    [blueprint] = clio.FORMAT.gather(EXAMPLES / "field-survey")
    owner.data(
        "agents/register",
        format="clio",
        manifest=blueprint.source,
        file="examples/formats/field-survey",
    )
    manifest = _text("ticket-digest/ticket-digest.agent.yaml")
    config = _text("ticket-digest/agent-runtime.config.yaml")
    owner.data("agents/register", format="clearideas", manifest=manifest, config=config)
    owner.data("runs/import", format="clearideas", text=_text("ticket-digest/events.jsonl"))
    owner.data("agents", **json.loads(_text("licence-audit/agent.json")))


def _text(name: str) -> str:
    return (EXAMPLES / name).read_text("utf-8")
