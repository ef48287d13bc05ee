"""A budget in a request."""

from typing import Annotated

from pydantic import ConfigDict, Field
from rest_framework import serializers

from cliq.core.budgets import MOST_DOLLARS, MOST_TOKENS, Budget
from hub.api.bodies import Body
from hub.api.fields import Integer, read_by

Tokens = Annotated[Integer, Field(ge=1, le=MOST_TOKENS)]
Dollars = Annotated[
    float, Field(gt=0, le=MOST_DOLLARS, allow_inf_nan=False), read_by(serializers.FloatField())
]


class BudgetBody(Body):
    model_config = ConfigDict(extra="forbid")  # a misspelled limit would be no limit

    max_total_tokens: Tokens | None = Field(None, description="In and out, with cached ones.")
    max_cost_usd: Dollars | None = None


def budget_in(body: BudgetBody | None) -> Budget:
    return Budget.of(body.model_dump()) if body else Budget()
