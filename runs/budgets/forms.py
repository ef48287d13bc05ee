"""The fields of a budget, and the form that raises one."""

from collections.abc import Mapping
from typing import Any

from django import forms

from cliq.core.budgets import MOST_DOLLARS, MOST_TOKENS, Budget
from runs.history.models import Run

# By the name that a refusal gives each.
LIMIT_FIELDS = {f"budget.{name}": name for name in ("max_total_tokens", "max_cost_usd")}


class BudgetForm(forms.Form):
    max_total_tokens = forms.IntegerField(
        label="Budget in tokens", required=False, min_value=1, max_value=MOST_TOKENS
    )
    max_cost_usd = forms.FloatField(
        label="Budget in US dollars",
        required=False,
        min_value=0,
        max_value=MOST_DOLLARS,
        help_text="At either limit, the run waits for a person to raise it.",
    )

    @property
    def budget(self) -> Budget:
        return Budget.of(self.cleaned_data)

    def clean_max_cost_usd(self) -> float | None:
        cost: float | None = self.cleaned_data["max_cost_usd"]
        if cost == 0:
            raise forms.ValidationError("Give a number above 0, or leave it empty.")
        return cost

    def put_limits_last(self) -> None:
        self.order_fields([name for name in self.fields if name not in LIMIT_FIELDS.values()])


class RaiseForm(BudgetForm):
    def __init__(self, data: Mapping[str, Any] | None = None, *, run: Run) -> None:
        super().__init__(data, initial=run.limits, auto_id="raise-%s")
        last = self.fields["max_cost_usd"]
        last.help_text = (
            "Both are totals for the whole run, and replace its limits. An empty one is no limit."
        )
