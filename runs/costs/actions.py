"""Setting and deleting an org's own prices. Costs that are stored already stay as they are."""

from decimal import Decimal

from django.db import transaction

from cliq.core.pricing import digits_of
from hub.access.actors import Access
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError
from runs.costs.models import ModelPrice
from runs.costs.queries import get_price, prices_of

MAX_PRICES = 200  # they all go to the daemon with each run


@transaction.atomic
def set_price(access: Access, *, model: str, **amounts: Decimal | None) -> ModelPrice:
    """It replaces the whole of the model's earlier price."""
    access = lock_org(access, Permission.MANAGE_PRICES)
    earlier = prices_of(access).filter(model=model.lower()).first()
    if earlier is None and prices_of(access).count() >= MAX_PRICES:
        raise ConflictError(f"An org has at most {MAX_PRICES} prices. Delete one first.")
    was = earlier and earlier.price
    row = earlier or ModelPrice(org=access.org, model=model.lower())
    for name in ModelPrice.AMOUNTS:
        setattr(row, name, amounts.get(name))
    row.require_valid_fields()
    if row.price != was:
        row.save()
        details = {name: digits_of(each) for name, each in amounts.items() if each is not None}
        audit.record(access, AuditAction.PRICE_SET, row, **details)
    return row


@transaction.atomic
def delete_price(access: Access, model: str) -> None:
    access = lock_org(access, Permission.MANAGE_PRICES)
    row = get_price(access, model)
    audit.record(access, AuditAction.PRICE_DELETE, row)
    row.delete()
