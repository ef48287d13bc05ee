"""Checking that each agent to which a phase may hand off is there, and can take the work."""

from dataclasses import replace

from cliq.core.documents import Node
from cliq.core.problems import Severity
from cliq.core.spec import AGENT_REF, AGENT_REF_RULE, HANDOFFS, AgentSpec
from cliq.core.teams.handoffs import Handoff, can_receive, handoffs_of
from cliq.core.teams.lookup import Lookup
from cliq.core.teams.model import AgentRef, Phase
from cliq.core.teams.usage import report_missing_agent
from cliq.core.templates import holds_template
from cliq.core.wording import listing, quote


def check_handoffs(phase: Phase, node: Node, lookup: Lookup, gaps: Severity) -> list[Handoff]:
    agent = lookup.agents.get(phase.agent)
    if agent is None or not agent.may_hand_off:
        return []
    listed = node[HANDOFFS]
    if isinstance(listed.value, str) and holds_template(listed.value, listed.syntax):
        message = "`handoffs` must be written out, so that it can be checked before a run."
        listed.report("wrong_type", message, "Write it as a list of agents' names.")
    items = (each for each in listed.children() if isinstance(each.value, str))
    places = {
        AgentRef.parse(each.matching(AGENT_REF, AGENT_REF_RULE) or ""): each for each in items
    }
    handoffs = list(handoffs_of(phase, lookup.agents))
    for each in handoffs:
        place = node["agent"] if each.caller else places.get(each.to, listed)
        _check(each, place, replace(place, severity=gaps), lookup)
    return handoffs


def _check(handoff: Handoff, place: Node, gap: Node, lookup: Lookup) -> None:
    spec, caller = handoff.spec, quote(handoff.caller) if handoff.caller else "The phase"
    lead = f"{caller} hands off to {quote(str(handoff.to))}. "
    if spec is None:
        report_missing_agent(handoff.to, gap, lookup, lead)
    elif not can_receive(spec):
        message = f"{lead}That agent cannot take a handoff."
        hint = "List only agents that can run a standard phase without commands."
        place.report("agent_not_allowed", message, hint)
    else:
        for obstacle in spec.obstacles:
            gap.report(obstacle.code, f"{lead}It cannot run. {obstacle.message}", obstacle.hint)
        if lacking := _never_handed(spec, handoff.keys):
            message = f"{lead}That agent needs {listing(lacking, 'and')}, and is not given it."
            gap.report("missing_field", message, "Add it to the sub-run's `variableMappings`.")


def _never_handed(spec: AgentSpec, keys: frozenset[str] | None) -> list[str]:
    if keys is None or spec.runner is None:
        return []
    fields = (each for mapping in spec.inputs.values() for each in mapping.fields)
    return [each.name for each in fields if each.must_be_given and each.name not in keys]
