"""`cliq trigger`: the commands and their options."""

from enum import StrEnum
from typing import Annotated

import typer

from cliq.cli.runs import Daemon, Follow, Inputs, MaxCost, MaxTokens, Workspace
from cliq.terminal.options import AsJson, OrgSlug, RealmSlug, pairs

app = typer.Typer(no_args_is_help=True, help="Start teams on a schedule, or from a webhook.")


class Overlap(StrEnum):
    SKIP = "skip"
    QUEUE = "queue"


Which = Annotated[
    str, typer.Argument(metavar="TRIGGER", help="Its name, its id, or the start of that.")
]
Cron = Annotated[
    str | None, typer.Option(metavar="FIELDS", help="A schedule, such as '0 9 * * MON-FRI'.")
]
Zone = Annotated[
    str | None, typer.Option(metavar="NAME", help="The schedule's time zone. At first, UTC.")
]
OnOverlap = Annotated[
    Overlap | None, typer.Option(help="If the schedule's last run has not ended. At first, skip.")
]
Match = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH=VALUE", help="Take only events with this. Repeat it for each."),
]
OncePer = Annotated[
    str | None, typer.Option(metavar="PATH", help="Start one run for each value, as of issue.id.")
]
Requirement = Annotated[str | None, typer.Option(metavar="TEXT", help="Each run's requirement.")]
RunName = Annotated[str | None, typer.Option(metavar="NAME", help="Call each run this.")]
Worktree = Annotated[
    bool | None, typer.Option("--worktree/--no-worktree", help="Give each run a branch of its own.")
]
Ref = Annotated[
    str | None, typer.Option("--ref", metavar="REF", help="Start that branch from this.")
]
Priority = Annotated[int | None, typer.Option(help="A higher one goes first.")]


@app.command()
def create(
    team: Annotated[str, typer.Argument(metavar="TEAM", help="[@scope/]name[@version]")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call the trigger.")],
    cron: Cron = None,
    timezone: Zone = None,
    overlap: OnOverlap = None,
    webhook: Annotated[bool, typer.Option("--webhook", help="Make a URL and a secret.")] = False,
    match: Match = None,
    once_per: OncePer = None,
    inputs: Inputs = None,
    req: Requirement = None,
    run_name: RunName = None,
    realm: RealmSlug = None,
    daemon: Daemon = None,
    workspace: Workspace = None,
    worktree: Worktree = None,
    ref: Ref = None,
    priority: Priority = None,
    max_total_tokens: MaxTokens = None,
    max_cost_usd: MaxCost = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Add a schedule or a webhook that starts a team with your rights."""
    from cliq.cli.trigger import changing
    from cliq.terminal import budgets

    if webhook == (cron is not None):
        raise typer.BadParameter("give either --cron or --webhook.")
    fields = {
        "kind": "webhook" if webhook else "schedule",
        "name": name,
        "cron": cron,
        "timezone": timezone,
        "overlap": overlap,
        "match": pairs(match, "--match"),
        "once_per": once_per,
        "inputs": pairs(inputs),
        "requirement": req,
        "run_name": run_name,
        "workspace": workspace,
        "worktree": worktree,
        "ref": ref,
        "priority": priority,
        "budget": budgets.of_options(max_total_tokens, max_cost_usd).as_dict() or None,
    }
    changing.create(team, fields, org, realm, daemon, as_json=as_json)


@app.command()
def update(
    trigger: Which,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Rename it.")] = None,
    team: Annotated[
        str | None, typer.Option("--team", metavar="TEAM", help="Another team or version.")
    ] = None,
    on: Annotated[bool | None, typer.Option("--on/--off", help="Turn it on or off.")] = None,
    cron: Cron = None,
    timezone: Zone = None,
    overlap: OnOverlap = None,
    match: Match = None,
    once_per: OncePer = None,
    inputs: Inputs = None,
    unset: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Drop this input, match or limit.")
    ] = None,
    req: Requirement = None,
    run_name: RunName = None,
    realm: RealmSlug = None,
    daemon: Daemon = None,
    workspace: Workspace = None,
    worktree: Worktree = None,
    ref: Ref = None,
    priority: Priority = None,
    max_total_tokens: MaxTokens = None,
    max_cost_usd: MaxCost = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Change what is given. You become its maker, which resumes a paused trigger."""
    from cliq.cli.trigger import changing, finding
    from cliq.terminal import budgets

    fields = {
        "name": name,
        "team": team,
        "is_enabled": on,
        "cron": cron,
        "timezone": timezone,
        "overlap": overlap,
        "match": pairs(match, "--match"),
        "once_per": once_per,
        "inputs": pairs(inputs),
        "requirement": req,
        "run_name": run_name,
        "workspace": workspace,
        "worktree": worktree,
        "ref": ref,
        "priority": priority,
        "budget": budgets.of_options(max_total_tokens, max_cost_usd).as_dict() or None,
    }
    changing.update(finding.find(trigger, org), fields, unset or [], realm, daemon, as_json=as_json)


@app.command("list")
def list_triggers(
    team: Annotated[str | None, typer.Argument(metavar="TEAM", help="Only this team's.")] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List the triggers."""
    from cliq.cli.trigger import showing

    showing.list_triggers(team, org, as_json=as_json)


@app.command()
def show(trigger: Which, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Show when a trigger fires, and what it starts."""
    from cliq.cli.trigger import finding, showing

    showing.show(finding.find(trigger, org).about, as_json=as_json)


@app.command()
def firings(
    trigger: Which,
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many.")] = 20,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List its newest firings, each with its run or the reason for none."""
    from cliq.cli.trigger import finding, showing

    showing.list_firings(finding.find(trigger, org), limit, as_json=as_json)


@app.command()
def fire(
    trigger: Which,
    event: Annotated[
        str | None, typer.Option(metavar="PATH", help="A webhook's event, as JSON; `-` is stdin.")
    ] = None,
    follow: Follow = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Fire it now, with your rights. Exits 1 if no run starts."""
    from cliq.cli.trigger import changing, finding

    changing.fire(finding.find(trigger, org), event, follow=follow, as_json=as_json)


@app.command()
def replace_secret(trigger: Which, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Give a webhook a new secret. The old one stops working at once."""
    from cliq.cli.trigger import changing, finding

    changing.replace_secret(finding.find(trigger, org), as_json=as_json)


@app.command()
def delete(trigger: Which, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Delete a trigger with its firings. Its runs stay."""
    from cliq.cli.trigger import changing, finding

    changing.delete(finding.find(trigger, org), as_json=as_json)
