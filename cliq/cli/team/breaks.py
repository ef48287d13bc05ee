"""Showing the teams that a new version of an agent or nested team breaks."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from cliq.cli.remote import Remote
from cliq.core.problems import Problem
from cliq.core.teams import TeamRef
from cliq.terminal import output


def show_breaks(remote: Remote, impact: Mapping[str, Any], verb: str) -> None:
    """Each problem under its line, which comes from the team's files on the Hub."""

    @cache
    def files_of(label: str) -> Mapping[str, str]:
        ref = TeamRef.parse(label)
        source = remote.find_team(ref) if ref else None
        return source.bundle.files if source else {}

    for broken in impact["breaks"]:
        team = f"{broken['team']}@{broken['version']}"
        output.say(f"This version {verb} ", (team, "bold"), ":")
        for problem in map(Problem.from_dict, broken["problems"]):
            file = problem.file or ""
            file = file if file.startswith("@") else f"{team}/{file}"
            scope, name, path = file.split("/", 2)
            text = files_of(f"{scope}/{name}").get(path, "")
            output.show_problems([replace(problem, file=file)], text)
