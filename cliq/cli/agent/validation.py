"""`cliq agent validate`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NoReturn

import typer

from catalog.core.problems import Problem
from catalog.core.wording import listing
from cliq.cli import output
from cliq.cli.agent.lookup import find_manifest
from cliq.cli.team.breaks import show_breaks
from cliq.cli.team.remote import Remote
from cliq.credentials import NotLoggedInError
from cliq.errors import CliqError
from cliq.manifests import ManifestFile


def validate(target: str, org_slug: str | None, *, fail_on_break: bool, as_json: bool) -> None:
    manifest = find_manifest(target, skip_invalid=False)
    spec, problems = manifest.spec, manifest.problems
    if spec is None:
        reject(manifest, problems, as_json=as_json)
    remote, impact = _ask_hub(manifest, org_slug, must_answer=fail_on_break or bool(org_slug))
    if remote and fail_on_break and impact["breaks"]:
        reject_breaking(remote, impact, as_json=as_json)
    if as_json:
        verdict = {"valid": True, "problems": [problem.as_dict() for problem in problems]}
        output.show_json({**verdict, "impact": impact} if remote else verdict)
        return
    output.show_problems(problems, manifest.text)
    if remote:
        show_breaks(remote, impact, "would break")
    remark = f", with {tally(problems)}" if problems else ""
    output.say((f"{spec.name} {spec.version}", "bold"), f" in {manifest.path} is valid{remark}.")


def reject(manifest: ManifestFile, problems: Sequence[Problem], *, as_json: bool) -> NoReturn:
    if as_json:
        output.show_json({"valid": False, "problems": [problem.as_dict() for problem in problems]})
    else:
        output.show_problems(problems, manifest.text)
        output.fail(f"{manifest.path} has {tally(problems)}.")
    raise typer.Exit(1)


def reject_breaking(remote: Remote, impact: dict[str, Any], *, as_json: bool) -> NoReturn:
    if as_json:
        output.show_json({"valid": True, "impact": impact})
    else:
        show_breaks(remote, impact, "would break")
    teams = listing((broken["team"] for broken in impact["breaks"]), "and")
    raise CliqError(f"Refused, because this version would break {teams}.")


def _ask_hub(
    manifest: ManifestFile, org_slug: str | None, *, must_answer: bool
) -> tuple[Remote | None, dict[str, Any]]:
    try:
        remote = Remote.connect(org_slug)
        return remote, remote.call("agents/validate", manifest=manifest.text)["impact"]
    except CliqError as error:
        if must_answer:
            raise
        if not isinstance(error, NotLoggedInError):
            output.warn(f"The Hub was not asked which teams this would break. {error.message}")
        return None, {}


def tally(problems: Sequence[Problem]) -> str:
    counts = sorted(Counter(problem.severity for problem in problems).items())
    return " and ".join(f"{count} {noun}{'s' if count > 1 else ''}" for noun, count in counts)
