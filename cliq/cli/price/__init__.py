"""`cliq price`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import AsJson, OrgSlug

app = typer.Typer(no_args_is_help=True, help="Keep the org's own prices for models.")

Model = Annotated[
    str, typer.Argument(metavar="MODEL", help="Its name, or the start of several names and `*`.")
]


@app.command("list")
def list_prices(org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the org's own prices."""
    from cliq.cli.price.managing import Prices

    Prices(org, as_json=as_json).show()


@app.command("set")
def set_price(
    model: Model,
    tokens_in: Annotated[str, typer.Option("--input", metavar="USD", help="For input.")],
    tokens_out: Annotated[str, typer.Option("--output", metavar="USD", help="For output.")],
    cache_read: Annotated[
        str | None, typer.Option(metavar="USD", help="For input that is read from a cache.")
    ] = None,
    cache_write: Annotated[
        str | None, typer.Option(metavar="USD", help="For input that is written to a cache.")
    ] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Set what a million tokens of a model cost, in US dollars."""
    from cliq.cli.price.managing import Prices

    Prices(org, as_json=as_json).store(model, [tokens_in, tokens_out, cache_read, cache_write])


@app.command()
def delete(model: Model, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Delete a price, so that the list price holds again."""
    from cliq.cli.price.managing import Prices

    Prices(org, as_json=as_json).delete(model)
