"""Making an org's agents and teams those of a folder."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from catalog.agents import actions as agents
from catalog.agents.queries import find_version
from catalog.agents.queries import history_of as agent_history
from catalog.teams import actions as teams
from catalog.teams.models import TeamVersion
from catalog.teams.queries import history_of as team_history
from catalog.teams.releases import Release
from cliq.core.documents import Node, normalise
from cliq.core.org_file import ORG_FILE
from cliq.core.versions import rank
from cliq.core.wording import listing
from runs.repository.contents import Contents, FoundAgent, FoundTeam
from runs.repository.plan import Plan


class Versions:
    """Registers and publishes a folder's contents, and removes what they leave no place for."""

    def __init__(self, plan: Plan, contents: Contents) -> None:
        self.plan, self.access, self.org = plan, plan.access, plan.access.org
        self.agents, self.teams = contents.agents, contents.teams
        self._removed: set[str] = set()  # by the names under which teams need them

    def apply(self) -> None:
        """Removals come first, so that a team is checked against the catalog as it will be."""
        if self.plan.is_valid:  # a file that cannot be read is not one that is gone
            self._prune_teams()
            self._prune_agents()
        found = chain.from_iterable(self.agents.values())
        for agent in sorted(found, key=lambda each: (each.spec.key, rank(each.spec.version))):
            with self.plan.step(agent.path):
                self._register(agent)
        for team in self._nested_first():
            with self.plan.step(team.path):
                self._publish(team)

    def refuse_if_needs_removed(self, failing: TeamVersion, path: str | None) -> None:
        """A team that stays must not lose what it needs to pruning."""
        if gone := sorted({need.name for need in failing.needs.all()} & self._removed):
            message = f"`{failing}` needs {listing(gone, 'and')}, which would be removed."
            hint = "Keep that in the folder, or change the team."
            self.plan.refuse(path, "still_needed", message, hint)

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
            self.plan.note("create", "agent", done.version, *was, *self._approvals)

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
                    self.refuse_if_needs_removed(version, found.path)
                self.plan.note("create", "team", ref, *was, *self._approvals)

    def _refuse_used(self, path: str, override: Node, message: str) -> None:
        where = f", which `overrides` in {ORG_FILE} sets" if override["version"].present else ""
        self.plan.refuse(path, "conflict", message, f"Raise the version{where}.")

    @cached_property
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
            done = set(ready)
            waiting = [each for each in waiting if each not in done]
        return ordered

    def _prune_agents(self) -> None:
        for agent in self.org.agents.order_by("key"):
            numbers = [each.spec.version for each in self.agents.get(agent.key, ())]
            if not numbers and self.plan.prune:
                with self.plan.step(None):
                    agents.remove_agent(self.access, agent, force=True)
                    self._note_removal("agent", agent.name, agent.key)
            for newer in agent_history(agent) if numbers and all(numbers) else ():
                if self._is_to_go(str(newer), newer.version, numbers):
                    with self.plan.step(None):
                        agents.remove_agent(self.access, agent, newer, force=True)
                        self._note_removal("agent", f"{agent.name}@{newer.version}", agent.key)

    def _prune_teams(self) -> None:
        in_folder = defaultdict[str, list[str]](list)
        for each in self.teams:
            in_folder[each.source.ref.name].append(each.source.ref.version or "")
        for team in self.org.teams.order_by("name"):
            numbers, label = in_folder[team.name], str(team)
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
