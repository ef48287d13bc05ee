"""Reading a run's steps."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cliq.core.pricing import cost_text
from cliq.protocol.states import PhaseStatus
from cliq.protocol.steps import StepStatus
from runs.history.models import Attempt, Run
from runs.steps.models import Step
from runs.steps.recording import TAIL_LENGTH

MOST_DRAWN = 300


@dataclass(frozen=True)
class Branch:
    step: Step
    children: list["Branch"] = field(default_factory=list)

    @property
    def cost(self) -> str:
        return cost_text(self.step.cost_usd, self.step.known_cost_usd)

    @property
    def is_tail_cut(self) -> bool:
        return len(self.step.tail) >= TAIL_LENGTH


def close_stranded(steps: Iterable[Step], attempts: Iterable[Attempt]) -> None:
    """Show as failed those whose daemon died under them. Unsaved, since it may yet come back."""
    ended = {(a.phase, a.number): a for a in attempts if a.status != PhaseStatus.RUNNING}
    for step in steps:
        attempt = ended.get((step.phase, step.attempt))
        if attempt and attempt.completed_at and step.status == StepStatus.RUNNING:
            step.status, step.error = StepStatus.FAILED, "Its phase ended first."
            step.completed_at = max(attempt.completed_at, step.started_at)


def trees_of(
    run: Run, attempts: Sequence[Attempt]
) -> tuple[dict[tuple[str, int], list[Branch]], bool]:
    """The latest steps by phase and attempt, and whether earlier ones are left out."""
    newest = list(run.steps.order_by("-id")[: MOST_DRAWN + 1])
    steps = newest[:MOST_DRAWN][::-1]
    close_stranded(steps, attempts)
    trees: dict[tuple[str, int], list[Branch]] = defaultdict(list)
    branches: dict[tuple[str, int, str], Branch] = {}
    for step in steps:
        parent = branches.get((step.phase, step.attempt, step.parent_key))
        branch = branches[step.phase, step.attempt, step.key] = Branch(step)
        (parent.children if parent else trees[step.phase, step.attempt]).append(branch)
    return trees, len(newest) > MOST_DRAWN
