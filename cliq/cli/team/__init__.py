"""`cliq team`: the commands and their options."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from cliq.terminal.options import ApprovingRealm, AsJson, OrgSlug, Withdraw, Yes

app = typer.Typer(no_args_is_help=True, help="Write, check, publish and fetch teams.")

Location = Annotated[
    Path, typer.Argument(metavar="PATH", help="The team's folder, its team.yml or a zip.")
]
Label = Annotated[str, typer.Argument(metavar="TEAM", help="[@scope/]name[@version]")]


class Bump(StrEnum):
    PATCH = auto()
    MINOR = auto()
    MAJOR = auto()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="It names the team.")] = Path(),
    as_json: AsJson = False,
) -> None:
    """Start a team in a folder."""
    from cliq.cli.team import folders

    folders.init(folder, as_json=as_json)


@app.command()
def validate(
    path: Location = Path(),
    offline: Annotated[bool, typer.Option("--offline", help="Do not ask the Hub.")] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Check a team against the agents here and, if you are logged in, on the Hub."""
    from cliq.cli.team import publishing

    publishing.validate(path, org, offline=offline, as_json=as_json)


@app.command()
def publish(
    path: Location = Path(),
    version: Annotated[
        str | None,
        typer.Option("--team-version", metavar="VERSION", help="Use this for team.yml's version."),
    ] = None,
    bump: Annotated[
        Bump | None, typer.Option(help="Raise this part of the highest version so far.")
    ] = None,
    changelog: Annotated[
        str | None, typer.Option("--changelog", "-m", help="What changed.")
    ] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Publish a version of a team on the Hub."""
    from cliq.cli.team import publishing

    if version is not None and bump:
        raise typer.BadParameter("give this or --team-version, not both.", param_hint="--bump")
    publishing.publish(path, org, as_json=as_json, version=version, bump=bump, changelog=changelog)


@app.command()
def approve(
    team: Annotated[str, typer.Argument(metavar="TEAM", help="[@scope/]name@version")],
    realm: ApprovingRealm,
    withdraw: Withdraw = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Read what a version changes, and let a restricted realm run it."""
    from cliq.cli.remote import Remote
    from cliq.cli.team.approving import decide

    remote, ref = Remote.for_team(team, org)
    decide(remote, "team", str(ref), realm, withdraw=withdraw, yes=yes, as_json=as_json)


@app.command("list")
def list_teams(
    query: Annotated[str, typer.Argument(metavar="WORDS", help="Search for these.")] = "",
    tag: Annotated[str | None, typer.Option(help="Only the teams with this tag.")] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List the teams on the Hub."""
    from cliq.cli.team import browsing

    browsing.list_teams(query, tag, org, as_json=as_json)


@app.command()
def info(team: Label, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Show a published team's phases, inputs and versions."""
    from cliq.cli.team import browsing

    browsing.show_team(team, org, as_json=as_json)


@app.command()
def install(
    team: Label,
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="By default, the team's name.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite files that differ.")] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Unpack a published team into a folder."""
    from cliq.cli.team import folders

    folders.install(team, folder, org, force=force, as_json=as_json)


@app.command()
def schema(
    file: Annotated[Path, typer.Argument(metavar="FILE")] = Path("team.schema.json"),
    org: OrgSlug = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it, and save nothing.")] = False,
) -> None:
    """Save the org's JSON Schema of a team.yml, for your editor."""
    from cliq.cli.team import folders

    folders.save_schema(file, org, as_json=as_json)
