"""Checking a local run as the Hub checks a dispatched one, with every cause named at once."""

import asyncio
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from cliq.cli.remote import Remote
from cliq.cli.team.publishing import LocalTeam
from cliq.core.branches import is_ref
from cliq.core.builtins import builtin_lookup
from cliq.core.errors import CliqError
from cliq.core.limits import TooLargeError
from cliq.core.phases.notices import NOTIFY
from cliq.core.problems import Problem, errors_in, tally
from cliq.core.requirements import Unmet, unmet_setting
from cliq.core.spec import AgentSpec
from cliq.core.teams import TEAM_FILE, AgentRef, CheckedRun, Lookup, Source, TeamRef, check_run
from cliq.core.teams.setting_checks import unfit_settings
from cliq.core.wording import listing, quote
from cliq.engine.git import is_repository
from cliq.engine.invocation import building, launching
from cliq.machine.agents_path import AgentsPath
from cliq.machine.credentials import NotLoggedInError
from cliq.machine.requirements import unmet_here
from cliq.machine.settings import LocalSettings
from cliq.terminal import output


def plan_run(
    path: Path, inputs: Mapping[str, Any], org: str | None, *, as_json: bool
) -> CheckedRun | None:
    """None, with the problems shown, if it cannot run."""
    team = LocalTeam.read(path)
    agents = AgentsPath.configured(cache(output.warn))
    try:
        checked = check_run(team.source, _lookup(team, agents, org), inputs)
    except TooLargeError as error:
        raise CliqError(str(error)) from None
    problems = [*map(_reworded, checked.problems), *_lacks(checked, agents), *_misfits(checked)]
    if not (errors := errors_in(problems)):
        if checked.plan and (labels := checked.plan.labels):
            output.warn(f"A local run ignores `runs_on`, which asks for {listing(labels, 'and')}.")
        return checked
    if as_json:
        output.show_json(team.verdict(errors))
        return None
    for file, group in groupby(errors, lambda problem: problem.file or ""):
        is_own = file in team.source.bundle.files
        shown = [team.placed(problem) if is_own else problem for problem in group]
        output.show_problems(shown, checked.texts.get(file, ""), err=True)
    output.fail(f"Nothing was run. The team has {tally(errors)}.")
    return None


def require_branching(worktree: bool, ref: str) -> None:
    if ref and not worktree:
        raise CliqError("Only a run with a worktree can start from a ref.", "Add --worktree.")
    if ref and not is_ref(ref):
        raise CliqError(f"{quote(ref)} is not the name of a branch or a tag, or a commit's id.")
    if worktree and not is_repository(Path.cwd()):
        raise CliqError("This folder is not a git repository with a commit, so it has no worktree.")


def _misfits(checked: CheckedRun) -> Iterator[Problem]:
    """What cannot be done in this folder, by one person at a terminal."""
    for planned in checked.plan or ():
        for name, phase in planned.team.by_name.items():
            path = f"phases.{name}"
            if planned.controls(phase).worktree and not is_repository(Path.cwd()):
                message = "Its items need worktrees, and this folder is not a git repository."
                yield Problem("error", "workspace_not_repository", message, path, phase=name)
            if not planned.allows_self(phase):
                message = "`allow_self` keeps you from passing it, and here nobody else is asked."
                hint = "Publish the team, and run it on a daemon."
                yield Problem("error", "no_other_reviewer", message, path, phase=name, hint=hint)


def _lookup(team: LocalTeam, agents: AgentsPath, org: str | None) -> Lookup:
    beside = (team.path if team.path.is_dir() else team.path.parent).resolve().parent

    def find_agents(refs: set[AgentRef]) -> dict[AgentRef, AgentSpec]:
        found = {ref: agents.resolve(ref.name, ref.version) for ref in refs}
        return {ref: agent.spec for ref, agent in found.items() if agent}

    def find_team(ref: TeamRef) -> Source | None:
        if builtin := builtin_lookup().teams.get(ref):
            return builtin
        if (beside / ref.name / TEAM_FILE).is_file():
            source = LocalTeam.read(beside / ref.name).source
            own = replace(source.ref, scope=source.ref.scope or ref.scope)
            if ref in (own, own.unpinned):
                return source.called(own)
        try:
            return Remote.connect(org, ref.scope).find_team(ref)
        except NotLoggedInError:
            return None

    def find_teams(refs: set[TeamRef]) -> dict[TeamRef, Source]:
        return {ref: found for ref in refs if (found := find_team(ref))}

    return replace(Lookup.gather([team.source], find_agents, find_teams), other_names=agents.names)


def _reworded(problem: Problem) -> Problem:
    if problem.code == "team_not_found":
        hint = "Put it in a folder of its name beside this team's, or publish it and log in."
        return replace(problem, hint=hint)
    if problem.code in ("agent_not_registered", "agent_version_mismatch"):
        message = problem.message.replace("not registered", "not on the agents path")
        is_guess = (problem.hint or "").startswith("Did you mean")
        fix = problem.hint if is_guess else "Add its folder to CLIQ_AGENTS_PATH."
        return replace(problem, message=message, hint=fix)
    return problem


def _lacks(checked: CheckedRun, agents: AgentsPath) -> Iterator[Problem]:
    """What the machine lacks for the agents and the templates."""
    stored = LocalSettings(agents.names)
    for (name, pin), phase in {(u.spec.name, u.pin): u.phase for u in checked.agent_uses}.items():
        agent = agents.resolve(name, pin)
        if agent and not agent.spec.obstacles:  # the checker has named those
            try:
                found = unmet_here(stored.resolve(agent.spec))
                yield from (_problem(u, phase) for u in found if launching.is_fatal(u, agent))
                launching.command_of(agent)
                asyncio.run(building.prepare(agent, partial(output.say, err=True)))
            except launching.CannotStartError as lack:
                yield Problem("error", lack.code, str(lack), _path_of(phase), phase=phase or None)
    for use in checked.setting_uses:
        unmet = unmet_setting(stored.resolve(use.spec), use.key)
        if unmet and unmet.code != "setting_invalid":  # a template takes any text
            yield _problem(unmet, use.phase)
    for name, phase in checked.secret_uses.items():
        if not os.environ.get(name):
            message = f"A local run reads the secret `{name}` from a variable, which is not set."
            hint = f"Export `{name}`, or run the team on a daemon, which gets the Hub's."
            yield Problem(
                "error", "secret_missing", message, _path_of(phase), phase=phase, hint=hint
            )
    specs = {use.spec.key: use.spec for use in checked.setting_uses}
    specs |= {use.spec.key: use.spec for use in checked.agent_uses}
    entries = cache(lambda agent: stored.resolve(specs[agent]).entries)
    yield from unfit_settings(checked.setting_checks, lambda agent, key: entries(agent).get(key))


def _problem(unmet: Unmet, phase: str) -> Problem:
    hint = f"cliq settings set {unmet.setting}" if unmet.is_setting else None
    return Problem(
        "error", unmet.code, unmet.message, _path_of(phase), phase=phase or None, hint=hint
    )


def _path_of(phase: str) -> str:
    """The team's own notices belong to no phase."""
    return f"phases.{phase}" if phase else NOTIFY
