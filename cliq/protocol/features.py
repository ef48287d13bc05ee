"""What a daemon can do beyond the first release, and which of that a plan needs."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from enum import StrEnum, auto
from typing import Any

from cliq.core.settings.servers import Servers
from cliq.core.teams import FIRST_RULES, Plan, PlannedTeam
from cliq.core.templates import Syntax, split


class Feature(StrEnum):
    """A daemon of this release has them all. A name, once released, keeps its meaning."""

    PING = auto()
    LLM_GATE_ESCALATION = auto()
    DATA_FLOW = auto()
    OUTPUT_SCHEMA = auto()
    CONDITIONS = auto()
    RETRIES = auto()
    CONTINUE_ON_ERROR = auto()
    PHASE_ENVIRONMENT = auto()
    FINALLY = auto()
    MAP = auto()
    WORKTREE = auto()
    PLAIN_SETTINGS = auto()
    REQUIRED_UNLESS = auto()
    NOTICES = auto()
    CONNECTION_TESTS = auto()
    SHARED_SECRETS = auto()
    MCP_SSE = auto()
    MCP_DEFAULTS = auto()
    MCP_TOOLS = auto()
    MCP_OAUTH = auto()
    RUNNER_CENDRIIX_PYTHON = auto()
    RUNNER_CLEARIDEAS = auto()
    RUNNER_CENDRIIX_TYPESCRIPT = auto()
    HANDOFFS = auto()
    RUNNER_CLIO = auto()
    BUDGET = auto()


_DESCRIPTIONS: dict[str, str] = {
    Feature.PING: "the ping command",
    Feature.LLM_GATE_ESCALATION: "`escalate_on_fail` on a gate with an LLM agent",
    Feature.DATA_FLOW: "`$CLIQ_OUTPUT`, and templates such as `{{phases.…}}` and `{{run.…}}`",
    Feature.OUTPUT_SCHEMA: "enforcing a phase's `output`",
    Feature.CONDITIONS: "`if`",
    Feature.SHARED_SECRETS: "`{{secrets.…}}`",
    Feature.RETRIES: "`retries`",
    Feature.CONTINUE_ON_ERROR: "`continue_on_error`",
    Feature.PHASE_ENVIRONMENT: "`env` and `cwd`",
    Feature.FINALLY: "`finally`",
    Feature.MAP: "`type: map`",
    Feature.NOTICES: "`notify`",
    Feature.WORKTREE: "git worktrees",
    Feature.REQUIRED_UNLESS: "`required_unless` on a setting",
    Feature.PLAIN_SETTINGS: '`"secret": false` on a setting',
    Feature.CONNECTION_TESTS: "connection tests",
    Feature.MCP_SSE: "an MCP server with the `sse` transport",
    Feature.MCP_DEFAULTS: "an MCP server with a default or `${workspaceFolder}`",
    Feature.MCP_TOOLS: "an MCP server with a list of allowed tools",
    Feature.MCP_OAUTH: "an MCP server with OAuth",
    Feature.RUNNER_CLEARIDEAS: "Clear Ideas agents",
    Feature.RUNNER_CLIO: "CLIO blueprints",
    Feature.RUNNER_CENDRIIX_PYTHON: "Cendriix agents in Python",
    Feature.RUNNER_CENDRIIX_TYPESCRIPT: "Cendriix agents in TypeScript",
    Feature.HANDOFFS: "handoffs",
    Feature.BUDGET: "a budget",
}
_BY_SERVER_OPTION = {
    "transport": Feature.MCP_SSE,
    "defaults": Feature.MCP_DEFAULTS,
    "uses_workspace": Feature.MCP_DEFAULTS,
    "tools": Feature.MCP_TOOLS,
    "oauth": Feature.MCP_OAUTH,
}


def describe(feature: str) -> str:
    return _DESCRIPTIONS.get(feature, f"the feature `{feature}`")


def needed_by(plan: Plan) -> dict[str, str]:
    """Each feature without which a daemon would run it wrongly, with a phase that needs it."""
    needs: dict[str, str] = {}
    for team in plan:
        # A version that ran on the first release's daemons must keep running on them.
        for feature, phase in _uses(team) if team.rules_version > FIRST_RULES else ():
            needs.setdefault(feature, phase)
    return needs


def needed_by_servers(servers: Servers) -> list[Feature]:
    """Each feature without which a daemon would drop one of them."""
    options = {name for each in servers.values() for name in each}
    return sorted({feature for name, feature in _BY_SERVER_OPTION.items() if name in options})


def _uses(planned: PlannedTeam) -> Iterator[tuple[Feature, str]]:
    for name, phase in planned.team.by_name.items():
        controls, commands = planned.controls(phase), phase.commands
        is_llm_gate = phase.type == "gate" and planned.agents[name].agent_type == "llm"
        conditions = [controls.condition, *(each.condition for each in commands)]
        uses = {
            Feature.LLM_GATE_ESCALATION: is_llm_gate and any(c.escalate_on_fail for c in commands),
            Feature.SHARED_SECRETS: planned.secrets[name],
            Feature.DATA_FLOW: any(map(_has_data_flow, _texts_in([phase.role, phase.values])))
            or any(_has_data_flow(text) for each in commands for text in _texts_in(astuple(each)))
            or any("CLIQ_OUTPUT" in each.run for each in commands),
            Feature.OUTPUT_SCHEMA: phase.output_schema is not None,
            Feature.CONDITIONS: any(each is not None for each in conditions),
            Feature.RETRIES: controls.retries,
            Feature.CONTINUE_ON_ERROR: controls.continue_on_error,
            Feature.PHASE_ENVIRONMENT: controls.env or controls.cwd,
            Feature.FINALLY: phase.is_final,
            Feature.MAP: phase.type == "map",
            Feature.WORKTREE: controls.worktree,
            Feature.NOTICES: planned.notices(phase),
            Feature.HANDOFFS: planned.handoffs.get(name),
        }
        yield from ((feature, name) for feature, is_used in uses.items() if is_used)
    if planned.notices(None):
        yield Feature.NOTICES, ""
    if planned.team.budget:
        yield Feature.BUDGET, ""


def _has_data_flow(text: str) -> bool:
    return "{{" in text and split(text, Syntax.FLOW) != split(text, Syntax.FIRST)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(item)
