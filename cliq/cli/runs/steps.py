"""The steps under a run's phases, as `cliq status` shows them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from cliq.core.pricing import cost_text
from cliq.terminal import output

_MOST_SHOWN = 100
_HEADERS = ("PHASE", "STEP", "STATUS", "TOOK", "TOKENS", "COST")

Step = dict[str, Any]


def show_steps(steps: list[Step], phases: list[dict[str, Any]]) -> None:
    """Those of each phase's latest attempt, each under its parent."""
    children: dict[tuple[str, int, str | None], list[Step]] = defaultdict(list)
    for step in steps:
        children[step["phase"], step["attempt"], step["parent"]].append(step)

    def under(phase: str, attempt: int, parent: str | None, depth: int) -> Iterator[list[str]]:
        for step in children[phase, attempt, parent]:
            yield [phase, "· " * depth + step["name"], step["status"], *_figures(step)]
            yield from under(phase, attempt, step["id"], depth + 1)

    if rows := [row for each in phases for row in under(each["phase"], each["attempt"], None, 0)]:
        output.say()
        output.show_table(rows[:_MOST_SHOWN], _HEADERS)
    if len(rows) > _MOST_SHOWN:
        output.say(f"These are the first {_MOST_SHOWN} of {len(rows):,} steps. --json has all.")


def _figures(step: Step) -> list[str]:
    start, end = step["started_at"], step["completed_at"]
    tokens = step["tokens_in"] + step["tokens_out"]
    is_free = not tokens and step["cost_usd"] == 0
    return [
        f"{max(end - start, 0) / 1000:,.1f} s" if end else "",
        f"{tokens:,}" if tokens else "",
        "" if is_free else cost_text(step["cost_usd"], step["known_cost_usd"]),
    ]
