"""Reading the agents and teams of a folder."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from catalog.agents import actions as agents
from catalog.teams.releases import Release, name_draft
from cliq.core.documents import Node
from cliq.core.formats import CheckedManifest, Submission, Text
from cliq.core.org_file import ORG_FILE
from cliq.core.problems import Problem
from cliq.core.spec import AgentSpec
from cliq.core.teams import TEAM_FILE, Bundle, BundleError, Source, TeamRef
from cliq.core.wording import quote
from hub.common.errors import InvalidError
from hub.orgs.models import Org
from runs.repository.bodies import AgentFile, Folder, TeamFolder
from runs.repository.plan import Plan


@dataclass(frozen=True)
class FoundAgent:
    path: str
    checked: CheckedManifest
    spec: AgentSpec
    override: Node


@dataclass(frozen=True, eq=False)
class FoundTeam:
    folder: str
    source: Source
    override: Node

    @property
    def path(self) -> str:
        return _within(self.folder, TEAM_FILE)

    def placed(self, problems: Iterable[Problem]) -> Iterator[Problem]:
        """With paths from the top of the repository. A nested team's file keeps its label."""
        for problem in problems:
            file = problem.file or TEAM_FILE
            yield replace(problem, file=file if file[0] == "@" else _within(self.folder, file))


class Contents:
    """The agents and teams that could be read. The problems of the others are in the plan."""

    def __init__(self, plan: Plan, folder: Folder, overrides: Node) -> None:
        self.plan, self.org = plan, plan.access.org
        self.agents = defaultdict[str, list[FoundAgent]](list)  # by key
        self.teams: list[FoundTeam] = []
        self._first_teams: dict[TeamRef, FoundTeam] = {}
        for agent in folder.agents:
            with plan.step(agent.path):
                self._read_agent(agent, overrides[agent.path])
        for team in folder.teams:
            with plan.step(_within(team.path, TEAM_FILE)):
                self._read_team(team, overrides[team.path])
        paths = {each.path for each in folder.agents} | {each.path for each in folder.teams}
        for stray in (each for each in overrides.members() if each.key not in paths):
            plan.warn(stray, "unknown_reference", f"There is no agent or team at {stray.label}.")

    def _read_agent(self, file: AgentFile, override: Node) -> None:
        given, manifest = override.value or {}, file.manifest
        if isinstance(manifest, dict) and "other_files" in given:
            kept = ("other_files", "checksum", "portable_checksum")
            manifest = {**manifest, **{key: given.get(key) for key in kept}}
        named = {key: given[key] for key in ("name", "version", "description") if key in given}
        beside = {role: Text(each.path, each.text) for role, each in file.companions.items()}
        submission = Submission(manifest, file.path, named, beside, may_be_exported=True)
        checked = agents.check_agent(submission)
        if not checked.is_valid:
            self.plan.report(file.path, checked.problems)
        elif (spec := checked.spec) is None:
            raise InvalidError(f"This is a {checked.kind}, and not an agent's manifest.")
        else:
            for other in self.agents[spec.key]:
                # Without a number, each of the two would follow the other at every apply.
                is_unnumbered = not (spec.version and other.spec.version)
                is_rival = is_unnumbered or spec.version == other.spec.version
                if is_rival and other.checked.manifest != checked.manifest:
                    self._refuse_twin(file.path, other.path, spec.name)
                    return
            self.agents[spec.key].append(FoundAgent(file.path, checked, spec, override))

    def _read_team(self, team: TeamFolder, override: Node) -> None:
        given = override.value or {}
        if not all(isinstance(text, str) for text in team.files.values()):
            raise InvalidError("Each of a team's `files` must be text.")
        try:
            bundle = Bundle.from_files(team.files)
        except BundleError as error:
            self.plan.report(_within(team.path, TEAM_FILE), [error.problem])
            return
        draft = name_draft(bundle, name=given.get("name", ""), version=given.get("version", ""))
        source = scoped(self.org, draft)
        if "rules" in given:
            source = Source(source.ref, bundle, int(given["rules"]))
        found = FoundTeam(team.path, source, override)
        twin = self._first_teams.get(source.ref)
        if source.ref.name == TEAM_FILE or not source.ref.version:
            self.plan.report(found.path, found.placed(Release(self.org, source).problems))
        elif twin and not twin.source.bundle.is_same_as(bundle):
            self._refuse_twin(found.path, twin.path, str(source.ref))
        else:
            self.teams.append(found)
            self._first_teams.setdefault(source.ref, found)

    def _refuse_twin(self, path: str, other: str, name: str) -> None:
        hint = f"Give each its own version, or name one under `ignore` in {ORG_FILE}."
        self.plan.refuse(path, "duplicate_name", f"{quote(other)} is {quote(name)} too.", hint)


def _within(folder: str, file: str) -> str:
    return posixpath.normpath(posixpath.join(folder, file))


def scoped(org: Org, draft: Source) -> Source:
    return draft.called(replace(draft.ref, scope=draft.ref.scope or org.slug))
