"""`cliq insights`."""

from typing import Annotated

import typer

from cliq.core.insights import Grouping
from cliq.terminal.options import AsJson, OrgSlug, RealmSlug, Since, Until, day_of

app = typer.Typer()


@app.command()
def insights(
    by: Annotated[Grouping, typer.Option(help="What each row is of.")] = Grouping.TEAM,
    only: Annotated[
        str, typer.Option(metavar="NAME", help="Only this team, agent, model, person or trigger.")
    ] = "",
    since: Since = None,
    until: Until = None,
    realm: RealmSlug = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Sum up runs: outcomes, times, tokens and cost."""
    from cliq.cli.insights import showing

    question = {"group_by": by.value, "key": only, "since": day_of(since), "until": day_of(until)}
    showing.show(question, realm, org, as_json=as_json)
