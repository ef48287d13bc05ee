"""The commands that start, watch and steer runs, and their options."""

from pathlib import Path
from typing import Annotated

import typer

from cliq.protocol.states import RunState
from cliq.terminal.options import AsJson, OrgSlug, RealmSlug, Since, Until, day_of, pairs

app = typer.Typer()

RunName = Annotated[
    str | None,
    typer.Argument(
        metavar="RUN",
        help="Its id, the start of that, or its name. By default, the last from this folder.",
    ),
]
Inputs = Annotated[
    list[str] | None,
    typer.Option("--input", "-i", metavar="KEY=VALUE", help="An input. Repeat it for each."),
]
Daemon = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use only the daemon of this name or id.")
]
Workspace = Annotated[
    str | None, typer.Option(metavar="NAME", help="Work in this folder that a daemon offers.")
]
Worktree = Annotated[
    bool, typer.Option("--worktree", help="Work in a git worktree, on a new branch of its own.")
]
Ref = Annotated[
    str | None,
    typer.Option("--ref", metavar="REF", help="Start that branch from this branch, tag or commit."),
]
MaxTokens = Annotated[
    int | None, typer.Option(metavar="COUNT", help="Wait for a person after this many tokens.")
]
MaxCost = Annotated[
    float | None, typer.Option(metavar="USD", help="Wait for a person once it has cost this much.")
]
Follow = Annotated[
    bool,
    typer.Option("--follow", "-f", help="Show the log to the end. Exits 0 only if it completes."),
]


