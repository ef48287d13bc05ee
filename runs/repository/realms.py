"""The `realms` of cliq.yml, without their settings and servers."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from catalog.settings.queries import secrets_of
from cliq.core.documents import Node
from cliq.core.wording import quote
from hub.api.bodies import Body, parse
from hub.api.fields import Dollars
from hub.orgs import actions
from hub.orgs.dependants import Fate, notable_dependants
from hub.orgs.models import Realm
from hub.orgs.queries import get_realm, service_tokens_of
from hub.spending.actions import set_monthly_budget
from hub.tokens.models import Token
from runs.cortex.models import Entity
from runs.daemons.models import Daemon
from runs.repository.plan import Plan

_NOT_FROM_A_FOLDER = (Daemon, Entity, Token)


class _Budget(Body):
    monthly_budget_usd: Dollars | None = None


def describe(realm: Realm) -> dict[str, Any]:
    access = "private" if realm.is_private else "restricted" if realm.is_restricted else "open"
    described: dict[str, Any] = {"name": realm.name, "access": access}
    if realm.is_default and realm.slug != "default":
        described["default"] = True
    if realm.monthly_budget_usd is not None:
        described["monthly_budget_usd"] = float(realm.monthly_budget_usd)
    people = {
        "members": sorted(map(str, realm.members.select_related("user"))),
        "service_tokens": sorted({t.name for t in realm.service_tokens.filter(revoked_at=None)}),
    }
    return described | {key: names for key, names in people.items() if names or realm.is_restricted}


def apply(plan: Plan, realms: Node) -> None:
    marked = [node for node in realms.members() if node["default"].value]
    for second in marked[1:]:
        plan.refuse(second["default"], "invalid_value", "Only one realm can be the default.")
    for node in marked[:1]:
        with plan.step(node):
            _rename_default(plan, str(node.key))
    for node in realms.members():
        with plan.step(node):
            _apply(plan, node)


def prune(plan: Plan, named: Collection[str]) -> None:
    """A slip in a slug must not cost what a corrected folder could not bring back."""
    org = plan.access.org
    for realm in org.realms.filter(is_default=False).exclude(slug__in=named).order_by("slug"):
        doomed = [each for each in notable_dependants(realm) if each.fate == Fate.DELETED]
        precious = [str(each) for each in doomed if each.model in _NOT_FROM_A_FOLDER]
        precious += ["secrets"] if secrets_of(org).filter(realm=realm).exists() else []
        if precious:
            reason = " and ".join(precious)
            message = f"The realm `{realm}` is not in the folder, but stays for its {reason}."
            plan.warn(None, "realm_kept", message, f"`cliq realm delete {realm}` deletes it all.")
            continue
        lost = ", ".join(map(str, doomed))
        with plan.step(None):
            actions.delete_realm(plan.access, realm.id)
            plan.note("remove", "realm", realm, *([f"With it go {lost}."] if lost else []))


def _rename_default(plan: Plan, slug: str) -> None:
    default = get_realm(plan.access)
    if default.slug != slug:
        actions.update_realm(plan.access, default.id, slug=slug)
        plan.note("change", "realm", default, f"The default realm's slug becomes `{slug}`.")


def _apply(plan: Plan, node: Node) -> None:
    slug, access = str(node.key), node["access"].value
    realm = plan.access.org.realms.filter(slug=slug).first()
    fields: dict[str, Any] = {}
    if access:
        fields |= {"is_restricted": access != "open", "is_private": access == "private"}
    if node["members"].present or plan.prune:
        fields["user_ids"] = _people(plan, node)
    if node["service_tokens"].present or plan.prune:
        fields["token_ids"] = _tokens(plan, node, realm)
    name, before = node["name"].value or None, describe(realm) if realm else {}
    if realm:
        saved = actions.update_realm(plan.access, realm.id, name=name, **fields)
    else:
        saved = actions.create_realm(plan.access, slug=slug, name=name or slug, **fields)
    if node["monthly_budget_usd"].present or plan.prune:
        amount = parse(_Budget, node.value).monthly_budget_usd
        saved = set_monthly_budget(plan.access, saved.id, amount)
    after = describe(saved)
    details = [
        f"{key}: {_shown(before.get(key))} → {_shown(after.get(key))}"
        if realm
        else f"{key}: {_shown(after[key])}"
        for key in after | before
        if _shown(before.get(key)) != _shown(after.get(key))
    ]
    if details:
        plan.note("change" if realm else "create", "realm", slug, *details)


def _people(plan: Plan, realm: Node) -> list[UUID]:
    rows = plan.access.org.memberships.values_list("user__username", "user_id")
    ids = {username.casefold(): id for username, id in rows}
    names = realm["members"].texts()
    for name in (name for name in names if name.casefold() not in ids):
        plan.lack("person", name, f"the realm {realm.key}")
    return [ids[name.casefold()] for name in names if name.casefold() in ids]


def _tokens(plan: Plan, node: Node, realm: Realm | None) -> list[UUID]:
    ids, inside = [], realm.token_ids if realm else []
    for item in node["service_tokens"].children():
        named = [token.id for token in service_tokens_of(plan.access.org).filter(name=item.value)]
        if len(named) > 1 and not (named := [id for id in named if id in inside]):
            message = f"Several service tokens are named {quote(item.value)}, so none is let in."
            plan.warn(item, "duplicate_name", message, "Choose one on the realm's page.")
        elif not named:
            plan.lack("service_token", item.value, f"the realm {node.key}")
        ids += named
    return ids


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return "none" if value is None else str(value)
