"""`cliq logs`, and `--follow`."""

import json
from collections.abc import Iterator
from typing import Any, NoReturn

import typer

from cliq.cli.runs import showing, timeline
from cliq.cli.runs.finding import AnyRun
from cliq.cli.runs.hub_runs import HubRun
from cliq.core.printed import searchable
from cliq.terminal import output

_INTERRUPTED = 130


def show_log(run: AnyRun, search: str = "", *, follow: bool, as_json: bool) -> None:
    if follow:
        for entry in _matching(search, _until_interrupted(run, run.follow())):
            if as_json:
                print(json.dumps(entry), flush=True)
            else:
                _show(run, entry)
        _exit_as(entry["state"])
    entries = _matching(search, run.entries())
    if as_json:
        output.show_json(list(entries))
    else:
        for entry in entries:
            _show(run, entry)


def follow_to_end(run: HubRun, after_id: int = 0, *, as_json: bool) -> NoReturn:
    """Show the log as it grows, and then how the run ended."""
    for entry in _until_interrupted(run, run.follow(after_id)):
        _show(run, entry, err=as_json)
        if entry.get("event_type") == "run.resume_refused":  # it may have completed before
            raise typer.Exit(1)
    if as_json:
        output.show_json(run.status())
    else:
        output.say()
        output.say(f"Run {run.name} ", showing.styled(entry["state"]), ".")
    _exit_as(entry["state"])


def _matching(search: str, entries: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """With a search, only the log lines that it finds, and the end."""
    wanted = searchable(search)
    for entry in entries:
        is_found = not wanted or (entry["kind"] == "log" and wanted in searchable(entry["message"]))
        if is_found or entry["kind"] == "end":
            yield entry


def _until_interrupted(run: AnyRun, entries: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    try:
        yield from entries
    except KeyboardInterrupt:
        output.say(f"The run goes on. To end it: cliq cancel {run.id[:8]}", err=True)
        raise typer.Exit(_INTERRUPTED) from None


def _show(run: AnyRun, entry: dict[str, Any], *, err: bool = False) -> None:
    if entry["kind"] != "end":
        for line in timeline.lines_of(entry, run.id):
            output.say_plainly(line, err=err)


def _exit_as(state: str) -> NoReturn:
    raise typer.Exit(0 if state == "completed" else 1)
