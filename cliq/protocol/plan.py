"""A plan as the Hub stores and sends it, and as a daemon's journal keeps it."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, Self

from pydantic import ValidationError

from cliq.core.documents import Document, Node
from cliq.core.errors import CliqError
from cliq.core.teams import (
    FIRST_RULES,
    Bundle,
    Plan,
    PlannedAgent,
    PlannedTeam,
    SettingName,
    TeamInput,
    TeamRef,
)
from cliq.core.teams.handoffs import PlannedHandoff
from cliq.core.teams.reading import scripts_in
from cliq.core.teams.rules import preamble_of
from cliq.core.wording import listing, quote
from cliq.protocol import features
from cliq.protocol.fields import Message

FORMAT = 2


class UnsupportedPlanError(CliqError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "Upgrade cliq on this machine, as the Hub's Daemons tab shows.")


class TeamData(Message):
    scope: str
    name: str
    version: str | None = None
    rules_version: int
    files: dict[str, str]
    # The first release's daemons refuse a key that they do not know inside these two.
    inputs: list[TeamInput]
    agents: dict[str, PlannedAgent]
    nested: dict[str, str]
    # They also ignore `rules_version`, so each command here starts with its preamble.
    definition: dict[str, Any]
    casts: list[tuple[str, list[str | int], str]]
    kept: dict[str, list[str]] = {}
    checksums: dict[str, str] = {}
    handoffs: dict[str, list[PlannedHandoff]] = {}

    @classmethod
    def of(cls, team: PlannedTeam) -> Self:
        return cls(
            scope=team.ref.scope,
            name=team.ref.name,
            version=team.ref.version,
            rules_version=team.rules_version,
            files=dict(team.bundle.files),
            inputs=list(team.inputs),
            agents=dict(team.agents),
            nested=dict(team.nested),
            definition=_with_scripts(
                team.definition, lambda run: preamble_of(run, team.rules_version) + run
            ),
            casts=[(phase, list(path), kind) for (phase, path), kind in team.casts.items()],
            kept={phase: list(names) for phase, names in team.kept.items()},
            checksums=dict(team.checksums),
            handoffs=dict(team.handoffs),
        )

    def to_team(self) -> PlannedTeam:
        return PlannedTeam(
            ref=TeamRef(self.scope, self.name, self.version),
            rules_version=self.rules_version,
            bundle=Bundle(self.files),
            inputs=tuple(self.inputs),
            agents=self.agents,
            nested=self.nested,
            definition=_with_scripts(
                self.definition, lambda run: run.removeprefix(preamble_of(run, self.rules_version))
            ),
            casts={(phase, tuple(path)): kind for phase, path, kind in self.casts},
            kept=self.kept,
            checksums=self.checksums,
            handoffs=self.handoffs,
        )


def _with_scripts(definition: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    copy = deepcopy(dict(definition))
    for script in scripts_in(Node(Document(), copy)):
        script.assign(change(script.value))
    return copy


class PlanData(Message):
    format: int
    features: list[str]  # that a daemon must have to run it
    root: TeamData
    teams: dict[str, TeamData]
    settings: dict[str, tuple[str, str]]


def write_plan(plan: Plan) -> dict[str, Any]:
    data = PlanData(
        format=FORMAT,
        features=sorted(features.needed_by(plan)),
        root=TeamData.of(plan.root),
        teams={label: TeamData.of(team) for label, team in plan.teams.items()},
        settings=dict(plan.settings),
    )
    return data.model_dump()


def read_plan(stored: Any) -> Plan:
    """From any format so far. Raises `CliqError` rather than give a plan that would run wrongly."""
    try:
        data = PlanData.model_validate(_migrated(stored))
    except (ValidationError, LookupError, TypeError, AttributeError):
        raise UnsupportedPlanError("The run's plan cannot be read.") from None
    if unknown := [name for name in data.features if name not in list(features.Feature)]:
        raise UnsupportedPlanError(
            f"The run needs features that are missing: {listing(unknown, 'and')}."
        )
    plan = Plan(
        data.root.to_team(),
        {label: team.to_team() for label, team in data.teams.items()},
        {path: SettingName(*name) for path, name in data.settings.items()},
    )
    for team in plan:
        for phase, kind in team.unknown_phase_types:
            raise UnsupportedPlanError(
                f"The phase {quote(phase)} has the unknown type {quote(kind)}."
            )
    return plan


def _migrated(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    number = stored.get("format", 1)
    if number > FORMAT:
        raise UnsupportedPlanError(f"The run's plan has format {number}, from a newer release.")
    for earlier in range(number, FORMAT):
        stored = {**_MIGRATIONS[earlier](stored), "format": earlier + 1}
    return stored


def _add_rules_and_features(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    rules = {"rules_version": FIRST_RULES}
    teams = {label: rules | team for label, team in stored["teams"].items()}
    return {"features": [], **stored, "root": rules | stored["root"], "teams": teams}


# By the format that each one reads.
_MIGRATIONS: Mapping[int, Callable[[Mapping[str, Any]], Mapping[str, Any]]] = {
    1: _add_rules_and_features
}
