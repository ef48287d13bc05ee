"""Asking before something that cannot be undone."""

import sys

import typer

from cliq.core.errors import CliqError
from cliq.core.wording import printable


def confirm(deed: str, *, yes: bool) -> None:
    """`deed` is such as "delete the realm prod". A script has to say `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise CliqError(f"This would {deed}, and there is no terminal to ask on.", "Add --yes.")
    typer.confirm(printable(f"{deed[0].upper()}{deed[1:]}?"), abort=True, err=True)
