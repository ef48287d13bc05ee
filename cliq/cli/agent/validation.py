"""`cliq agent validate`."""

from collections.abc import Sequence
from typing import Any, NoReturn

import typer

from cliq.cli.agent.drafts import Draft
from cliq.cli.remote import Remote
from cliq.cli.team.breaks import show_breaks
from cliq.core.errors import CliqError
from cliq.core.problems import Problem, errors_in, tally
from cliq.core.wording import listing
from cliq.machine.credentials import NotLoggedInError
from cliq.terminal import output


def validate(
    drafts: Sequence[Draft], org_slug: str | None, *, fail_on_break: bool, as_json: bool
) -> None:
    if any(errors_in(draft.problems) for draft in drafts):
        reject([(draft, draft.problems) for draft in drafts], as_json=as_json)
    remote, impact = _ask_hub(drafts, org_slug, must_answer=fail_on_break or bool(org_slug))
    if remote and fail_on_break and impact["breaks"]:
        reject_breaking(remote, impact, as_json=as_json)
    if as_json:
        problems = [problem.as_dict() for draft in drafts for problem in draft.problems]
        verdict = {"valid": True, "problems": problems}
        output.show_json({**verdict, "impact": impact} if remote else verdict)
        return
    if remote:
        show_breaks(remote, impact, "would break")
    for draft in drafts:
        draft.show(draft.problems)
        remark = f", with {tally(draft.problems)}" if draft.problems else ""
        output.say((draft.label, "bold"), f" in {draft.place} is valid{remark}.")


def reject(verdicts: Sequence[tuple[Draft, Sequence[Problem]]], *, as_json: bool) -> NoReturn:
    if as_json:
        said = [problem.as_dict() for _, problems in verdicts for problem in problems]
        output.show_json({"valid": False, "problems": said})
        raise typer.Exit(1)
    for draft, problems in verdicts:
        draft.show(problems)
        if errors_in(problems):
            output.fail(f"{draft.place} has {tally(problems)}.")
    raise typer.Exit(1)


def reject_breaking(remote: Remote, impact: dict[str, Any], *, as_json: bool) -> NoReturn:
    if as_json:
        output.show_json({"valid": True, "impact": impact})
    else:
        show_breaks(remote, impact, "would break")
    teams = listing((broken["team"] for broken in impact["breaks"]), "and")
    raise CliqError(f"Refused, because this version would break {teams}.")


def _ask_hub(
    drafts: Sequence[Draft], org_slug: str | None, *, must_answer: bool
) -> tuple[Remote | None, dict[str, Any]]:
    try:
        remote = Remote.connect(org_slug)
        impacts = [remote.call("agents/validate", **draft.body)["impact"] for draft in drafts]
        return remote, {"breaks": [broken for impact in impacts for broken in impact["breaks"]]}
    except CliqError as error:
        if must_answer:
            raise
        if not isinstance(error, NotLoggedInError):
            output.warn(f"The Hub was not asked which teams this would break. {error.message}")
        return None, {}
