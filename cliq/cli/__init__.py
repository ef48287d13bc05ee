"""The `cliq` command.

Every command is declared at start-up, so these modules import what is slow (httpx, rich, the
validators) only inside the functions that need it.
"""

import gc
from typing import Annotated

import typer

from cliq.cli import (
    account,
    agent,
    cortex,
    daemon,
    doctor,
    imports,
    insights,
    mcp,
    member,
    price,
    realm,
    repository,
    runs,
    secret,
    settings,
    team,
    token,
    trigger,
)
from cliq.core.release import VERSION
from cliq.terminal import program

app = program.new_app()
app.add_typer(account.app)
app.add_typer(agent.app, name="agent")
app.add_typer(team.app, name="team")
app.add_typer(trigger.app, name="trigger")
app.add_typer(daemon.app, name="daemon")
app.add_typer(settings.app, name="settings")
app.add_typer(secret.app, name="secret")
app.add_typer(price.app, name="price")
app.add_typer(cortex.app, name="cortex")
app.add_typer(mcp.app, name="mcp")
app.add_typer(realm.app, name="realm")
app.add_typer(member.app, name="member")
app.add_typer(token.app, name="token")
app.add_typer(doctor.app)
app.add_typer(runs.app)
app.add_typer(insights.app)
app.add_typer(imports.app)
app.add_typer(repository.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cliq {VERSION}")
        raise typer.Exit


@app.callback()
def cliq(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Work with the agents on this machine and on a Cliq Hub."""


def main() -> None:
    gc.set_threshold(20_000)  # at Python 3.11's 700, collecting takes a seventh of a start
    program.run(app, "cliq")
