"""`cliq run`."""

import time
import uuid
from contextlib import suppress
from typing import Any

import typer

from cliq.cli.runs import following, memory, requirements
from cliq.cli.runs.checking import RunRequest, show_verdict
from cliq.cli.runs.hub_runs import HubRun
from cliq.cli.runs.local_runs import LocalRun
from cliq.client import RefusedError, UnavailableError
from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.problems import Problem, tally
from cliq.core.teams import TeamRef
from cliq.core.wording import one_line, quote
from cliq.machine import files
from cliq.terminal import output

_PAUSES = (0.2, 1, 3)  # seconds, between tries
_NO_DELAY = ("handed_out", "not_polled")


def enqueue(
    request: RunRequest,
    req: str | None,
    name: str,
    priority: int | None,
    tx_id: str | None,
    *,
    follow: bool,
    as_json: bool,
) -> None:
    requirement, saved = _requirement(req)
    about = {"requirement": requirement, "run_name": name, "priority": priority}
    try:
        queued = _send_once(request, tx_id or str(uuid.uuid4()), **about)
    except RefusedError as refusal:
        if refusal.code == "dispatch_refused":
            _refuse(request, refusal, as_json=as_json)
        raise
    run = HubRun(request.remote.hub, request.remote.org, queued["run_id"], queued["run_name"])
    if not as_json or follow:
        output.say("Queued ", (run.name, "bold"), f" ({run.id}).", err=as_json)
        output.say(queued["run_url"], err=as_json)
    else:
        output.show_json(queued)
    memory.set_last_run(run.hub.address, run.id)
    memory.set_requirement("", in_place_of=saved)
    for warning in () if follow else queued.get("warnings", ()):  # the timeline has them too
        output.warn(f"{warning['message']} {warning['hint']}")
    with suppress(UnavailableError):  # it is queued, and a failure here would say otherwise
        for delay in map(Problem.from_dict, run.call("runs/get_by_id")["waiting_for"]):
            if delay.code not in _NO_DELAY:
                output.warn(f"{delay.message} {delay.hint or ''}".strip())
    if follow:
        following.follow_to_end(run, as_json=as_json)


def run_here(
    team: str,
    inputs: dict[str, str],
    req: str | None,
    name: str,
    org: str | None,
    *,
    worktree: bool,
    ref: str | None,
    budget: Budget,
    as_json: bool,
) -> None:
    from cliq.cli.local import run_team

    if TeamRef.parse(f"@{team}") and not files.expand(team).parent.exists():
        raise CliqError(f"There is no folder {quote(team)}.", f"Did you mean `@{team}`?")
    requirement, saved = _requirement(req)
    earlier = LocalRun.last_from_here()
    # Taken now and given back on a refusal, since the run may last for hours.
    memory.set_requirement("", in_place_of=saved)
    try:
        status = run_team(
            files.expand(team),
            inputs=inputs,
            requirement=requirement,
            run_name=name,
            org=org,
            worktree=worktree,
            ref=ref or "",
            budget=budget,
            as_json=as_json,
        )
    finally:
        if saved and LocalRun.last_from_here() in (None, earlier):
            memory.set_requirement(saved, in_place_of="")
    raise typer.Exit(status)


def _requirement(given: str | None) -> tuple[str, str]:
    """The run's requirement, and the saved one that it uses up, if any."""
    saved = memory.requirement()
    if given is not None:
        return requirements.cleaned(given), ""
    if saved:
        output.say(f"Requirement: {quote(one_line(saved))}", err=True)
    return saved, saved


def _send_once(request: RunRequest, tx_id: str, **about: Any) -> Any:
    """However often it is sent, one `tx_id` makes one run."""
    for pause in _PAUSES:
        with suppress(UnavailableError):
            return request.send("runs/enqueue", tx_id=tx_id, **about)
        time.sleep(pause)
    try:
        return request.send("runs/enqueue", tx_id=tx_id, **about)
    except UnavailableError as error:
        error.hint = f"It may have been queued. Repeat it with `--tx-id {tx_id}` to get one run."
        raise


def _refuse(request: RunRequest, refusal: RefusedError, *, as_json: bool) -> None:
    refused = {"dispatchable": False, "problems": refusal.details["problems"]}
    verdict = request.send("runs/check") | refused
    if as_json:
        output.show_json(verdict)
        raise typer.Exit(1)
    show_verdict(request, verdict, err=True)
    raise CliqError(f"Nothing was run. {request.ref} has {tally(refusal.problems)}.")
