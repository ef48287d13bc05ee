"""Gathers the features' models where Django looks for them."""

from catalog.agents.models import Agent, AgentVersion

__all__ = ["Agent", "AgentVersion"]
