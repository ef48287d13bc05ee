"""The options that several commands share."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
OrgSlug = Annotated[
    str | None, typer.Option("--org", metavar="SLUG", help="Which org, if you are in several.")
]
OnHub = Annotated[bool, typer.Option("--on-hub", help="Use the Hub instead of this machine.")]
RealmSlug = Annotated[
    str | None, typer.Option("--realm", metavar="SLUG", help="Use this realm on the Hub.")
]
Since = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="From this day on, in UTC."),
]
Until = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Up to and with this day."),
]
OnlyAgent = Annotated[str | None, typer.Argument(metavar="AGENT", help="An agent's name.")]
ApprovingRealm = Annotated[
    str, typer.Option("--realm", metavar="SLUG", help="The restricted realm.")
]
Withdraw = Annotated[bool, typer.Option("--withdraw", help="Take the approval back.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


class Role(StrEnum):
    MEMBER = "member"
    OPERATOR = "operator"
    ADMIN = "admin"
    OWNER = "owner"


def day_of(given: datetime | None) -> str | None:
    return given.date().isoformat() if given else None


def pairs(given: list[str] | None, option: str = "--input") -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in given or ():
        key, equals, value = pair.partition("=")
        if not (key := key.strip()) or not equals:
            raise typer.BadParameter(f"write KEY=VALUE, not {pair!r}.", param_hint=option)
        if key in values:
            raise typer.BadParameter(f"{key!r} is given twice.", param_hint=option)
        values[key] = value
    return values
