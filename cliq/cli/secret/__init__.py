"""`cliq secret`: the commands and their options."""

from datetime import datetime
from typing import Annotated

import typer

from cliq.cli.settings import SecretCommand
from cliq.terminal.options import AsJson, OrgSlug, RealmSlug

app = typer.Typer(no_args_is_help=True, help="Keep secrets on the Hub that several things share.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Such as `GITHUB_TOKEN`.")]
Expires = Annotated[
    datetime | None,
    typer.Option("--expires", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Its expiry date."),
]


@app.command("set", cls=SecretCommand)
def set_secret(
    name: Name,
    value: Annotated[
        str | None,
        typer.Argument(metavar="VALUE", help="Leave it out to be asked, or to pipe it in."),
    ] = None,
    expires: Expires = None,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Store a shared secret, or replace it everywhere."""
    from cliq.cli.secret.managing import Secrets

    Secrets(org, realm, as_json=as_json).store(name, value, expires)


@app.command()
def expire(
    name: Name,
    expires: Expires = None,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Change a shared secret's expiry date, or without `--expires`, remove the date."""
    from cliq.cli.secret.managing import Secrets

    Secrets(org, realm, as_json=as_json).set_expiry(name, expires)


@app.command("list")
def list_secrets(realm: RealmSlug = None, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the shared secrets, and what uses each."""
    from cliq.cli.secret.managing import Secrets

    Secrets(org, realm, as_json=as_json).show()


@app.command()
def delete(
    name: Name,
    force: Annotated[bool, typer.Option("--force", help="Even if it is in use.")] = False,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Delete a shared secret."""
    from cliq.cli.secret.managing import Secrets

    Secrets(org, realm, as_json=as_json).delete(name, force=force)
