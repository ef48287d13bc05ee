"""Asking before something that cannot be undone."""

import sys

import typer

from cliq.core.errors import CliqError
from cliq.core.wording import printable


def confirm(action: str, *, yes: bool) -> None:
    """`action` is such as "delete the realm prod". A script has to say `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise CliqError(f"This would {action}, and there is no terminal to ask on.", "Add --yes.")
    typer.confirm(printable(f"{action[0].upper()}{action[1:]}?"), abort=True, err=True)
