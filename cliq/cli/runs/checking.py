"""A run that is asked of the Hub, and the Hub's verdict on it: `cliq check`."""

import os
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import typer

from cliq.cli.daemon.finding import daemon_id_of
from cliq.cli.remote import Remote
from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.problems import Problem, tally
from cliq.core.teams import TEAM_FILE, TeamRef
from cliq.terminal import output


def is_path(team: str) -> bool:
    """A bare word is a published team, unless a folder of that name holds a team."""
    if team.startswith("@"):
        return False
    is_spelled_so = "/" in team or "." in team.partition("@")[0]
    # Path.is_file raises for a name that is too long.
    return is_spelled_so or os.path.isfile(f"{team}/{TEAM_FILE}")  # noqa: PTH113


@dataclass(frozen=True)
class RunRequest:
    remote: Remote
    ref: TeamRef
    body: dict[str, Any]

    @classmethod
    def of(
        cls,
        label: str,
        inputs: dict[str, str],
        org_slug: str | None,
        realm_slug: str | None,
        daemon: str | None,
        workspace: str | None,
    ) -> Self:
        remote, ref = Remote.for_team(label, org_slug)
        realm_id = remote.realm_id(realm_slug)
        daemon_id = None if daemon is None else daemon_id_of(remote, realm_id, daemon)
        place = {"realm_id": realm_id, "daemon_id": daemon_id, "workspace": workspace}
        return cls(remote, ref, {"team": str(ref), "inputs": inputs, **place})

    def on_branch(self, worktree: bool, ref: str | None) -> Self:
        request = replace(self, body={**self.body, "worktree": worktree, "ref": ref})
        # An older Hub would ignore the field, and run the team in the owner's checkout.
        if worktree and "worktree" not in request.send("runs/check"):
            raise CliqError("This Hub is too old to give a run a worktree.", "Upgrade the Hub.")
        return request

    def within(self, budget: Budget) -> Self:
        if not budget:
            return self
        request = replace(self, body={**self.body, "budget": budget.as_dict()})
        if "budget" not in request.send("runs/check"):  # it would run without a limit
            raise CliqError("This Hub is too old to give a run a budget.", "Upgrade the Hub.")
        return request

    def send(self, route: str, **more: Any) -> Any:
        return self.remote.call(route, **self.body, **more)


def check(request: RunRequest, *, as_json: bool) -> None:
    verdict = request.send("runs/check")
    problems = [*map(Problem.from_dict, verdict["problems"])]
    if as_json:
        output.show_json(verdict)
    else:
        show_verdict(request, verdict)
        if not verdict["dispatchable"]:
            raise CliqError(f"{request.ref} cannot run: it has {tally(problems)}.")
        remark = f", with {tally(problems)}" if problems else ""
        output.say((str(request.ref), "bold"), f" can run{remark}.")
    raise typer.Exit(0 if verdict["dispatchable"] else 1)


def show_verdict(request: RunRequest, verdict: dict[str, Any], *, err: bool = False) -> None:
    """The problems, with the published lines that they point at, and then each daemon's."""
    problems = [*map(Problem.from_dict, verdict["problems"])]
    is_placed = any(problem.line for problem in problems)
    texts = request.remote.download(request.ref).bundle.files if is_placed else {}
    for file, group in groupby(problems, lambda problem: problem.file or ""):
        output.show_problems(group, texts.get(file, ""), err=err)
    for daemon in verdict["daemons"]:
        place = f"daemon {daemon['name']}"
        lacks = [replace(Problem.from_dict(each), path=place) for each in daemon["problems"]]
        output.show_problems(lacks, "", err=err)
