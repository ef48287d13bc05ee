"""`cliq cortex`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import AsJson, OrgSlug, RealmSlug, Yes

app = typer.Typer(no_args_is_help=True, help="Read and change the memory that outlasts runs.")

Local = Annotated[
    bool, typer.Option("--local", help="Use the Cortex of this machine's local runs.")
]


@app.command()
def query(
    entity: Annotated[str | None, typer.Argument(metavar="ENTITY", help="Only these.")] = None,
    where: Annotated[
        str, typer.Option(metavar="JSON", help="The fields that the data must have.")
    ] = "{}",
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="At most this many.")] = 100,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    local: Local = False,
    as_json: AsJson = False,
) -> None:
    """List entities, the oldest first."""
    from cliq.cli.cortex.managing import Entities

    Entities(org, realm, local=local, as_json=as_json).show(entity, where, limit)


@app.command()
def write(
    entity: Annotated[str, typer.Argument(metavar="ENTITY", help="What kind of thing it is.")],
    data: Annotated[str, typer.Argument(metavar="JSON", help="An object, or - to read one.")],
    realm: RealmSlug = None,
    org: OrgSlug = None,
    local: Local = False,
    as_json: AsJson = False,
) -> None:
    """Store an entity, in place of any of that name with the same `id` in its data."""
    from cliq.cli.cortex.managing import Entities

    Entities(org, realm, local=local, as_json=as_json).write(entity, data)


@app.command()
def delete(
    id: Annotated[str, typer.Argument(metavar="ID", help="As `cliq cortex query` shows it.")],
    yes: Yes = False,
    local: Local = False,
    as_json: AsJson = False,
) -> None:
    """Delete an entity."""
    from cliq.cli.cortex.managing import Entities

    Entities(None, None, local=local, as_json=as_json).delete(id, yes=yes)
