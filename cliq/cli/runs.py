"""`cliq runs`."""

import typer

app = typer.Typer()
