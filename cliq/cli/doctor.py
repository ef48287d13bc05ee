"""`cliq doctor`."""

import typer

app = typer.Typer()
