"""Writing to the terminal. No text is ever read as markup, and none can carry an escape code."""

import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from cliq.core.problems import Excerpt, Problem
from cliq.core.wording import one_line, printable

if TYPE_CHECKING:
    from rich.console import Console

Part = str | tuple[str, str]  # text, or text and its style

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}
_UNWRAPPED = 10_000  # a pipe has no width, and a row cut in two would defeat grep


def say(*parts: Part, err: bool = False) -> None:
    from rich.text import Text

    styled = ((part, "") if isinstance(part, str) else part for part in parts)
    line = Text.assemble(*((printable(text), style) for text, style in styled))
    _console(err).print(line, soft_wrap=True)


def say_plainly(line: str, *, err: bool = False) -> None:
    """Without styles, and so fast enough for a long log."""
    print(printable(line.expandtabs()), file=_console(err).file, flush=True)


def say_lines(text: str, *, indent: str = "", err: bool = False) -> None:
    for line in text.splitlines():
        say_plainly(indent + line, err=err)


def moment(epoch_ms: int) -> str:
    """In this machine's time zone."""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(epoch_ms / 1000))


def warn(message: str) -> None:
    say(("warning: ", SEVERITY_STYLES["warning"]), message, err=True)


def fail(message: str, hint: str | None = None) -> None:
    say(("error: ", SEVERITY_STYLES["error"]), message, err=True)
    if hint:
        say(("  fix: ", "cyan"), hint, err=True)


def show_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def show_result(data: Any, *sentence: Part, as_json: bool) -> None:
    """What a command has done: as data with `--json`, and otherwise in words."""
    if as_json:
        show_json(data)
    else:
        say(*sentence)


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def show_table(rows: Iterable[Sequence[str]], headers: Sequence[str] = ()) -> None:
    """Aligned columns, of which only the last gives way on a narrow terminal."""
    from rich.table import Table
    from rich.text import Text

    table = Table(*headers, box=None, pad_edge=False, show_header=bool(headers))
    for row in rows:
        table.add_row(*(Text(printable(one_line(cell))) for cell in row))
    for column in table.columns:
        column.no_wrap, column.overflow = column is not table.columns[-1], "fold"
    console = _console(False)
    with console.capture() as drawn:
        console.print(table)
    for line in drawn.get().splitlines():
        print(line.rstrip(), file=console.file)  # rich pads each row to the widest


def show_problems(problems: Iterable[Problem], source: str, *, err: bool = False) -> None:
    """As a compiler does: the place and message, the source line, a marker and the fix."""
    from rich.cells import cell_len

    from cliq.core.documents import normalise

    lines = normalise(source).split("\n") if source else []
    for problem in problems:
        style = SEVERITY_STYLES.get(problem.severity, "")
        place = (problem.place and f"{problem.place}: ", "bold")
        severity = (f"{problem.severity}: ", style)
        say(place, severity, problem.message, (f" [{problem.code}]", "dim"), err=err)
        if excerpt := Excerpt.of(problem, lines):
            number = f"{problem.line:>5}"
            indent = " " * cell_len(printable(excerpt.before))
            say((f"{number} | ", "dim"), excerpt.before, excerpt.after, err=err)
            say((f"{' ' * len(number)} | ", "dim"), indent, ("^", style), err=err)
        if problem.hint:
            say(("  fix: ", "cyan"), problem.hint, err=err)
        say(err=err)


def outlive_readers() -> None:
    """From now on, a pipe that closes, as into `head`, ends the output and not the program."""
    for console in (_console(False), _console(True)):
        setattr(console, "on_broken_pipe", partial(_discard, console.file))  # noqa: B010


def _discard(stream: IO[str]) -> None:
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


@cache
def _console(err: bool) -> "Console":
    from rich.console import Console

    stream: Any = sys.stderr if err else sys.stdout
    stream.reconfigure(errors="backslashreplace")
    return Console(file=stream, width=None if stream.isatty() else _UNWRAPPED)