@app.command()
def check(
    team: Annotated[str, typer.Argument(metavar="TEAM", help="[@scope/]name[@version]")],
    inputs: Inputs = None,
    realm: RealmSlug = None,
    daemon: Daemon = None,
    workspace: Workspace = None,
    worktree: Worktree = False,
    ref: Ref = None,
    max_total_tokens: MaxTokens = None,
    max_cost_usd: MaxCost = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a team could run, with every reason why not."""
    from cliq.cli.runs import checking
    from cliq.terminal import budgets

    budget = budgets.of_options(max_total_tokens, max_cost_usd)
    request = checking.RunRequest.of(team, pairs(inputs), org, realm, daemon, workspace)
    checking.check(request.on_branch(worktree, ref).within(budget), as_json=as_json)


@app.command()
def run(
    team: Annotated[
        str, typer.Argument(metavar="TEAM", help="[@scope/]name[@version], or a team's path.")
    ],
    inputs: Inputs = None,
    req: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The requirement, in place of `cliq req`'s.")
    ] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Call the run this.")] = "",
    realm: RealmSlug = None,
    daemon: Daemon = None,
    workspace: Workspace = None,
    worktree: Worktree = False,
    ref: Ref = None,
    max_total_tokens: MaxTokens = None,
    max_cost_usd: MaxCost = None,
    priority: Annotated[int | None, typer.Option(help="A higher one goes first.")] = None,
    tx_id: Annotated[
        str | None, typer.Option(metavar="KEY", help="Queue at most one run under this key.")
    ] = None,
    follow: Follow = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Run a team: a published one on a daemon, or a path here."""
    from cliq.cli.runs import checking, starting
    from cliq.terminal import budgets

    values, budget = pairs(inputs), budgets.of_options(max_total_tokens, max_cost_usd)
    if not checking.is_path(team):
        request = checking.RunRequest.of(team, values, org, realm, daemon, workspace)
        request = request.on_branch(worktree, ref).within(budget)
        starting.enqueue(request, req, name, priority, tx_id, follow=follow, as_json=as_json)
    elif {realm, daemon, workspace, priority, tx_id} == {None}:
        starting.run_here(
            team, values, req, name, org, worktree=worktree, ref=ref, budget=budget, as_json=as_json
        )
    else:
        options = "--realm, --daemon, --workspace, --priority and --tx-id"
        raise typer.BadParameter(f"a path runs here, so {options} do not apply.", param_hint="TEAM")


@app.command()
def req(
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The requirement, or - for stdin.")
    ] = None,
    file: Annotated[
        str | None, typer.Option(metavar="PATH", help="Read it from this file.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set or show the requirement for the next run from here."""
    from cliq.cli.runs import requirements

    if (text is not None) + (file is not None) + clear > 1:
        raise typer.BadParameter("give only one of TEXT, --file and --clear.")
    requirements.req(text, file, clear=clear, as_json=as_json)


@app.command("runs")
def list_runs(
    query: Annotated[str, typer.Argument(metavar="WORDS", help="In its name, team or id.")] = "",
    state: Annotated[RunState | None, typer.Option(help="Only the runs in this state.")] = None,
    since: Since = None,
    until: Until = None,
    person: Annotated[
        str | None, typer.Option(metavar="USERNAME", help="Only those that this person started.")
    ] = None,
    trigger: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those that this trigger started.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many.")] = 20,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List the newest runs on the Hub."""
    from cliq.cli.runs import showing

    filters = {"query": query, "state": state, "person": person, "trigger": trigger}
    filters |= {"since": day_of(since), "until": day_of(until)}
    showing.list_runs(filters, limit, org, as_json=as_json)


@app.command()
def status(run: RunName = None, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Show a run's state and phases, and what it waits for."""
    from cliq.cli.runs import finding, showing

    showing.show_status(finding.find_run(run, org), as_json=as_json)


@app.command()
def logs(
    run: RunName = None,
    follow: Follow = False,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only the lines with this.")] = "",
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's log."""
    from cliq.cli.runs import finding, following

    following.show_log(finding.find_run(run, org), search, follow=follow, as_json=as_json)


@app.command()
def cancel(run: RunName = None, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Cancel a run."""
    from cliq.cli.runs import control, finding

    control.cancel(finding.find_run(run, org), as_json=as_json)


@app.command()
def resume(
    run: RunName = None,
    from_phase: Annotated[
        str | None,
        typer.Option("--from", metavar="PHASE", help="Run this again, and all that follows it."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even if another run has used its workspace since.")
    ] = False,
    max_total_tokens: MaxTokens = None,
    max_cost_usd: MaxCost = None,
    follow: Follow = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a run that has ended, or raise the budget of one that has reached it."""
    from cliq.cli.runs import control, finding
    from cliq.terminal import budgets

    budget = budgets.of_options(max_total_tokens, max_cost_usd)
    control.resume(
        finding.find_run(run, org),
        from_phase,
        force=force,
        budget=budget,
        follow=follow,
        as_json=as_json,
    )


@app.command()
def supply(
    run: RunName = None, inputs: Inputs = None, org: OrgSlug = None, as_json: AsJson = False
) -> None:
    """Give a waiting run the inputs that it asked for."""
    from cliq.cli.runs import control, finding

    values = pairs(inputs)
    control.supply(finding.find_run(run, org), values, as_json=as_json)


@app.command()
def artifacts(
    run: RunName = None,
    folder: Annotated[
        Path | None, typer.Option("--download", metavar="FOLDER", help="Save them here.")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Only those of this name.")
    ] = None,
    phase: Annotated[str | None, typer.Option(metavar="NAME", help="Only this phase's.")] = None,
    records: Annotated[bool, typer.Option("--records", help="The phases' outputs too.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite files that differ.")] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List or download a run's files."""
    from cliq.cli.runs import downloads, finding

    found = finding.find_run(run, org).on_hub()
    chosen = downloads.choose(found, name, phase, records=records)
    if folder is None:
        downloads.show(chosen, as_json=as_json)
    else:
        downloads.save(found.hub, chosen, folder, force=force, as_json=as_json)


@app.command()
def review(
    name: Annotated[
        str | None,
        typer.Argument(metavar="REVIEW", help="Its id or the start of that, or its run."),
    ] = None,
    passes: Annotated[bool, typer.Option("--pass", help="Let the run go on.")] = False,
    rejects: Annotated[bool, typer.Option("--reject", help="Fail the phase.")] = False,
    route: Annotated[
        str | None, typer.Option(metavar="PHASE", help="Send the work to this phase.")
    ] = None,
    comment: Annotated[
        str | None, typer.Option("--comment", "-m", metavar="TEXT", help="Say why.")
    ] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List the reviews that wait for you, or show or decide one."""
    from cliq.cli.runs import reviews

    choices = {"PASS": passes, "REJECT": rejects, f"ROUTE:{route}": route is not None}
    match name, [action for action, is_chosen in choices.items() if is_chosen], comment:
        case None, [], None:
            reviews.list_waiting(org, as_json=as_json)
        case str(), [], None:
            reviews.show(name, org, as_json=as_json)
        case str(), [action], _:
            reviews.decide(name, action, comment, org, as_json=as_json)
        case _:
            raise typer.BadParameter("to decide, give REVIEW and one of --pass, --reject, --route.")
