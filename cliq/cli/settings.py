"""`cliq settings`."""

import typer

app = typer.Typer()
