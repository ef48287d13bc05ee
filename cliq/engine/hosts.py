"""What hears from an agent that runs outside any phase, as for a notice or a test."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.engine.invocation import Artifact, ReviewRequest, Usage
from cliq.protocol.steps import StepChange


class PhaselessHost:
    """Part of a `Host`. Only a phase has steps, attempts, a budget, artifacts and people to ask."""

    subject: ClassVar[str]  # of its refusals, as "A notice"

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

    async def submit_artifact(self, artifact: Artifact) -> str:
        raise CliqError(f"{self.subject} cannot publish an artifact.")

    async def get_artifact(self, uri: str, destination: Path) -> None:
        raise CliqError(f"{self.subject} cannot read an artifact.")

    async def ask(self, request: ReviewRequest) -> Mapping[str, Any]:
        raise CliqError(f"{self.subject} cannot wait for a person.")
