"""What hears from an agent that runs outside any phase, as for a notice or a test."""

from typing import Any

from cliq.core.budgets import Budget
from cliq.engine.invocation import Usage
from cliq.protocol.steps import StepChange


class PhaselessHost:
    """Part of a `Host`. Without a phase there are no steps, no later attempt and no budget."""

    def step(self, change: StepChange) -> None:
        pass

    def remember(self, key: str, value: Any) -> None:
        pass

    def add_usage(self, used: Usage) -> None:
        pass

    def budget_left(self) -> Budget:
        return Budget()

    async def wait_for_budget(self) -> None:
        pass
