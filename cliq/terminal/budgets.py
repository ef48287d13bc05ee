"""The options that give a run its budget."""

import typer

from cliq.core.budgets import MOST_DOLLARS, MOST_TOKENS, Budget

RAISE_OPTIONS = "`--max-total-tokens COUNT`, `--max-cost-usd USD` or both"


def of_options(tokens: int | None, cost: float | None) -> Budget:
    limits = {"--max-total-tokens": (tokens, MOST_TOKENS), "--max-cost-usd": (cost, MOST_DOLLARS)}
    for option, (limit, most) in limits.items():
        if limit is not None and not 0 < limit <= most:
            raise typer.BadParameter(f"give a number above 0, up to {most:,}.", param_hint=option)
    return Budget(tokens, cost)
