"""`cliq realm`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import AsJson, OrgSlug, Yes

app = typer.Typer(no_args_is_help=True, help="Manage realms, and who may use them.")

Slug = Annotated[str, typer.Argument(metavar="REALM", help="Its slug, such as `prod`.")]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="What the pages call it.")]
Restricted = Annotated[
    bool | None,
    typer.Option(
        "--restricted/--no-restricted", help="Only admins and those whom it names may use it."
    ),
]
Private = Annotated[
    bool | None,
    typer.Option("--private/--no-private", help="Restrict it, and hide it from everyone else."),
]
MonthlyBudget = Annotated[
    str | None, typer.Option(metavar="USD", help="What its runs may cost in a calendar month.")
]
People = Annotated[
    list[str] | None, typer.Argument(metavar="[PERSON]...", help="Usernames or email addresses.")
]
Tokens = Annotated[
    list[str] | None,
    typer.Option("--token", metavar="NAME", help="A service token. Repeat it for each."),
]


@app.command("list")
def list_realms(org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the org's realms."""
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).show_all()


@app.command()
def show(realm: Slug, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Show a realm, and whom it names."""
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).show(realm)


@app.command()
def create(
    realm: Slug,
    name: Name = None,
    restricted: Restricted = None,
    private: Private = None,
    monthly_budget: MonthlyBudget = None,
    people: Annotated[
        list[str] | None,
        typer.Option("--member", metavar="PERSON", help="Someone to name. Repeat it for each."),
    ] = None,
    tokens: Tokens = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Create a realm."""
    from cliq.cli.realm.managing import Realms

    fields = {
        "slug": realm,
        "name": realm if name is None else name,
        "monthly_budget_usd": monthly_budget,
    }
    Realms(org, as_json=as_json).create(
        people or [], tokens or [], **fields, is_restricted=restricted, is_private=private
    )


@app.command()
def update(
    realm: Slug,
    name: Name = None,
    slug: Annotated[
        str | None, typer.Option("--slug", metavar="SLUG", help="A new slug. Scripts use it.")
    ] = None,
    restricted: Restricted = None,
    private: Private = None,
    monthly_budget: MonthlyBudget = None,
    no_budget: Annotated[
        bool, typer.Option("--no-monthly-budget", help="Remove its budget.")
    ] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Rename a realm, restrict it, make it private or set its budget. What you leave out stays."""
    fields = {"name": name, "slug": slug, "is_restricted": restricted, "is_private": private}
    fields |= {"monthly_budget_usd": monthly_budget, "remove_monthly_budget": no_budget or None}
    if all(value is None for value in fields.values()):
        raise typer.BadParameter("say what to change, such as --name, --restricted or --private.")
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).update(realm, **fields)


@app.command()
def add(
    realm: Slug,
    people: People = None,
    tokens: Tokens = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Name people or service tokens in a realm, so that its restriction lets them in."""
    _require_someone(people, tokens)
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).add(realm, people or [], tokens or [])


@app.command()
def remove(
    realm: Slug,
    people: People = None,
    tokens: Tokens = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Take people or service tokens off a realm."""
    _require_someone(people, tokens)
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).remove(realm, people or [], tokens or [])


@app.command()
def approvals(realm: Slug, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the versions of teams and agents that a realm has approved."""
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).show_approvals(realm)


@app.command()
def delete(
    realm: Slug,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list what depends on it.")
    ] = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Delete a realm, with what depends on it."""
    from cliq.cli.realm.managing import Realms

    Realms(org, as_json=as_json).delete(realm, dry_run=dry_run, yes=yes)


def _require_someone(people: list[str] | None, tokens: list[str] | None) -> None:
    if not people and not tokens:
        raise typer.BadParameter("name a person, or a service token with --token.")
