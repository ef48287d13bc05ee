"""What a run asks of a machine: agents in certain versions, settings, and the daemon's features."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from catalog.agents.models import AgentVersion
from catalog.agents.queries import versions_named
from cliq.core.formats import load_spec
from cliq.core.settings.types import without_types
from cliq.core.spec import AgentSpec
from cliq.core.teams import AgentUse, CheckedRun
from cliq.core.teams.setting_checks import SettingCheck
from cliq.protocol.features import Feature, needed_by
from cliq.protocol.inventory import Copy, Inventory
from hub.orgs.models import Org


@dataclass(frozen=True)
class AgentNeed:
    agent: str  # its name in lower case
    phase: str  # the first that uses it
    versions: list[str]  # any of them will do; the run was checked against the first
    # Of the first, if it is in another product's format.
    runner: str = ""
    checksum: str = ""
    must_match: bool = False
    is_pinned: bool = False

    @classmethod
    def of(
        cls, spec: AgentSpec, others: Iterable[str], phase: str = "", pin: str | None = None
    ) -> Self:
        must_match = bool(spec.required_checksum)
        versions = [spec.version, *(() if pin or must_match else others)]
        runner = spec.runner.feature if spec.runner else ""
        return cls(spec.key, phase, versions, runner, spec.checksum, must_match, bool(pin))

    def version_in(self, inventory: Inventory | None) -> str | None:
        if inventory and (copy := inventory.copies.get(self.agent)):
            return self._version_of(copy)
        if inventory and self.runner:
            return None
        held = inventory.versions.get(self.agent, []) if inventory else self.versions
        return next((version for version in held if version in self.versions), None)

    def _version_of(self, copy: Copy) -> str | None:
        """Without a version of its own, it is known by its checksum, or taken for the latest."""
        if copy.fault_code or copy.runner != self.runner:
            return None
        if copy.version and not self.must_match:
            return copy.version if copy.version in self.versions else None
        will_do = copy.checksum == self.checksum or not (self.must_match or self.is_pinned)
        return self.versions[0] if will_do else None


@dataclass(frozen=True)
class SettingNeed:
    agent: str
    phase: str
    version: str
    key: str


@dataclass(frozen=True)
class Needs:
    """It carries its manifests, so that a queued run does not depend on the catalog."""

    agents: list[AgentNeed]
    settings: list[SettingNeed]
    manifests: Mapping[str, Any]  # `[manifest, format]`, by `agent@version`
    features: Mapping[str, str]  # each with a phase that needs it, unless the order does
    checks: list[SettingCheck]  # of the settings' values
    typed: list[str]  # the manifests whose settings have types
    server: str = ""  # in the test of an MCP server, which needs nothing else of its agent
    # The shared secrets that templates name, each with a phase that reads it.
    secrets: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)  # each with a team that asks for it

    @classmethod
    def of(
        cls, org: Org, run: CheckedRun, inventories: Iterable[Inventory], *, worktree: bool
    ) -> Self:
        """An agent that is not pinned may be any version in these inventories that passes too."""
        uses: dict[tuple[str, str | None], AgentUse] = {}
        for use in run.agent_uses:
            if use.spec.agent_type != "meta":  # a daemon runs nested teams itself
                uses.setdefault((use.spec.key, use.pin), use)
        settings = {
            (use.spec.key, use.key): SettingNeed(use.spec.key, use.phase, use.spec.version, use.key)
            for use in reversed(run.setting_uses)
        }
        held = {
            (agent, version)
            for inventory in inventories
            for each in (*inventory.agents, *inventory.definitions)
            for agent, version in [(each.name.lower(), each.version)]
            if (agent, None) in uses
        }
        checked = {(use.spec.key, use.spec.version) for use in run.agent_uses}
        checked |= {(need.agent, need.version) for need in settings.values()}
        rows = _registered(org, held | checked)

        others: dict[str, list[str]] = {}
        for agent, version in sorted(held & rows.keys()):
            is_planned = version == uses[agent, None].spec.version
            if not is_planned and not run.errors_with(rows[agent, version].spec):
                others.setdefault(agent, []).append(version)
        agents = [
            AgentNeed.of(use.spec, others.get(agent, ()), use.phase, pin)
            for (agent, pin), use in uses.items()
        ]
        manifests = {f"{a}@{v}": [row.manifest, row.format] for (a, v), row in sorted(rows.items())}
        features = needed_by(run.plan) if run.plan else {}
        features |= {need.runner: need.phase for need in agents if need.runner}
        if worktree:
            features[Feature.WORKTREE] = ""
        typed = [f"{a}@{v}" for (a, v), row in sorted(rows.items()) if row.has_typed_settings]
        return cls(
            agents,
            list(settings.values()),
            manifests,
            features,
            run.setting_checks,
            typed,
            secrets=run.secret_uses,
            labels=run.plan.labels if run.plan else {},
        )

    def with_feature(self, feature: Feature) -> Self:
        return replace(self, features={feature: "", **self.features})

    @property
    def agent_keys(self) -> set[str]:
        return {need.agent for need in self.agents} | {need.agent for need in self.settings}

    @cached_property
    def specs(self) -> Mapping[str, AgentSpec]:
        specs = {label: load_spec(*manifest) for label, manifest in self.manifests.items()}
        return {at: spec if at in self.typed else without_types(spec) for at, spec in specs.items()}

    def spec(self, agent: str, version: str) -> AgentSpec:
        return self.specs[f"{agent}@{version}"]

    def to_text(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def from_text(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(
            [AgentNeed(**need) for need in stored["agents"]],
            [SettingNeed(**need) for need in stored["settings"]],
            stored["manifests"],
            stored.get("features", {}),
            [SettingCheck.from_dict(check) for check in stored.get("checks", [])],
            stored.get("typed", []),
            stored.get("server", ""),
            secrets=stored.get("secrets", {}),
            labels=stored.get("labels", {}),
        )


def _registered(org: Org, wanted: set[tuple[str, str]]) -> dict[tuple[str, str], AgentVersion]:
    rows = versions_named(org, {agent for agent, _ in wanted}, {number for _, number in wanted})
    found = {(row.agent.key, row.version): row for row in rows}
    return {place: row for place, row in found.items() if place in wanted}
