"""An agent that spends money and writes to Cortex, and notes each move in a file of the trial's."""

import time
import uuid
from pathlib import Path
from typing import Any

from cliq.sdk import BaseAgent

TOKENS, COST_USD = 100, 0.25  # of each phase


def note(diary: Path, *words: str) -> None:
    """One write to a file that is open for appending, so the lines stand in their true order."""
    with diary.open("a") as file:
        file.write(" ".join(words) + "\n")


class Witness(BaseAgent):
    def on_invoke(self, ctx: Any) -> str:
        diary, mark = Path(ctx.settings["diary"]), ctx.inputs.get("mark") or ctx.run_id
        step = ctx.inputs.get("item") or ctx.phase
        about = (mark, step, Path(ctx.cliq_home).name)
        note(diary, "started", *about)
        ctx.wait_for_budget()
        note(diary, "paying", *about)
        ctx.report_usage({"model": "m", "tokens_in": TOKENS, "cost_usd": COST_USD, "wait": False})
        note(diary, "paid", *about)
        ctx.cortex.write("step", {"mark": mark, "step": step})
        time.sleep(0.3)
        note(diary, "ended", *about)
        return "Done."

    def on_test(self, ctx: Any) -> str:
        proof = uuid.uuid4().hex
        note(Path(ctx.settings["diary"]), "tested", proof)
        return proof


if __name__ == "__main__":
    Witness().start()
