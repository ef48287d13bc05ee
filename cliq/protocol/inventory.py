"""What a daemon says that its machine has."""

from functools import cached_property
from typing import Annotated

from pydantic import Field, field_validator

from cliq.core.secrecy import MASK
from cliq.core.settings.resolution import Layer, Value
from cliq.protocol.fields import Message, Name, Text, text_up_to

MAX_BUILD_ERROR = 2000
MAX_FAULT = 2000
MAX_PROGRAMS = 20_000

_MOST = 10_000


class AvailableAgent(Message):
    name: Annotated[str, text_up_to(128)]
    version: Annotated[str, text_up_to(128)]


class Build(AvailableAgent):
    """An agent that is not offered, because its dependencies are not installed."""

    state: Annotated[str, text_up_to(32)] = Field(description="`building` or `failed`.")
    error: Annotated[str, text_up_to(MAX_BUILD_ERROR)] = ""

    @property
    def has_failed(self) -> bool:
        return self.state == "failed"


class Copy(AvailableAgent):
    """A definition in another product's format. Its version is empty unless it states one."""

    runner: Name = Field(description="The daemon's feature that runs it.")
    checksum: Name
    settings: list[Name] = Field([], max_length=_MOST, description="Those that it requires.")
    inputs: list[Name] = Field([], max_length=_MOST, description="Those that a phase must give.")
    handoffs: list[Name] = Field([], max_length=_MOST, description="The agents that it names.")
    binaries: list[Name] = Field([], max_length=_MOST, description="The programs that it needs.")
    fault_code: Name = Field("", description="Set if it cannot run on this machine.")
    fault: Annotated[str, text_up_to(MAX_FAULT)] = ""


class Hidden(Message):
    """What may be known of a secret that has a type."""

    fault: Annotated[str, text_up_to(MAX_FAULT)] = Field("", description="Why it is wrong.")
    channels: list[Name] | None = Field(None, max_length=_MOST, description="Their names.")


class Inventory(Message):
    """Of `binaries` and environment variables, it names those that its agents ask for."""

    agents: list[AvailableAgent] = Field(default=[], max_length=_MOST)
    definitions: list[Copy] = Field(default=[], max_length=_MOST)
    builds: list[Build] = Field(default=[], max_length=_MOST)
    binaries: list[Name] = Field(default=[], max_length=_MOST)
    programs: list[Name] | None = Field(
        default=None, max_length=MAX_PROGRAMS, description="All on its PATH, for MCP servers."
    )
    env: list[Name] = Field(default=[], max_length=_MOST)
    workspaces: list[Name] = Field(default=[], max_length=_MOST)
    repositories: list[Name] | None = Field(
        default=None, max_length=_MOST, description="The workspaces that can give worktrees."
    )
    settings: dict[Text, Text] = Field(
        default={}, description="By `agents.<name>.<key>`, with `••••` for a secret."
    )
    fingerprints: dict[Text, Name] = Field(
        default={}, description="For each secret in `settings`, a mark that changes when it does."
    )
    hidden: dict[Text, Hidden] = Field(default={}, description="For secrets in `settings`.")
    faults: list[Annotated[str, text_up_to(1000)]] = Field(
        default=[], max_length=20, description="What keeps it from running anything."
    )

    @field_validator("settings", mode="before")
    @classmethod
    def _drop_blanks(cls, settings: object) -> object:
        if isinstance(settings, dict):
            return {key: value for key, value in settings.items() if value not in (None, "")}
        return settings

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        """Of each agent, by its name in lower case."""
        versions: dict[str, list[str]] = {}
        for agent in self.agents:
            versions.setdefault(agent.name.lower(), []).append(agent.version)
        return versions

    @cached_property
    def copies(self) -> dict[str, Copy]:
        """The definitions, by name in lower case."""
        return {copy.name.lower(): copy for copy in self.definitions}

    @property
    def failed_builds(self) -> list[Build]:
        return [build for build in self.builds if build.has_failed]

    def lacks_repository(self, workspace: str) -> bool:
        """A daemon of the first release does not say."""
        return self.repositories is not None and workspace not in self.repositories

    def layer(self, agent: str) -> Layer:
        """The machine's own values for an agent."""
        prefix = f"agents.{agent}."
        return {
            key[len(prefix) :]: self._masked(key) if text == MASK else Value(text)
            for key, text in self.settings.items()
            if key.lower().startswith(prefix)
        }

    def _masked(self, key: str) -> Value:
        known = self.hidden.get(key)
        return Value.masked(known.fault, known.channels) if known else Value.masked()
