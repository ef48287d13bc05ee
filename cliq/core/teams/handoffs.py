"""The agents that a phase may hand work to, itself or through others."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from cliq.core.phases.description import DEFAULT_AGENTS, phase_types_for
from cliq.core.spec import HANDOFFS, MAX_HANDOFF_DEPTH, AgentSpec
from cliq.core.teams.model import AgentRef, Phase


@dataclass(frozen=True, slots=True)
class Handoff:
    """One that is allowed."""

    caller: str  # whose manifest lists it. Empty if the phase does, for all its agents
    to: AgentRef
    spec: AgentSpec | None  # if it is registered
    keys: frozenset[str] | None = None  # all that it can be handed, if that is known


@dataclass(frozen=True, slots=True)
class PlannedHandoff:
    caller: str  # in lower case, or empty for any agent of the phase
    agent: str
    pin: str | None
    agent_type: str
    checksum: str  # that its definition must have, if any


def refs_in(names: Iterable[object]) -> list[AgentRef]:
    return [ref for name in names if isinstance(name, str) and (ref := AgentRef.parse(name))]


def listed_by(phase: Phase) -> list[AgentRef]:
    names = phase.values.get(HANDOFFS)
    return refs_in(names) if isinstance(names, list) else []


def can_receive(spec: AgentSpec) -> bool:
    """A handoff is like a standard phase that has no commands."""
    is_shell = spec.entry == "builtin" and spec.name == DEFAULT_AGENTS["standard"]
    return "standard" in phase_types_for(spec) and not is_shell


def handoffs_of(phase: Phase, agents: Mapping[AgentRef, AgentSpec]) -> Iterator[Handoff]:
    """Each agent's list is followed once, so a cycle ends, and only as deep as a run may go."""
    own = agents.get(phase.agent)
    if own is None or not own.may_hand_off:
        return
    waiting = deque[tuple[AgentSpec | None, AgentRef, int]]((None, r, 1) for r in listed_by(phase))
    waiting += ((own, ref, 1) for ref in refs_in(own.handoffs))
    followed = {phase.agent}
    while waiting:
        caller, ref, depth = waiting.popleft()
        spec = agents.get(ref)
        keys = caller.handed_keys.get(str(ref)) if caller else None
        yield Handoff(caller.name if caller else "", ref, spec, keys)
        if spec and ref not in followed and depth < MAX_HANDOFF_DEPTH:
            followed.add(ref)
            waiting += ((spec, each, depth + 1) for each in refs_in(spec.handoffs))


def planned(handoffs: Iterable[Handoff]) -> list[PlannedHandoff]:
    return [
        PlannedHandoff(
            each.caller.lower(), spec.name, each.to.version, spec.agent_type, spec.required_checksum
        )
        for each in handoffs
        if (spec := each.spec)
    ]
