"""What a machine lacks for a run, and which of the Hub's values it must be sent."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from catalog.oauth.queries import Grants
from catalog.settings.queries import StoredValues
from cliq.core.problems import Problem
from cliq.core.requirements import (
    ALLOW_ALL_TOOLS,
    unmet_by_machine,
    unmet_by_servers,
    unmet_oauth,
    unmet_setting,
)
from cliq.core.secrecy import MASK, looks_secret
from cliq.core.settings.resolution import NOTHING, Entry, Resolution, Source
from cliq.core.settings.servers import SERVERS_KEY, dump_servers
from cliq.core.settings.visibility import text_shown_to_members
from cliq.core.spec import AgentSpec
from cliq.core.teams.setting_checks import unfit_settings
from cliq.core.versions import rank
from cliq.core.wording import listing, one_line
from cliq.protocol import features
from cliq.protocol.inventory import Build, Inventory
from hub.client.install import install_command
from hub.orgs.models import Realm
from runs.daemons.models import Daemon
from runs.daemons.programs import Programs
from runs.dispatch.copies import copy_lack, further_needs
from runs.dispatch.needs import AgentNeed, Needs
from runs.dispatch.secrets import SharedSecrets
from runs.dispatch.workspaces import daemon_problems

_LONGEST_CAUSE = 500

needs_from = lru_cache(64)(Needs.from_text)


@dataclass(frozen=True)
class Wanted:
    """A setting that the run reads."""

    agent: str
    phase: str
    key: str
    now: Resolution
    is_required: bool
    in_template: bool = False

    @property
    def entry(self) -> Entry | None:
        return self.now.entries.get(self.key)


class Fitness:
    """One run's needs against one realm's values as they are now. It makes one query."""

    def __init__(self, needs: Needs, realm: Realm) -> None:
        self._needs, self._realm = needs, realm
        self._stored = StoredValues(realm.org, needs.agent_keys)
        self._grants = Grants(realm.org)
        self._lacks: dict[str, list[Problem]] = {}
        self._resolutions: dict[Hashable, Resolution] = {}
        self._servers: dict[str, list[tuple[AgentNeed, Resolution]]] = {}
        self._mistaken: dict[str, set[str]] = {}

    def lacks(self, daemon: Daemon, workspace: str) -> list[Problem]:
        """Without an inventory, a daemon is taken to have everything but settings of its own."""
        inventory = daemon.inventory
        if faults := faults_of(daemon):
            return faults
        if daemon.inventory_json not in self._lacks:  # a fleet's machines are mostly alike
            found = [*self._missing_parts(inventory), *self.unusable_settings(inventory)]
            self._lacks[daemon.inventory_json] = found
        problems = missing_labels(self._needs, daemon)
        problems += [*self.missing_features(daemon), *self._missing_programs(daemon)]
        problems += self._lacks[daemon.inventory_json]
        if workspace and inventory:
            problems += daemon_problems(self._needs, workspace, inventory)
        return problems

    def older_copies(self, daemon: Daemon) -> Iterator[Problem]:
        """Its agents that will do, but are not the latest. A pin wants no other version."""
        for need in self._needs.agents:
            held, latest = need.version_in(daemon.inventory), need.versions[0]
            if held and rank(held) < rank(latest):
                name = self._needs.spec(need.agent, held).name
                message = f"It has `{name}` {held}, and the latest registered is {latest}."
                hint = f"Update its copy, or pin `{name}@{latest}` to keep the run from it."
                yield Problem("warning", "agent_outdated", message, phase=need.phase, hint=hint)

    def unusable_settings(self, inventory: Inventory | None) -> list[Problem]:
        """With that machine's own values, or with the Hub's alone."""
        problems: dict[str, Problem] = {}
        entries = {}
        for wanted in self._wanted(inventory):
            entries[wanted.agent, wanted.key] = wanted.entry
            if unmet := unmet_setting(wanted.now, wanted.key, is_required=wanted.is_required):
                name = unmet.setting
                hint = f"Set it on the agent's page, or with `cliq settings set {name} --on-hub`."
                hint = ALLOW_ALL_TOOLS if unmet.code == "tools_not_enforced" else hint
                problem = Problem(
                    "error", unmet.code, unmet.message, name, phase=wanted.phase, hint=hint
                )
                problems.setdefault(name, problem)
        unfit = unfit_settings(self._needs.checks, lambda agent, key: entries.get((agent, key)))
        named = SharedSecrets(self._stored, self._realm, self._needs.secrets, {})
        return [*problems.values(), *unfit, *named.unusable(), *self._unconnected(inventory)]

    def shared_secrets(self, inventory: Inventory | None) -> SharedSecrets:
        wanted = self._wanted(inventory)
        linked = {each.entry.link: each.phase for each in wanted if each.entry and each.entry.link}
        return SharedSecrets(self._stored, self._realm, self._needs.secrets, linked)

    def values_for(self, daemon: Daemon) -> tuple[dict[str, dict[str, str]], dict[str, list[str]]]:
        """The Hub's values that the run reads, by agent and key; and which of them are secrets."""
        values: dict[str, dict[str, str]] = {}
        secrets: dict[str, list[str]] = {}
        for wanted in self._wanted(daemon.inventory):
            entry = wanted.entry
            # For a template the default goes too, since the machine may lack that agent.
            withheld = (Source.LOCAL,) if wanted.in_template else (Source.LOCAL, Source.DEFAULT)
            if entry and entry.text is not None and entry.source not in withheld:
                is_servers = entry.key == SERVERS_KEY and wanted.now.spec.mcp
                text = dump_servers(wanted.now.servers) if is_servers else entry.text
                own = values.setdefault(wanted.agent, {})
                if wanted.in_template and entry.key == SERVERS_KEY:  # members read what it prints
                    text = own.get(entry.key) or text_shown_to_members(text, wanted.now.spec.mcp)
                own[entry.key] = text
                if self._is_secret(wanted) and entry.key not in secrets.get(wanted.agent, ()):
                    secrets.setdefault(wanted.agent, []).append(entry.key)
        return values, secrets

    def plain_settings(self, inventory: Inventory | None) -> dict[str, dict[str, str]]:
        """The values that the run would have on that machine, by agent and key. No secrets."""
        values: dict[str, dict[str, str]] = {}
        for wanted in self._wanted(inventory):
            entry = wanted.entry
            if entry and entry.text and not entry.secret and wanted.key != SERVERS_KEY:
                values.setdefault(wanted.agent, {})[wanted.key] = entry.text
        return values

    def oauth_urls(self, daemon: Daemon, agent: str) -> set[str]:
        """Of the servers for which this daemon may be given an agent's access tokens."""
        return {
            server.get("url", "")
            for need, now in self._resolved(daemon.inventory)
            if need.agent == agent and _has_hubs_servers(now)
            for server in now.servers.values()
            if server.get("oauth")
        }

    def redacted_by_mistake(self, daemon: Daemon) -> list[Problem]:
        """Only a warning, since the run is right unless a phase prints the value."""
        if features.Feature.PLAIN_SETTINGS in daemon.features or daemon.inventory is None:
            return []
        if daemon.inventory_json not in self._mistaken:
            self._mistaken[daemon.inventory_json] = {
                f"agents.{wanted.agent}.{wanted.key}"
                for wanted in self._wanted(daemon.inventory)
                if looks_secret(wanted.key) and wanted.entry and wanted.entry.is_stored
                if not self._is_secret(wanted)
            }
        if not (names := sorted(self._mistaken[daemon.inventory_json])):
            return []
        message = (
            f"It is too old for {features.describe(features.Feature.PLAIN_SETTINGS)}, and would "
            f"put `{MASK}` wherever a phase gives the value of {listing(names)}."
        )
        return [Problem("warning", "setting_redacted", message, hint=_upgrade_hint())]

    def _is_secret(self, wanted: Wanted) -> bool:
        """By the Hub's values alone, since an inventory masks any name like `project_key`."""
        if wanted.entry is None or not wanted.entry.secret:
            return False
        on_hub = self._stored.resolve(wanted.now.spec, self._realm).entries.get(wanted.key)
        return on_hub is None or on_hub.secret

    def _wanted(self, inventory: Inventory | None) -> Iterator[Wanted]:
        for need, now in self._resolved(inventory):
            for entry in now.in_use:
                yield Wanted(need.agent, need.phase, entry.key, now, entry.is_required)
        for named in self._needs.settings:
            now = self._resolve(named.agent, named.version, inventory)
            yield Wanted(
                named.agent, named.phase, named.key, now, is_required=True, in_template=True
            )

    def _resolved(self, inventory: Inventory | None) -> Iterator[tuple[AgentNeed, Resolution]]:
        """The settings of each agent, in the version that this machine would run."""
        for need in self._needs.agents:
            version = need.version_in(inventory) or need.versions[0]
            yield need, self._resolve(need.agent, version, inventory)

    def _resolve(self, agent: str, version: str, inventory: Inventory | None) -> Resolution:
        local = inventory.layer(agent) if inventory else NOTHING
        place = (agent, version, *local.items())
        if place not in self._resolutions:
            now = self._stored.resolve(self._needs.spec(agent, version), self._realm, local)
            if _has_hubs_servers(now):
                now = replace(now, servers=self._grants.marked(now.servers, self._realm))
            server = self._needs.server
            self._resolutions[place] = now.for_testing(server) if server else now
        return self._resolutions[place]

    def has_server(self, inventory: Inventory | None) -> bool:
        """Whether the server that is to be tested is enabled, on the Hub or on that machine."""
        return any(now.servers for _, now in self._resolved(inventory))

    def _unconnected(self, inventory: Inventory | None) -> Iterator[Problem]:
        for need, now in self._resolved(inventory):
            for unmet in unmet_oauth(now):
                yield Problem("error", unmet.code, unmet.message, phase=need.phase)
            for name, standing in self._grants.standings(now.servers, self._realm).items():
                if _has_hubs_servers(now) and not standing.is_connected:
                    yield Problem(
                        "error",
                        f"oauth_{standing.status}",
                        f"`{now.spec.name}` has the MCP server `{name}`. {standing.message}",
                        f"agents.{need.agent}.{SERVERS_KEY}.{name}",
                        phase=need.phase,
                        hint="An admin can press Connect on its card, on the agent's MCP tab.",
                    )

    def _with_servers(self, daemon: Daemon) -> list[tuple[AgentNeed, Resolution]]:
        """The agents that have MCP servers on that machine."""
        if daemon.inventory_json not in self._servers:
            found = [(need, now) for need, now in self._resolved(daemon.inventory) if now.servers]
            self._servers[daemon.inventory_json] = found
        return self._servers[daemon.inventory_json]

    def _missing_programs(self, daemon: Daemon) -> Iterator[Problem]:
        for need, now in self._with_servers(daemon):
            for unmet in unmet_by_servers(now, Programs(daemon.programs_digest)):
                hint = "Install it on that machine, or disable the server."
                yield Problem("error", unmet.code, unmet.message, phase=need.phase, hint=hint)

    def _missing_parts(self, inventory: Inventory | None) -> Iterator[Problem]:
        if inventory is None:
            return
        for need in () if self._needs.server else self._needs.agents:
            version = need.version_in(inventory)
            spec = self._needs.spec(need.agent, version or need.versions[0])
            if version is None:
                yield _agent_lack(need, spec, inventory)
                continue
            if copy := inventory.copies.get(need.agent):
                now = self._resolve(need.agent, version, inventory)
                yield from further_needs(need, now, inventory)
                spec = replace(spec, binaries=tuple(copy.binaries))
            for unmet in unmet_by_machine(spec, inventory.binaries, inventory.env):
                yield Problem("error", unmet.code, unmet.message, phase=need.phase)

    def missing_features(self, daemon: Daemon) -> Iterator[Problem]:
        """Some follow from the settings, and so can change after the run was handed out."""
        needed = dict(self._needs.features)
        if features.Feature.REQUIRED_UNLESS not in daemon.features:
            for wanted in self._wanted(daemon.inventory):
                if wanted.entry and wanted.entry.is_excused and wanted.entry.text is None:
                    needed.setdefault(features.Feature.REQUIRED_UNLESS, wanted.phase)
        for need, now in self._with_servers(daemon):
            for each in features.needed_by_servers(now.servers):
                needed.setdefault(each, need.phase)
        for feature, phase in needed.items():
            if feature not in daemon.features:
                message = f"It is too old for {features.describe(feature)}."
                yield Problem(
                    "error", "daemon_outdated", message, phase=phase or None, hint=_upgrade_hint()
                )


