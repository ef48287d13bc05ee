"""`cliq daemon drain`, `resume` and `remove`."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import typer

from cliq.cli.daemon import showing
from cliq.cli.daemon.finding import RemoteDaemon
from cliq.client import UnavailableError
from cliq.core.errors import CliqError
from cliq.terminal import output

_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class WaitOptions:
    seconds: int | None
    for_people: bool

    def is_over(self, drain: dict[str, Any]) -> bool:
        return drain["is_safe_to_stop"] and not (self.for_people and drain["runs_waiting"])


def drain(found: RemoteDaemon, waiting: WaitOptions | None, *, as_json: bool) -> None:
    daemon = found.call("drain")
    output.say(f"{found} takes no more runs until it is resumed.", err=as_json)
    if waiting:
        daemon = _wait(found, daemon, waiting)
    if as_json:
        output.show_json(daemon)
    else:
        showing.show_drain(daemon)


def resume(found: RemoteDaemon, *, as_json: bool) -> None:
    daemon = found.call("resume")
    if as_json:
        output.show_json(daemon)
    elif daemon["status"] == "online":
        output.say(f"{found} takes runs again.")
    else:
        output.say(f"{found} is offline, and will take runs once it is started.")


def remove(found: RemoteDaemon, *, yes: bool, as_json: bool) -> None:
    if not yes and (runs := found.unfinished_runs()):
        if as_json or not sys.stdin.isatty():
            hint = "Drain it first with `cliq daemon drain --wait-for-people`, or add --yes."
            raise CliqError(f"{found} has unfinished runs, which would end as crashed.", hint)
        showing.show_runs(runs)
        typer.confirm("Remove it, and end these runs as crashed?", abort=True, err=True)
    reply = found.call("remove")
    output.show_result(
        reply, f"Removed {found}. Its token stays valid until you revoke it.", as_json=as_json
    )


def _wait(found: RemoteDaemon, daemon: dict[str, Any], waiting: WaitOptions) -> dict[str, Any]:
    started, said = time.monotonic(), ""
    while not waiting.is_over(daemon["drain"]):
        work = showing.work_of(daemon["drain"])
        if waiting.seconds is not None and time.monotonic() - started >= waiting.seconds:
            raise CliqError(f"{found} still has {work}.", "It stays drained meanwhile.")
        if work != said:
            output.say(f"It has {work}…", err=True)
            said = work
        time.sleep(_PAUSE_SECONDS)
        with suppress(UnavailableError):  # the Hub may be restarting too
            daemon = _still_drained(found)
    return daemon


def _still_drained(found: RemoteDaemon) -> dict[str, Any]:
    listed: list[dict[str, Any]] = found.call("get")["items"]
    if not listed or listed[0]["drain"] is None:
        raise CliqError(f"Someone has {'resumed' if listed else 'removed'} {found} meanwhile.")
    return listed[0]
