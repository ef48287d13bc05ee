"""Gathers the features' models where Django looks for them."""

from catalog.agents.models import Agent, AgentVersion
from catalog.settings.models import SettingValue

__all__ = ["Agent", "AgentVersion", "SettingValue"]
