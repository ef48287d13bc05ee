"""The limits on what a run may spend on models, and what it has spent."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from cliq.core.pricing import dollars
from cliq.core.wording import listing

BUDGET_REACHED = "budget_reached"
MOST_TOKENS = 10**15
MOST_DOLLARS = 10**9


@dataclass(frozen=True, slots=True)
class Spend:
    tokens: int = 0
    cost_usd: Decimal = Decimal(0)  # of the calls that have a price
    unpriced: frozenset[str] = frozenset()  # the models of those that have none

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.tokens + other.tokens,
            self.cost_usd + other.cost_usd,
            self.unpriced | other.unpriced,
        )


@dataclass(frozen=True, slots=True)
class Budget:
    """A limit that is None does not apply. It is false if neither does."""

    max_total_tokens: int | None = None
    max_cost_usd: float | None = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        return cls(values.get("max_total_tokens"), values.get("max_cost_usd"))

    def as_dict(self) -> dict[str, Any]:
        """Only the limits that apply."""
        limits = {"max_total_tokens": self.max_total_tokens, "max_cost_usd": self.max_cost_usd}
        return {name: limit for name, limit in limits.items() if limit is not None}

    def __bool__(self) -> bool:
        return bool(self.as_dict())

    def __str__(self) -> str:
        tokens, cost = self.max_total_tokens, self.max_cost_usd
        limits = [f"{tokens:,} tokens" if tokens else "", dollars(cost) if cost else ""]
        return " and ".join(filter(None, limits))

    def lower(self, other: "Budget") -> "Budget":
        """Limit by limit."""
        mine, theirs = self.as_dict(), other.as_dict()
        shared = {name: min(mine[name], theirs[name]) for name in mine.keys() & theirs.keys()}
        return Budget.of(mine | theirs | shared)

    def less(self, spent: Spend) -> "Budget":
        """What is left of each limit."""
        tokens, cost = self.max_total_tokens, self.max_cost_usd
        return Budget(
            None if tokens is None else max(tokens - spent.tokens, 0),
            None if cost is None else float(max(Decimal(str(cost)) - spent.cost_usd, Decimal(0))),
        )

    def why_reached(self, spent: Spend, subject: str = "The run") -> str | None:
        left = self.less(spent)
        if left.max_total_tokens == 0:
            limit = f"{self.max_total_tokens:,}"
            return f"{subject} has used {spent.tokens:,} tokens, and its budget is {limit}."
        if self.max_cost_usd is None:
            return None
        limit = dollars(self.max_cost_usd)
        if left.max_cost_usd == 0:
            return f"{subject} has cost {dollars(spent.cost_usd)}, and its budget is {limit}."
        if spent.unpriced:
            names = sorted(filter(None, spent.unpriced))
            models = listing(names, "and") if names else "a model that its agent did not name"
            return (
                f"{subject} has a budget of {limit}, but there is no price for {models}, or a "
                "call's tokens were not counted, so its cost is unknown. Add a price if that is "
                "missing, or give it a limit on tokens instead."
            )
        return None

    def why_too_low(self, spent: Spend) -> tuple[str, str] | None:
        """For a raise: the limit that is not above what is spent, and the words for that."""
        left = self.less(spent)
        if left.max_total_tokens == 0:
            used = f"The run has used {spent.tokens:,} tokens already."
            return "max_total_tokens", f"{used} Give it more than that."
        if left.max_cost_usd == 0:
            used = f"The run has cost {dollars(spent.cost_usd)} already."
            return "max_cost_usd", f"{used} Give it more than that."
        return None
