"""`cliq token`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import AsJson, OrgSlug, Role, Yes

app = typer.Typer(no_args_is_help=True, help="Make and revoke tokens for people, CI and daemons.")

USUAL_DAYS = 90


@app.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What it is for.")],
    service: Annotated[
        bool, typer.Option("--service", help="For CI: it belongs to the org, and has a role.")
    ] = False,
    role: Annotated[
        Role | None, typer.Option(help="A service token's role. By default, operator.")
    ] = None,
    realm: Annotated[
        str | None, typer.Option(metavar="SLUG", help="For the daemons of this realm.")
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="With --realm: its daemons take only your runs.")
    ] = False,
    expires_in: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=1, help=f"How long it lasts. By default, {USUAL_DAYS}."),
    ] = None,
    no_expiry: Annotated[
        bool, typer.Option("--no-expiry", help="It lasts until it is revoked.")
    ] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Make a token, and print it this once.

    Without --service or --realm, it acts as you, in all of your orgs.
    """
    if service and realm is not None:
        raise typer.BadParameter("a service token is not for one realm.", param_hint="--realm")
    if role and not service:
        raise typer.BadParameter("it needs --service.", param_hint="--role")
    if personal and realm is None:
        raise typer.BadParameter("it needs --realm.", param_hint="--personal")
    if no_expiry and expires_in:
        raise typer.BadParameter("give it or --no-expiry.", param_hint="--expires-in")
    from cliq.cli.token.issuing import TokenRequest

    request = TokenRequest(name, None if no_expiry else expires_in or USUAL_DAYS, as_json)
    if service:
        request.for_service(org, role or Role.OPERATOR)
    elif realm is not None:
        request.for_realm(org, realm, personal=personal)
    else:
        request.for_user()


@app.command("list")
def list_tokens(
    realm: Annotated[
        str | None, typer.Option(metavar="SLUG", help="Only the tokens of this realm.")
    ] = None,
    org: Annotated[
        str | None, typer.Option(metavar="SLUG", help="Only the tokens of this org.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List your tokens, and those of your orgs that you manage."""
    from cliq.cli.token import showing

    showing.list_tokens(org, realm, as_json=as_json)


@app.command()
def revoke(
    token: Annotated[
        str,
        typer.Argument(
            metavar="TOKEN", help="Its name, its id or the start of that, or - to paste it in."
        ),
    ],
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Revoke a token, at once."""
    from cliq.cli.token import issuing

    issuing.revoke(token, org, yes=yes, as_json=as_json)


@app.command()
def check(as_json: AsJson = False) -> None:
    """Say whether a token works. Paste it when asked, or pipe it in."""
    from cliq.cli.token import showing

    showing.check(as_json=as_json)
