"""An event as a message for one of Slack's incoming webhooks."""

from collections.abc import Mapping
from html import escape
from typing import Any

from cliq.core.chat import inert
from cliq.core.pricing import dollars
from cliq.core.printed import clipped
from cliq.core.wording import one_line
from hub.webhooks.models import EventType

# Escaping makes a text up to five times as long, and Slack refuses a section of over 3,000.
_LONGEST_NAME, _LONGEST_ERROR = 100, 550
_ENDINGS = {
    "completed": (":white_check_mark:", "completed"),
    "failed": (":x:", "failed"),
    "crashed": (":boom:", "crashed"),
    "cancelled": (":no_entry_sign:", "was cancelled"),
}
_FACTS = {
    "team": "Team",
    "phase": "Phase",
    "realm": "Realm",
    "started_by": "Started by",
    "trigger": "Trigger",
    "sent_by": "Sent by",
}


def message_of(event: Mapping[str, Any]) -> dict[str, Any]:
    """Its `text` is for notifications, and for servers that show no blocks."""
    data = event["data"]
    headline = _headline(event)
    blocks: list[dict[str, Any]] = [{"type": "section", "text": _markup(headline)}]
    if error := clipped(data.get("error") or data.get("reason") or "", _LONGEST_ERROR).strip():
        blocks.append({"type": "section", "text": _markup(f"```\n{_safe(error)}\n```")})
    facts = [f"{label}: {_name(data[key])}" for key, label in _FACTS.items() if data.get(key)]
    if facts:
        blocks.append({"type": "context", "elements": [_markup(fact) for fact in facts]})
    return {"text": headline, "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _headline(event: Mapping[str, Any]) -> str:
    data = event["data"]
    if event["type"] == EventType.TEST:
        return f":wave: Cliq Hub can post here for {_name(event['org'])}."
    if event["type"] == EventType.BUDGET_WARNING:
        realm = f"<{escape(data['url'], quote=False)}|{_name(data['realm'])}>"
        spent, budget = (_safe(dollars(data[key])) for key in ("spent_usd", "monthly_budget_usd"))
        return f":moneybag: The realm {realm} has spent {spent} of its monthly {budget}."
    run = f"<{escape(data['url'], quote=False)}|{_name(data['run_name'])}>"
    if event["type"] == EventType.REVIEW_REQUESTED:
        return f":eyes: The run {run} waits for a review."
    if event["type"] == EventType.RUN_BUDGET_REACHED:
        return f":moneybag: The run {run} waits for a higher budget."
    icon, ending = _ENDINGS.get(data["state"], (":checkered_flag:", "finished"))
    return f"{icon} The run {run} {ending}."


def _name(text: str) -> str:
    return _safe(clipped(one_line(text), _LONGEST_NAME))


def _safe(text: str) -> str:
    """It can neither open a block of code nor close ours."""
    return inert(text).replace("```", "'''")


def _markup(text: str) -> dict[str, Any]:
    """Without `verbatim`, Slack makes a mention of any `@name` in it."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}
