"""The ways in which Insights groups runs, for the Hub and the CLI alike."""

from enum import StrEnum


class Grouping(StrEnum):
    DAY = "day"
    TEAM = "team"
    AGENT = "agent"
    AGENT_VERSION = "agent_version"
    MODEL = "model"
    REALM = "realm"
    PERSON = "person"
    TRIGGER = "trigger"

    @property
    def counts_attempts(self) -> bool:
        return self in (Grouping.AGENT, Grouping.AGENT_VERSION)
