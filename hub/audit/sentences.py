"""What an event says in words. An action's label serves, unless the details tell more."""

from typing import Any, NamedTuple

from hub.audit.models import AuditAction, AuditEvent

_OPERATOR = "by whoever runs the Hub"


class Sentence(NamedTuple):
    actor: str
    verb: str
    target: str
    ending: str

    def __str__(self) -> str:
        return " ".join(filter(None, self)) + "."


def sentence_of(event: AuditEvent) -> Sentence:
    action, details = event.action, event.details
    found = (about(action, details) for about in (_about_people, _about_agents, _about_runs))
    verb, ending = next(filter(None, found), ("", ""))
    if not ending and details.get("realm") and action != AuditAction.TRIGGER_UPDATE:
        ending = f"in the realm {details['realm']}"
    return Sentence(event.actor, verb or AuditAction(action).label, event.shown_target, ending)


def _about_people(action: str, details: dict[str, Any]) -> tuple[str, str] | None:
    match action, details:
        case AuditAction.ORG_UPDATE, {"name": name, "was": was}:
            return "renamed the org", f"from “{was}” to “{name}”"
        case AuditAction.REALM_UPDATE, {"monthly_budget_usd": amount}:
            verb, ending = ("set", f"to ${amount}") if amount else ("removed", "")
            return f"{verb} the monthly budget of the realm", ending
        case AuditAction.MEMBER_UPDATE, {"role": role, "was": was}:
            return "changed the role of", f"from {was} to {role}"
        case AuditAction.INVITATION_CREATE, {"role": role}:
            return "invited", f"as {role}"
        case AuditAction.ACCOUNT_UPDATE, {"change": "requested"}:
            return "asked to change their", ""
        case AuditAction.ACCOUNT_UPDATE, {"change": "request withdrawn"}:
            return "withdrew the request to change their", ""
        case AuditAction.ACCOUNT_UPDATE, {"change": change} if change.endswith(_OPERATOR):
            return "had their", change
        case AuditAction.ACCOUNT_UPDATE, {"change": change}:
            return f"{change} their", ""
        case AuditAction.TOKEN_CREATE | AuditAction.TOKEN_REVOKE, {"type": kind}:
            verb = "created" if action == AuditAction.TOKEN_CREATE else "revoked"
            return f"{verb} a" if kind == "user" else f"{verb} the {kind} token", ""
    return None


def _about_agents(action: str, details: dict[str, Any]) -> tuple[str, str] | None:
    match action, details:
        case AuditAction.SETTINGS_UPDATE, {"forgot_history_of": key}:
            return f"erased the history of the setting {key} of", ""
        case AuditAction.SETTINGS_UPDATE, {"server": server, "tools": _}:
            return f"chose the tools of the MCP server {server} for", ""
        case AuditAction.MCP_ENABLE, {"server": server} | {"servers": [server]}:
            return f"enabled the MCP server {server} for", ""
        case AuditAction.MCP_ENABLE, {"servers": [_, _, *_] as servers}:
            return f"enabled {len(servers)} MCP servers for", ""
        case AuditAction.MCP_DISABLE, {"server": server}:
            return f"disabled the MCP server {server} for", ""
        case AuditAction.AGENT_TEST, {"server": server}:
            return f"asked for a test of the MCP server {server} of", ""
    return None


def _about_runs(action: str, details: dict[str, Any]) -> tuple[str, str] | None:
    match action, details:
        case AuditAction.RUN_ENQUEUE, {"trigger": trigger} if trigger:
            return f"had the trigger {trigger} queue the run", ""
        case AuditAction.REVIEW_DECIDE, {"action": vote}:
            return f"voted {vote} in a review of the run", ""
        case AuditAction.TRIGGER_FIRE, {"state": state} if state != "started":
            return "fired the trigger", "without starting a run"
        case AuditAction.TRIGGER_UPDATE, {"replaced": part}:
            return f"replaced the {part} of the trigger", ""
        case AuditAction.TRIGGER_UPDATE, {"is_enabled": is_on}:
            return f"turned {'on' if is_on else 'off'} the trigger", ""
        case AuditAction.WEBHOOK_UPDATE, {"sent": event_type}:
            return f"queued the event {event_type} by hand for the webhook", ""
        case AuditAction.WEBHOOK_UPDATE, {"replaced": part}:
            return f"replaced the {part} of the webhook", ""
        case AuditAction.WEBHOOK_UPDATE, {"is_enabled": is_on}:
            return f"turned {'on' if is_on else 'off'} the webhook", ""
    return None
