"""Write a Cliq agent: subclass one of these, implement `on_invoke`, and call `start`.

A phase may start a new Python, so this package loads only the quickest parts of the standard
library. It may also be loaded before a fork, so it must not read its environment on import.
"""

from cliq.sdk.agents import BaseAgent, CliAgent, ConnectorAgent, GateAgent, LlmAgent, StandardAgent
from cliq.sdk.contexts import (
    AgentOutput,
    BaseContext,
    CliContext,
    ConnectorContext,
    GateContext,
    LlmContext,
    StandardContext,
)
from cliq.sdk.cortex import Cortex
from cliq.sdk.daemon import AgentError
from cliq.sdk.steps import Step

__all__ = [
    "AgentError",
    "AgentOutput",
    "BaseAgent",
    "BaseContext",
    "CliAgent",
    "CliContext",
    "ConnectorAgent",
    "ConnectorContext",
    "Cortex",
    "GateAgent",
    "GateContext",
    "LlmAgent",
    "LlmContext",
    "StandardAgent",
    "StandardContext",
    "Step",
]
