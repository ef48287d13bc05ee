"""Gathers the features' models where Django looks for them."""

from catalog.agents.models import Agent, AgentVersion
from catalog.settings.models import SettingValue
from catalog.teams.models import Need, Team, TeamVersion

__all__ = ["Agent", "AgentVersion", "Need", "SettingValue", "Team", "TeamVersion"]