def faults_of(daemon: Daemon) -> list[Problem]:
    """What keeps it from running anything, by its own account."""
    hint = "Mend that on its machine. `cliq doctor` there says more."
    faults = daemon.inventory.faults if daemon.inventory else []
    return [Problem("error", "daemon_faulty", fault, hint=hint) for fault in faults]


def missing_labels(needs: Needs, daemon: Daemon) -> list[Problem]:
    if not (missing := [label for label in needs.labels if label not in daemon.labels]):
        return []
    message = " ".join(
        f"It lacks the label `{label}`, which `{needs.labels[label]}` has in `runs_on`."
        for label in missing
    )
    options = " ".join(f"--label {label}" for label in needs.labels)
    hint = f"Start a daemon with `cliqd {options}`."
    return [Problem("error", "label_missing", message, "runs_on", hint=hint)]


def _has_hubs_servers(now: Resolution) -> bool:
    return bool(now.servers) and now.entries[SERVERS_KEY].source is not Source.LOCAL


def _upgrade_hint() -> str:
    return f"Upgrade it with `{install_command()}`, and start `cliqd` again."


def _agent_lack(need: AgentNeed, spec: AgentSpec, inventory: Inventory) -> Problem:
    if build := next((b for b in inventory.builds if b.name.lower() == need.agent), None):
        return _unbuilt(need, spec, build)
    if copy := inventory.copies.get(need.agent):
        return copy_lack(need, spec, copy)
    if need.runner and need.agent in inventory.versions:
        message = f"Its `{spec.name}` is a Cliq agent, and the registered one is {spec.product}'s."
        hint = "Put the registered one first on its agents path."
        return Problem("error", "agent_copy_differs", message, phase=need.phase, hint=hint)
    if held := inventory.versions.get(need.agent):
        has, needs = listing(held, "and"), listing(need.versions)
        message = f"It has `{spec.name}` {has}, and the run needs {needs}."
        hint = "Update its copy, or register the version that it has."
        return Problem("error", "agent_version_mismatch", message, phase=need.phase, hint=hint)
    if spec.entry == "builtin":
        message = f"It does not run the built-in `{spec.name}`."
        hint = "Put an agent of that name on its agents path."
    else:
        message = f"It lacks the agent `{spec.name}`."
        hint = "Put the agent on its agents path."
    return Problem("error", "agent_missing", message, phase=need.phase, hint=hint)


def _unbuilt(need: AgentNeed, spec: AgentSpec, build: Build) -> Problem:
    if build.has_failed:
        cause = one_line(build.error)[:_LONGEST_CAUSE]
        message = f"It could not install the dependencies of `{spec.name}`. {cause}"
        hint = f"See the daemon's page, or run `cliq doctor {spec.name}` on its machine."
        return Problem("error", "agent_build_failed", message, phase=need.phase, hint=hint)
    message = f"It is still installing the dependencies of `{spec.name}`."
    hint = "Try again in a moment."
    return Problem("error", "agent_building", message, phase=need.phase, hint=hint)
