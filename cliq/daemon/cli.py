"""The `cliqd` command."""

import asyncio
import logging
import os
import socket
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cliq.client import hub_address
from cliq.core.errors import CliqError
from cliq.core.labels import LABEL, LABEL_RULE, MAX_LABELS
from cliq.core.spec import NAME, NAME_RULE
from cliq.core.wording import quote
from cliq.daemon.pairing import RealmChoice
from cliq.daemon.service import DaemonConfig, serve
from cliq.engine import Journal
from cliq.machine import files
from cliq.machine.locks import LockHeldError, holding
from cliq.terminal import program
from cliq.terminal.options import OrgSlug

MAX_CAPACITY = 100

app = program.new_app()


@app.command()
def cliqd(
    hub: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The Hub. By default the one paired with or logged in to."
        ),
    ] = None,
    org: OrgSlug = None,
    realm: Annotated[
        str | None, typer.Option(metavar="SLUG", help="The realm to join, if not the default one.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What the Hub calls this daemon. By default the host's name.")
    ] = None,
    capacity: Annotated[
        int, typer.Option(min=1, max=MAX_CAPACITY, metavar="N", help="How many runs at a time.")
    ] = 1,
    workspace: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=PATH", help="Offer a folder for runs to work in. Repeatable."),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            envvar="CLIQ_DAEMON_LABELS",
            help="Take the teams that have this in `runs_on`. Repeatable.",
        ),
    ] = None,
) -> None:
    """Take runs from a Cliq Hub, and run them on this machine.

    It pairs by your `cliq login`, and then takes only your runs. With a realm token in
    CLIQ_DAEMON_TOKEN, it takes anyone's.
    """
    workspaces, labels = _workspaces(workspace or []), _labels(label or [])
    config = DaemonConfig(name or socket.gethostname(), capacity, workspaces, labels)
    if hub is not None:
        os.environ["CLIQ_API_URL"] = hub_address(hub)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("cliq").setLevel(logging.INFO)
    try:
        with holding(files.home() / "daemon.lock"), closing(Journal.open()) as journal:
            asyncio.run(serve(journal, RealmChoice(org, realm), config))
    except LockHeldError:
        hint = "Stop it, or give this one a CLIQ_HOME of its own."
        raise CliqError(f"Another cliqd is running with {files.home()}.", hint) from None


def _workspaces(pairs: list[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for pair in pairs:
        name, _, path = pair.partition("=")
        if not path:
            fault = f"{quote(pair)} is not NAME=PATH."
        elif not NAME.fullmatch(name):
            fault = f"{quote(name)} is not a name. {NAME_RULE}"
        elif name in found:
            fault = f"{quote(name)} is given twice."
        elif not files.expand(path).is_dir():
            fault = f"{quote(path)} is not a folder."
        else:
            found[name] = files.expand(path).resolve()
            continue
        raise typer.BadParameter(fault, param_hint="--workspace")
    return found


def _labels(given: list[str]) -> list[str]:
    labels = sorted({word.strip() for each in given for word in each.split(",")} - {""})
    if bad := next((label for label in labels if not LABEL.fullmatch(label)), None):
        raise typer.BadParameter(f"{quote(bad)} is not a label. {LABEL_RULE}", param_hint="--label")
    if len(labels) > MAX_LABELS:
        raise typer.BadParameter(f"give at most {MAX_LABELS}.", param_hint="--label")
    return labels


def main() -> None:
    program.run(app, "cliqd")
