"""What Insights says about a group of runs."""

from dataclasses import dataclass, field
from functools import cached_property

from runs.insights.models import UNITS_PER_DOLLAR
from runs.insights.spread import Spread


@dataclass
class Figures:
    """The counts are sums of `Tally.COUNTS`. For an agent, outcomes and times are of attempts."""

    key: str = ""
    detail: str = ""
    label: str = ""
    runs: int = 0
    completed: int = 0
    failed: int = 0
    cancelled: int = 0
    in_progress: int = 0
    retried: int = 0
    timed: int = 0
    queued_ms: int = 0
    waiting_ms: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost_units: int = 0
    unpriced: int = 0
    spread: Spread = field(default_factory=Spread)

    @property
    def success_rate(self) -> float | None:
        decided = self.completed + self.failed
        return self.completed / decided if decided else None

    @property
    def attempts(self) -> int:
        return self.completed + self.failed + self.cancelled + self.in_progress

    @property
    def median_ms(self) -> int | None:
        return self._percentiles[0]

    @property
    def p95_ms(self) -> int | None:
        return self._percentiles[1]

    @property
    def mean_queued_ms(self) -> float | None:
        return self.queued_ms / self.timed if self.timed else None

    @property
    def mean_waiting_ms(self) -> float | None:
        return self.waiting_ms / self.timed if self.timed else None

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    @property
    def known_cost_usd(self) -> float:
        return self.cost_units / UNITS_PER_DOLLAR

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced else self.known_cost_usd

    @cached_property
    def _percentiles(self) -> list[int | None]:
        return self.spread.percentiles(50, 95)
