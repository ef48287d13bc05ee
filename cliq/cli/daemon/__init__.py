"""`cliq daemon`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import AsJson, OrgSlug, RealmSlug, Yes

app = typer.Typer(no_args_is_help=True, help="See the Hub's daemons, and drain or remove them.")

Which = Annotated[
    str, typer.Argument(metavar="DAEMON", help="Its name, its id, or the start of that.")
]


@app.command("list")
def list_daemons(realm: RealmSlug = None, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the daemons of every realm, or of one."""
    from cliq.cli.daemon import showing

    showing.list_daemons(org, realm, as_json=as_json)


@app.command()
def show(
    daemon: Which, realm: RealmSlug = None, org: OrgSlug = None, as_json: AsJson = False
) -> None:
    """Show a daemon's state, its inventory and the runs that it has in hand."""
    from cliq.cli.daemon import finding, showing

    showing.show(finding.find(daemon, org, realm), as_json=as_json)


@app.command()
def drain(
    daemon: Which,
    wait: Annotated[bool, typer.Option("--wait", help="Return once it is safe to stop.")] = False,
    wait_for_people: Annotated[
        bool, typer.Option("--wait-for-people", help="Wait for runs that wait for a person too.")
    ] = False,
    timeout: Annotated[
        int | None, typer.Option(min=0, metavar="SECONDS", help="Exit 1 after waiting this long.")
    ] = None,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Let a daemon finish its runs and take no more, until it is resumed."""
    from cliq.cli.daemon import changing, finding

    if timeout is not None and not (wait or wait_for_people):
        raise typer.BadParameter("it needs --wait or --wait-for-people.", param_hint="--timeout")
    waiting = changing.WaitOptions(timeout, wait_for_people) if wait or wait_for_people else None
    changing.drain(finding.find(daemon, org, realm), waiting, as_json=as_json)


@app.command()
def resume(
    daemon: Which, realm: RealmSlug = None, org: OrgSlug = None, as_json: AsJson = False
) -> None:
    """Let a drained daemon take runs again."""
    from cliq.cli.daemon import changing, finding

    changing.resume(finding.find(daemon, org, realm), as_json=as_json)


@app.command()
def remove(
    daemon: Which,
    yes: Yes = False,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Make the Hub forget a daemon. The runs that only it could finish end as crashed."""
    from cliq.cli.daemon import changing, finding

    changing.remove(finding.find(daemon, org, realm), yes=yes, as_json=as_json)
