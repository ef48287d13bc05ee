"""Setting a realm's monthly budget, and counting costs against it."""

from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.urls import reverse

from cliq.core.pricing import digits_of, dollars
from hub.access.actors import Access
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.addresses import hub_url
from hub.notices.actions import mail
from hub.orgs.models import Realm
from hub.orgs.queries import admin_users, get_realm
from hub.spending.models import MonthlySpend
from hub.spending.queries import this_month
from hub.webhooks.actions import announce
from hub.webhooks.models import EventType

WARNING_SHARE = Decimal("0.8")


@transaction.atomic
def set_monthly_budget(access: Access, realm_id: UUID, amount: Decimal | None) -> Realm:
    """None removes it."""
    access = lock_org(access, Permission.MANAGE_REALMS)
    realm = get_realm(access, id=realm_id)
    if amount != (was := realm.monthly_budget_usd):
        realm.monthly_budget_usd = amount
        realm.require_valid_fields()
        realm.save(update_fields=["monthly_budget_usd"])
        details = {"monthly_budget_usd": digits_of(amount), "was": digits_of(was)}
        audit.record(access, AuditAction.REALM_UPDATE, realm, **details)
        add_spend(realm.id, Decimal(0))  # the month's total may be near the new budget, or not
    return realm


@transaction.atomic
def add_spend(realm_id: UUID, cost: Decimal, *, is_priced: bool = True) -> None:
    """A cost below zero corrects an earlier one."""
    rows = MonthlySpend.objects.select_for_update()
    spend, _ = rows.get_or_create(realm_id=realm_id, month=this_month())
    spend.known_cost_usd = max(spend.known_cost_usd + cost, Decimal(0))
    spend.is_priced &= is_priced
    budget, spent = spend.realm.monthly_budget_usd, spend.known_cost_usd
    if budget is None or not spent or spent < budget * WARNING_SHARE:
        spend.is_warned = False  # a budget that was raised can run out again
    elif not spend.is_warned:
        spend.is_warned = True
        _warn(spend.realm, spend, budget)
    spend.save()


def _warn(realm: Realm, spend: MonthlySpend, budget: Decimal) -> None:
    url = hub_url() + reverse("realm", args=[realm.org.slug, realm.slug])
    facts = {
        "realm": realm.slug,
        "month": f"{spend.month:%Y-%m}",
        "spent_usd": float(spend.known_cost_usd),
        "monthly_budget_usd": float(budget),
        "url": url,
    }
    announce(realm.org, EventType.BUDGET_WARNING, facts)
    subject = f"The realm {realm} has reached {WARNING_SHARE:.0%} of its monthly budget"
    body = (
        f"The realm {realm} of {realm.org.name} has spent {dollars(spend.known_cost_usd)} of its "
        f"{dollars(budget)} for {spend}. At 100%, it starts no more runs until the next month, "
        f"unless you raise the budget.\n\n{url}"
    )
    mail(realm.org, admin_users(realm.org), subject, body)
