"""Running a team from its files, on this machine, with the engine that the daemon uses."""

import asyncio
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from cliq.cli.local.planning import plan_run, require_branching
from cliq.cli.local.session import UNPAIRED, Session
from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.wording import printable, quote
from cliq.daemon import pairing
from cliq.engine import Journal, RunRecord
from cliq.machine.locks import LockHeldError, holding
from cliq.protocol.plan import write_plan

__all__ = ["resume_run", "run_team"]


def run_team(
    path: Path,
    *,
    inputs: Mapping[str, Any],
    requirement: str = "",
    run_name: str = "",
    org: str | None = None,
    worktree: bool = False,
    ref: str = "",
    budget: Budget | None = None,
    as_json: bool = False,
) -> int:
    """Run the team in a folder, a team.yml or a zip, in the current folder, and wait for its end.

    `inputs` may be text, as typed after `-i`. Settings are this machine's. A nested team is a
    built-in one, or in a folder of its name beside this team's, or else on the Hub (in `org`, if
    you are in several). Reviews and missing inputs are asked for on standard input.
    With `worktree` it works in a worktree of this folder's repository, starting from `ref`.

    It prints all that there is to say: the team's problems, the log as it grows, and the ending.
    With `as_json` those go to stderr, and stdout gets `{run_id, state, error, log, phases}`, or
    `{valid, problems}` if nothing ran. The log is kept at
    `$CLIQ_HOME/logs/runs/<daemon_id>/<run_id>.log`, with `local` as the id of a machine that is
    not paired. A paired machine also reports the run to its Hub.

    Gives the exit status: 0 if the run completed, 130 after Ctrl-C, and otherwise 1.
    Raises `CliqError` if the team's files or the machine's cannot be read.
    """
    require_branching(worktree, ref)
    checked = plan_run(path, inputs, org, as_json=as_json)
    if checked is None or checked.plan is None:
        return 1
    paired = _pairing()
    record = RunRecord(
        daemon_id=paired.daemon_id if paired else UNPAIRED,
        origin="cli",
        is_reported=paired is not None,
        name=run_name,
        plan=write_plan(checked.plan),
        inputs=checked.values,
        requirement=requirement,
        workspace=str(Path.cwd()),
        worktree=worktree,
        ref=ref,
        budget=checked.team.budget.lower(budget or Budget()).as_dict(),
    )
    if paired and paired.org:
        record.url = f"{paired.hub}/orgs/{paired.org}/runs/{record.id}/"
    with closing(Journal.open()) as journal, holding(journal.folder(record.id) / "lock"):
        return asyncio.run(Session(journal, record, paired, as_json=as_json).run())


def resume_run(
    run_id: str,
    *,
    from_phase: str | None = None,
    budget: Budget | None = None,
    as_json: bool = False,
) -> int | None:
    """Go on with a run that `run_team` started, in the folder and with the plan that it had.

    What had finished is not run again, except `from_phase` and what follows it. Gives None, having
    done nothing, if this machine has no such local run. Otherwise it is as `run_team`.
    """
    with closing(Journal.open()) as journal:
        record = journal.record(printable(run_id))
        if record is None or record.origin != "cli":
            return None
        paired = _pairing()
        paired = paired if paired and paired.daemon_id == record.daemon_id else None
        record.is_reported = paired is not None
        try:
            with holding(journal.folder(run_id) / "lock"):
                session = Session(journal, record, paired, as_json=as_json)
                return asyncio.run(session.run(from_phase, budget))
        except LockHeldError:
            raise CliqError(f"The run {quote(run_id)} is still going on.") from None


def _pairing() -> pairing.Pairing | None:
    saved = pairing.saved()
    return saved if saved and saved.token else None
