"""Reading what a realm has spent this month, and what is left of its budget."""

from datetime import UTC, date, timedelta
from decimal import Decimal

from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from cliq.core.pricing import dollars
from cliq.core.problems import Problem
from hub.orgs.models import Realm
from hub.spending.models import MonthlySpend

BUDGET_EXHAUSTED = "budget_exhausted"


def this_month() -> date:
    return timezone.now().astimezone(UTC).date().replace(day=1)


def with_spending(realms: QuerySet[Realm]) -> QuerySet[Realm]:
    """So that `spend_of` needs no query for each."""
    current = MonthlySpend.objects.filter(month=this_month())
    return realms.prefetch_related(Prefetch("spending", current, to_attr="current_spending"))


def spend_of(realm: Realm) -> MonthlySpend:
    rows = getattr(realm, "current_spending", realm.spending.filter(month=this_month()))
    return next(iter(rows), None) or MonthlySpend(realm=realm, month=this_month())


def left_this_month(realm: Realm) -> Decimal | None:
    """None if the realm has no budget."""
    if realm.monthly_budget_usd is None:
        return None
    return max(realm.monthly_budget_usd - spend_of(realm).known_cost_usd, Decimal(0))


def why_exhausted(realm: Realm) -> list[Problem]:
    if realm.monthly_budget_usd is None or left_this_month(realm):
        return []
    renewal = (this_month() + timedelta(days=31)).replace(day=1)
    budget = dollars(realm.monthly_budget_usd)
    message = f"The realm `{realm}` has used up its monthly budget of {budget}."
    hint = f"An admin can raise it under Settings, Realms. It starts anew on {renewal}, in UTC."
    return [Problem("error", BUDGET_EXHAUSTED, message, hint=hint)]
