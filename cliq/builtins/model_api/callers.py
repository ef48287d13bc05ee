"""On whose behalf a model is called: where the words go, and who is charged."""

import sys
from collections.abc import Mapping

from cliq.sdk import LlmContext


class Caller:
    """The phase itself. A subclass speaks for one of its steps."""

    def __init__(self, ctx: LlmContext) -> None:
        self.ctx, self.log = ctx, ctx.log

    def await_turn(self) -> None:
        """Comes before each call of a model."""
        self.ctx.wait_for_budget()

    def report_usage(self, usage: Mapping[str, float | str | None]) -> None:
        self.ctx.report_usage(usage)

    def show_piece(self, text: str) -> None:
        """The engine logs what is printed, in whole lines and redacted across pieces."""
        sys.stdout.buffer.write(text.encode(errors="replace"))
        if "\n" in text:
            sys.stdout.buffer.flush()

    def end_reply(self, text: str) -> None:
        self.show_piece("\n")

    def show_result(self, tool: str, text: str) -> None:
        """A phase's log leaves out what tools give."""
