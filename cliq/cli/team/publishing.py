"""`cliq team validate` and `publish`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NoReturn, Self

import typer

from cliq.cli.remote import Remote
from cliq.cli.team.breaks import show_breaks
from cliq.cli.team.lookup import lookup_for
from cliq.client import RefusedError
from cliq.core.errors import CliqError
from cliq.core.limits import TooLargeError
from cliq.core.problems import Problem, errors_in, tally
from cliq.core.teams import TEAM_FILE, Bundle, BundleError, Lookup, Source, TeamRef, check_team
from cliq.machine.agents_path import AgentsPath
from cliq.machine.credentials import NotLoggedInError
from cliq.terminal import output

_NO_AGENT = ("agent_not_registered", "agent_version_mismatch")


@dataclass(frozen=True)
class LocalTeam:
    path: Path
    source: Source

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(path, Source.draft(Bundle.from_path(path)))
        except BundleError as error:
            raise CliqError(str(error), error.problem.hint) from None
        except TooLargeError as error:
            raise CliqError(str(error)) from None

    def placed(self, problem: Problem) -> Problem:
        """With its file as a path from the current folder."""
        if problem.file is None:
            return problem
        if self.path.is_dir() or self.path.suffix.lower() == ".zip":
            return replace(problem, file=str(self.path / problem.file))
        file = self.path if problem.file == TEAM_FILE else self.path.parent / problem.file
        return replace(problem, file=str(file))

    def show(self, problems: Iterable[Problem]) -> None:
        for file, group in groupby(problems, lambda problem: problem.file or ""):
            output.show_problems(map(self.placed, group), self.source.bundle.files.get(file, ""))

    def verdict(self, problems: list[Problem]) -> dict[str, Any]:
        placed = [self.placed(problem).as_dict() for problem in problems]
        return {"valid": not errors_in(problems), "problems": placed}

    def reject(self, problems: list[Problem], *, as_json: bool) -> NoReturn:
        if as_json:
            output.show_json(self.verdict(problems))
        else:
            self.show(problems)
            output.fail(f"The team has {tally(problems)}.")
        raise typer.Exit(1)


def validate(path: Path, org_slug: str | None, *, offline: bool, as_json: bool) -> None:
    team = LocalTeam.read(path)
    source, lookup = _look_up(team.source, org_slug, offline=offline)
    problems = [_found_nowhere(problem) for problem in check_team(source, lookup).problems]
    if errors_in(problems):
        team.reject(problems, as_json=as_json)
    if as_json:
        output.show_json(team.verdict(problems))
        return
    team.show(problems)
    remark = f", with {tally(problems)}" if problems else ""
    output.say((source.ref.name, "bold"), f" is valid{remark}.")


def publish(path: Path, org_slug: str | None, *, as_json: bool, **options: str | None) -> None:
    team = LocalTeam.read(path)
    remote = Remote.connect(org_slug, team.source.ref.scope)
    try:
        done = remote.call("teams/publish", files=team.source.bundle.files, **options)
    except RefusedError as refusal:
        if refusal.code == "invalid_team":
            team.reject(refusal.problems, as_json=as_json)
        if refusal.code == "conflict":
            refusal.hint = "Change `version` in team.yml, or add `--bump patch`."
        raise
    ref = TeamRef(done["scope"], done["name"], done["version"])
    done.setdefault("unchanged", False)  # a Hub of the first release does not say
    if as_json:
        output.show_json({**done, "url": remote.page(ref)})
        return
    team.show(map(Problem.from_dict, done["problems"]))
    show_breaks(remote, done["impact"], "breaks")
    if done["unchanged"]:
        output.say((str(ref), "bold"), " has these files already, so nothing was published.")
    else:
        output.say("Published ", (str(ref), "bold"), ".")
    output.say(remote.page(ref))


def _look_up(source: Source, org_slug: str | None, *, offline: bool) -> tuple[Source, Lookup]:
    path = AgentsPath.configured(output.warn)
    try:
        if not offline:
            remote = Remote.connect(org_slug, source.ref.scope)
            scoped = source.called(replace(source.ref, scope=source.ref.scope or remote.org.slug))
            return scoped, lookup_for(scoped, path, remote)
    except CliqError as error:
        if org_slug:
            raise
        if not isinstance(error, NotLoggedInError):
            output.warn(f"Checked without the Hub. {error.message} {error.hint or ''}")
    return source, lookup_for(source, path, None)


def _found_nowhere(problem: Problem) -> Problem:
    """The Hub only warns of an agent that may be registered later. Here, its phase is unchecked."""
    if problem.code not in _NO_AGENT:
        return problem
    message = problem.message.replace("not registered", "neither on the agents path nor registered")
    return replace(problem, severity="error", message=message)
