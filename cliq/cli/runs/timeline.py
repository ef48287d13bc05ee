"""A run's log lines and events, in words. A daemon may have put anything in a payload."""

from collections.abc import Iterator
from typing import Any

from cliq.core.printed import plain
from cliq.terminal.budgets import RAISE_OPTIONS


def lines_of(entry: dict[str, Any], run_id: str) -> Iterator[str]:
    """As a local run prints them: `phase | output`, and `phase: what happened`."""
    label = entry["phase"] or "run"
    if entry["kind"] == "log":
        yield f"{label} | {plain(entry['message'])}"
        return
    text = entry["message"] if entry["kind"] == "note" else _describe(entry, run_id)
    for line in plain(text).split("\n"):
        if line:
            yield f"{label}: {line}"


def _describe(event: dict[str, Any], run_id: str) -> str:
    """Nothing, for an event that the log or another event already tells."""
    subject, _, verb = event["event_type"].partition(".")
    facts = event["payload"] if isinstance(event["payload"], dict) else {}
    if subject == "run":
        return _of_run(verb, facts)
    if subject == "review":
        return _of_review(verb, facts)
    if subject == "phase":
        return _of_phase(verb, facts, run_id)
    match event["event_type"], facts:
        case "map.started", {"items": items}:
            return f"items: {items}. Follow them with `cliq status {run_id[:8]}`"
        case "gate.verdict", {"verdict": verdict}:
            return f"{verdict}. {facts.get('reason') or ''}".strip()
        case "notice.sent", {"agent": agent}:
            return f"sent a notice with {agent}. {facts.get('message') or ''}".strip()
        case "notice.failed", {"agent": agent}:
            return f"could not send a notice with {agent}. {facts.get('error') or ''}".strip()
        case "artifact.stored", {"source": "file", "name": name}:
            return f"stored {name}"
        case "artifact.withheld", {"name": name, "reason": reason}:
            return f"withheld {name}. {reason}"
    return ""


def _of_phase(verb: str, facts: dict[str, Any], run_id: str) -> str:
    match verb, facts:
        case "status", {"kept": True}:
            return "was done before the resume"
        case "status", {"status": status, "attempt": attempt}:
            return f"{status}" if attempt == 1 else f"{status} (attempt {attempt})"
        case "waiting", {"reason": "inputs"}:
            supply = f"cliq supply {run_id[:8]} -i KEY=VALUE"
            return f"{facts.get('message') or ''}\nwaits for inputs: {supply}"
        case "waiting", {"reason": "budget"}:
            resume = f"run `cliq resume {run_id[:8]}` with {RAISE_OPTIONS}"
            return f"{facts.get('message') or ''}\nwaits for a higher budget: {resume}"
        case "waiting", _:
            return "waits for a person"
        case "step", {"name": name, "status": status} if not facts.get("usage"):
            return f"step {name}: {status}"
        case "retrying", {"delay_seconds": delay}:
            return f"tries again in {delay} s"
    return ""


def _of_run(verb: str, facts: dict[str, Any]) -> str:
    match verb, facts:
        case "started", {"daemon": daemon}:
            return f"started on {daemon}"
        case "nested", {"run_id": str(run_id)}:
            return f"starts a nested run: cliq logs {run_id[:8]}"
        case "budget_raised", {"by": by, "budget": budget}:
            return f"{by} set its budget to {budget}"
        case "warned", {"message": message}:
            return f"warning. {message}"
        case "late_outcome", {"state": state}:
            return f"its daemon later reported it {state}"
        case "handed_out" | "running" | "awaiting_input", _:
            return ""
    by = f" by {facts['by']}" if "by" in facts else ""
    cause = facts.get("error") or facts.get("reason")
    return verb.replace("_", " ") + by + (f". {cause}" if cause else "")


def _of_review(verb: str, facts: dict[str, Any]) -> str:
    match verb, facts:
        case "requested", {"review_id": str(review_id)}:
            return f"asks for a review: cliq review {review_id[:8]}"
        case _, {"by": by, "action": action}:
            return f"{by} said {action}. {facts.get('comment') or ''}".strip()
    return f"the review is {verb}"
