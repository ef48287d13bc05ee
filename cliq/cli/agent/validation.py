"""`cliq agent validate`."""

from collections import Counter
from collections.abc import Sequence
from typing import NoReturn

import typer

from catalog.core.problems import Problem
from cliq.cli import output
from cliq.cli.agent.lookup import find_manifest
from cliq.manifests import ManifestFile


def validate(target: str, *, as_json: bool) -> None:
    manifest = find_manifest(target, skip_invalid=False)
    spec, problems = manifest.spec, manifest.problems
    if spec is None:
        reject(manifest, problems, as_json=as_json)
    if as_json:
        output.show_json({"valid": True, "problems": [problem.as_dict() for problem in problems]})
        return
    output.show_problems(problems, manifest.text)
    remark = f", with {_tally(problems)}" if problems else ""
    output.say((f"{spec.name} {spec.version}", "bold"), f" in {manifest.path} is valid{remark}.")


def reject(manifest: ManifestFile, problems: Sequence[Problem], *, as_json: bool) -> NoReturn:
    if as_json:
        output.show_json({"valid": False, "problems": [problem.as_dict() for problem in problems]})
    else:
        output.show_problems(problems, manifest.text)
        output.fail(f"{manifest.path} has {_tally(problems)}.")
    raise typer.Exit(1)


def _tally(problems: Sequence[Problem]) -> str:
    counts = sorted(Counter(problem.severity for problem in problems).items())
    return " and ".join(f"{count} {noun}{'s' if count > 1 else ''}" for noun, count in counts)
