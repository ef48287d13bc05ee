"""Making an org's agents and teams those of a folder."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from catalog.agents import actions as agents
from catalog.agents.queries import find_version
from catalog.agents.queries import history_of as agent_history
from catalog.teams import actions as teams
from catalog.teams.models import TeamVersion
from catalog.teams.queries import history_of as team_history
from catalog.teams.releases import Release, name_draft
from cliq.core.documents import Node, normalise
from cliq.core.formats import CheckedManifest, Submission, Text
from cliq.core.org_file import ORG_FILE
from cliq.core.problems import Problem
from cliq.core.spec import AgentSpec
from cliq.core.teams import TEAM_FILE, Bundle, BundleError, Source
from cliq.core.versions import rank
from cliq.core.wording import listing, quote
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


@dataclass(frozen=True)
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


class Versions:
    """The agents and teams that could be read. The problems of the others are in the plan."""

    def __init__(self, plan: Plan, folder: Folder, overrides: Node) -> None:
        self.plan, self.access, self.org = plan, plan.access, plan.access.org
        self.agents: list[FoundAgent] = []
        self.teams: list[FoundTeam] = []
        self._removed: set[str] = set()  # by the names under which teams need them
        for agent in folder.agents:
            with plan.step(agent.path):
                self._read_agent(agent, overrides[agent.path])
        for team in folder.teams:
            with plan.step(_within(team.path, TEAM_FILE)):
                self._read_team(team, overrides[team.path])
        paths = {each.path for each in folder.agents} | {each.path for each in folder.teams}
        for stray in (each for each in overrides.members() if each.key not in paths):
            plan.warn(stray, "unknown_reference", f"There is no agent or team at {stray.label}.")

    def apply(self) -> None:
        """Removals come first, so that a team is checked against the catalog as it will be."""
        if self.plan.is_valid:  # a file that cannot be read is not one that is gone
            self._settle_teams()
            self._settle_agents()
        for agent in sorted(self.agents, key=lambda each: (each.spec.key, rank(each.spec.version))):
            with self.plan.step(agent.path):
                self._register(agent)
        for team in self._nested_first():
            with self.plan.step(team.path):
                self._publish(team)

    def refuse_if_bereft(self, failing: TeamVersion, path: str | None) -> None:
        """A team that stays must not lose what it needs to pruning."""
        if gone := sorted({need.name for need in failing.needs.all()} & self._removed):
            message = f"`{failing}` needs {listing(gone, 'and')}, which would be removed."
            hint = "Keep that in the folder, or change the team."
            self.plan.refuse(path, "still_needed", message, hint)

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
            for other in (each for each in self.agents if each.spec.key == spec.key):
                # Without a number, each of the two would follow the other at every apply.
                is_unnumbered = not (spec.version and other.spec.version)
                is_rival = is_unnumbered or spec.version == other.spec.version
                if is_rival and other.checked.manifest != checked.manifest:
                    self._refuse_twin(file.path, other.path, spec.name)
                    return
            self.agents.append(FoundAgent(file.path, checked, spec, override))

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
        twin = next((each for each in self.teams if each.source.ref == source.ref), None)
        if source.ref.name == TEAM_FILE or not source.ref.version:
            self.plan.report(found.path, found.placed(Release(self.org, source).problems))
        elif twin and not twin.source.bundle.is_same_as(bundle):
            self._refuse_twin(found.path, twin.path, str(source.ref))
        else:
            self.teams.append(found)

    def _refuse_twin(self, path: str, other: str, name: str) -> None:
        hint = f"Give each its own version, or name one under `ignore` in {ORG_FILE}."
        self.plan.refuse(path, "duplicate_name", f"{quote(other)} is {quote(name)} too.", hint)

    def _register(self, found: FoundAgent) -> None:
        if self._is_only_another_checkout(found):
            return
        forecast = agents.forecast(self.org, found.checked, force=False)
        if forecast.outcome is None:
            reason = forecast.conflict.partition(". ")[0].removesuffix(".")
            self._refuse_used(found.path, found.override, f"{reason}.")
        elif forecast.outcome is not agents.Outcome.UNCHANGED:
            before = self.org.agents.filter(key=found.spec.key).values_list("latest__version")
            was = [f"The latest was {version}." for (version,) in before]
            done = agents.register_agent(self.access, found.checked)
            self.plan.report(found.path, done.problems)
            self.plan.note("create", "agent", done.version, *was, *self._approvals())

    def _is_only_another_checkout(self, found: FoundAgent) -> bool:
        """Git on Windows changes the line ends of a blueprint's files, and so CLIO's checksum."""
        if found.checked.format != "clio":
            return False
        stored = find_version(self.org, found.spec.key, found.spec.version or None)
        if stored is None or stored.format != found.checked.format:
            return False
        old, new = _portable(stored.manifest), _portable(found.checked.manifest)
        return old == new and stored.spec.checksum == found.spec.checksum

    def _publish(self, found: FoundTeam) -> None:
        ref = found.source.ref
        rows = TeamVersion.objects.filter(team__org=self.org, team__name=ref.name)
        used = rows.filter(version=ref.version).first() if ref.scope == self.org.slug else None
        if used and used.withdrawn_at:
            message = f"`{ref}` was withdrawn, and its number stays used."
            self._refuse_used(found.path, found.override, message)
        elif used and not used.source.bundle.is_same_as(found.source.bundle):
            message = f"`{ref}` is already published with other files."
            self._refuse_used(found.path, found.override, message)
        elif not used:
            release = Release(self.org, found.source)
            self.plan.report(found.path, found.placed(problems := release.problems))
            if not any(problem.is_error for problem in problems):
                was = [f"It follows {release.previous.version}."] if release.previous else []
                version, _ = teams.publish_team(self.access, release)
                if release.checked.blockers:
                    self.refuse_if_bereft(version, found.path)
                self.plan.note("create", "team", ref, *was, *self._approvals())

    def _refuse_used(self, path: str, override: Node, message: str) -> None:
        where = f", which `overrides` in {ORG_FILE} sets" if override["version"].present else ""
        self.plan.refuse(path, "conflict", message, f"Raise the version{where}.")

    def _approvals(self) -> list[str]:
        restricted = self.org.realms.filter(is_restricted=True).order_by("slug")
        slugs = [realm.slug for realm in restricted if self.access.may_use(realm)]
        return [f"This approves it for {listing(slugs, 'and')}."] if slugs else []

    def _nested_first(self) -> list[FoundTeam]:
        """A cycle is cut anywhere, and left for the checker to report."""
        waiting = sorted(
            self.teams, key=lambda each: (each.source.ref.name, rank(each.source.ref.version or ""))
        )
        ordered: list[FoundTeam] = []
        while waiting:
            pending = {r for each in waiting for r in (each.source.ref, each.source.ref.unpinned)}
            ready = [each for each in waiting if pending.isdisjoint(each.source.team_refs)]
            ordered += (ready := ready or waiting[:1])
            waiting = [each for each in waiting if not any(each is done for done in ready)]
        return ordered

    def _settle_agents(self) -> None:
        for agent in self.org.agents.order_by("key"):
            numbers = [each.spec.version for each in self.agents if each.spec.key == agent.key]
            if not numbers and self.plan.prune:
                with self.plan.step(None):
                    agents.remove_agent(self.access, agent, force=True)
                    self._note_removal("agent", agent.name, agent.key)
            for newer in agent_history(agent) if numbers and all(numbers) else ():
                if self._is_to_go(str(newer), newer.version, numbers):
                    with self.plan.step(None):
                        agents.remove_agent(self.access, agent, newer, force=True)
                        self._note_removal("agent", f"{agent.name}@{newer.version}", agent.key)

    def _settle_teams(self) -> None:
        for team in self.org.teams.order_by("name"):
            refs = (each.source.ref for each in self.teams)
            numbers, label = [r.version or "" for r in refs if r.name == team.name], str(team)
            if not numbers and self.plan.prune:
                with self.plan.step(None):
                    teams.delete_team(self.access, team, force=True)
                    self._note_removal("team", label, label)
            for newer in team_history(team) if numbers else ():
                if self._is_to_go(str(newer), newer.version, numbers):
                    with self.plan.step(None):
                        teams.withdraw_version(self.access, newer, force=True)
                        self._note_removal("team", str(newer), label, "Its number stays used.")

    def _is_to_go(self, label: str, version: str, in_folder: Sequence[str]) -> bool:
        """Older versions are history. A newer one would be run in place of the folder's."""
        is_newer = rank(version) > max(map(rank, in_folder))
        if is_newer and not self.plan.prune:
            message = f"The org has `{label}`, which is newer than the folder's and so is used."
            self.plan.warn(None, "newer_version", message, "`--prune` removes it.")
        return is_newer and self.plan.prune

    def _note_removal(self, kind: str, label: str, needed_as: str, *details: str) -> None:
        self._removed.add(needed_as)
        self.plan.note("remove", kind, label, *details)


def _portable(blueprint: dict[str, Any]) -> dict[str, Any]:
    files = {path: normalise(text) for path, text in blueprint["files"].items()}
    return {**blueprint, "files": files, "checksum": None, "portable_checksum": None}


def _within(folder: str, file: str) -> str:
    return posixpath.normpath(posixpath.join(folder, file))


def scoped(org: Org, draft: Source) -> Source:
    return draft.called(replace(draft.ref, scope=draft.ref.scope or org.slug))
