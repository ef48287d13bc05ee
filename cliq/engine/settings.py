"""The settings of one run: the Hub's, which stay in memory, over this machine's."""

import os
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from cliq.core.errors import CliqError
from cliq.core.limits import TooLargeError
from cliq.core.pricing import Price, Prices
from cliq.core.redaction import Redactor
from cliq.core.secrecy import looks_secret
from cliq.core.settings.pasting import read_servers
from cliq.core.settings.resolution import Resolution, Value, resolve
from cliq.core.settings.servers import Servers
from cliq.core.settings.visibility import resolution_shown_to_members
from cliq.core.spec import ANY_SERVER, AgentSpec
from cliq.core.teams import Plan
from cliq.engine.invocation.cortex import LocalStore, Store
from cliq.machine import credentials, environment
from cliq.machine.agents_path import AgentsPath
from cliq.machine.settings import LocalSettings
from cliq.protocol.commands import Limits

ByAgent = Mapping[str, Mapping[str, str]]


@dataclass
class RunSettings:
    """Agents are keyed by their names in lower case."""

    # Both only grow, since a secret that was replaced may still be in the run's files.
    secrets: set[str] = field(default_factory=set, repr=False)  # those that the run was given
    other_secrets: set[str] = field(default_factory=set, repr=False)  # the machine's
    hub: ByAgent = field(default_factory=dict, repr=False)
    local: ByAgent = field(default_factory=dict, repr=False)
    resolved: ByAgent = field(default_factory=dict, repr=False)
    shared: Mapping[str, str] | None = field(default=None, repr=False)  # once a Hub has sent them
    limits: Limits | None = None  # the Hub's, if it has said them
    prices: dict[str, Price] = field(default_factory=dict)  # the org's own
    fetch_token: Callable[[str, str], Awaitable[str]] | None = None  # from the Hub
    cortex: Store = field(default_factory=LocalStore)  # a daemon's runs have the Hub's

    def __post_init__(self) -> None:
        self.redactor = Redactor(self.secrets, self.other_secrets)
        # Its phases mostly need the same one. This cache ends with the run, as its secrets must.
        self.redactor_for = lru_cache(8)(Redactor)

    def receive(self, values: ByAgent, secret_keys: Mapping[str, Collection[str]] | None) -> None:
        """Take what the Hub sent with a command. Unless it says which are secrets, names do."""
        self.hub = values
        self._learn(
            {
                text
                for agent, own in values.items()
                for key, text in own.items()
                if (looks_secret(key) if secret_keys is None else key in secret_keys.get(agent, ()))
            },
            set(),
        )

    def receive_prices(self, prices: Prices) -> None:
        """In place, so that they reach an agent that waits at the budget for want of one."""
        self.prices.clear()
        self.prices.update(prices)

    def receive_shared(self, secrets: Mapping[str, str]) -> None:
        self.shared = secrets
        self._learn(set(secrets.values()), set())

    def shared_for(self, plan: Plan) -> Mapping[str, str]:
        """For `{{secrets.NAME}}`. A local run has no Hub's, and takes the variable `NAME`."""
        if self.shared is not None:
            return self.shared
        found = {name: text for name in plan.secrets() if (text := os.environ.get(name))}
        self._learn(set(found.values()), set())
        return found

    def refresh(self, plan: Plan | None, agent: str = "") -> None:
        """Read the machine's settings anew, for a phase of this agent. Raises `CliqError`."""
        path = AgentsPath.configured(lambda warning: None)  # the invocation gives those that matter
        stored = LocalSettings(path.names)
        # Any command could print another agent's secret, so all that are stored here count.
        configured = (name for name in path.names if stored.layer(_unknown(name)))
        in_templates = plan.settings.values() if plan else ()
        named = {(name.agent.lower(), name.key) for name in in_templates}
        local, resolved = {}, {}
        given, others = _machine_secrets(), set(environment.likely_secrets())
        for name in {agent.lower(), *dict(named), *configured} - {""}:
            found = path.resolve(name)
            spec = found.spec if found else _unknown(name)
            layer = stored.layer(spec)
            sent = {key: Value(text) for key, text in self.hub.get(name, {}).items()}
            resolution = resolve(spec, org=sent, local=layer)
            local[name] = {key: value.text or "" for key, value in layer.items()}
            resolved[name] = _texts(resolution)
            others |= _literal_credentials(resolution.servers)
            for key, entry in resolution.entries.items():
                if not (entry.secret and entry.is_stored):
                    continue
                is_used = name == agent.lower() or (name, key) in named
                # Of a key that no manifest here declares, the Hub has said what it is.
                if entry.setting or key not in sent:
                    (given if is_used else others).add(entry.text or "")
                others.add(local[name].get(key, ""))
        self.local, self.resolved = local, resolved
        self._learn(given, others)

    async def get_token(self, agent: str, url: str) -> str:
        """An access token for one of an agent's MCP servers, which is a secret from now on."""
        if self.fetch_token is None:
            raise CliqError("Only a daemon can get one from the Hub.")
        token = await self.fetch_token(agent, url)
        self._learn({token}, set())
        return token

    def _learn(self, given: set[str], others: set[str]) -> None:
        if not (given <= self.secrets and others <= self.other_secrets):
            self.secrets |= given
            self.other_secrets |= others
            self.redactor = Redactor(self.secrets, self.other_secrets)


def _unknown(name: str) -> AgentSpec:
    """Stands for an agent that declares nothing."""
    return AgentSpec(name, version="", description="", agent_type="")


def _texts(resolution: Resolution) -> dict[str, str]:
    """For templates, whose values end up in logs that every member reads."""
    entries = resolution_shown_to_members(resolution).entries
    return {key: each.text for key, each in entries.items() if each.text is not None}


def _literal_credentials(servers: Servers) -> set[str]:
    """Those that the first release did not recognise are still there, and a server may log one."""
    with suppress(TooLargeError):
        return set(read_servers(servers, ANY_SERVER, {}, ()).secrets.values())
    return set()


def _machine_secrets() -> set[str]:
    """Every program inherits the environment, so any could print a key that is kept there."""
    login = credentials.saved_login()
    return {login.token if login else "", *environment.secrets()}
