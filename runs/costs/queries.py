"""Reading an org's own prices."""

from uuid import UUID

from django.db.models import QuerySet

from cliq.core.pricing import Price
from cliq.core.wording import quote
from hub.access.actors import Access
from hub.common.errors import NotFoundError
from runs.costs.models import ModelPrice


def prices_of(access: Access) -> QuerySet[ModelPrice]:
    return ModelPrice.objects.filter(org=access.org).order_by("model")


def get_price(access: Access, model: str) -> ModelPrice:
    if found := prices_of(access).filter(model=model.lower()).first():
        return found
    raise NotFoundError(f"{access.org} has no price of its own for {quote(model)}.")


def own_prices(org_id: UUID) -> dict[str, Price]:
    """As `cliq.core.pricing` takes them."""
    return {row.model: row.price for row in ModelPrice.objects.filter(org=org_id)}
