"""What `cliq realm` does."""

from functools import cached_property
from typing import Any

from cliq.cli.member import finding as members
from cliq.cli.remote import Remote
from cliq.cli.token import finding as tokens
from cliq.core.errors import CliqError
from cliq.core.pricing import dollars
from cliq.core.wording import quote, suggest
from cliq.terminal import output
from cliq.terminal.confirming import confirm

Realm = dict[str, Any]

_FATES = {"blocks": "In the way", "deleted": "Deleted with it", "kept": "Kept"}
# A Hub of the first release ignores these fields, and would seem to have obeyed.
_NEWER_FIELDS = {
    "is_private": "make a realm private",
    "token_ids": "name service tokens in a realm",
    "monthly_budget_usd": "give a realm a budget",
}


class Realms:
    def __init__(self, org_slug: str | None, *, as_json: bool) -> None:
        self._remote, self._as_json = Remote.connect(org_slug), as_json
        self._realms: list[Realm] = self._remote.every("realms/get")

    def show_all(self) -> None:
        if self._as_json:
            output.show_json(self._realms)
        elif self._realms:
            rows = ((each["slug"], _access(each), each["name"]) for each in self._realms)
            output.show_table(rows, ("REALM", "ACCESS", "NAME"))
        else:
            output.say(f"No realm of {self._remote.org.slug} is open to you.")

    def show(self, slug: str) -> None:
        self._show(self._find(slug))

    def show_approvals(self, slug: str) -> None:
        approvals = self._remote.every("realms/get_approvals", realm_id=self._find(slug)["id"])
        if self._as_json:
            output.show_json(approvals)
        elif approvals:
            headers = ("NAME", "VERSION", "STATE", "BY", "WHEN")
            output.show_table(map(_approval_row, approvals), headers)
        else:
            output.say(f"{slug} has recorded no approvals.")

    def create(self, people: list[str], services: list[str], **fields: Any) -> None:
        named = {field: list(ids) for field, ids in self._named(people, services).items()}
        realm = self._save("create", **fields, **named)["realm"]
        self._show(realm, "Created ")
        if named:
            _warn_if_open(realm)

    def update(self, which: str, **fields: Any) -> None:
        self._show(self._save("update", realm_id=self._find(which)["id"], **fields), "Saved ")

    def add(self, slug: str, people: list[str], services: list[str]) -> None:
        realm = self._find(slug)
        self._change_members("add", realm, self._named(people, services))
        _warn_if_open(realm)

    def remove(self, slug: str, people: list[str], services: list[str]) -> None:
        realm, named = self._find(slug), self._named(people, services)
        for field, ids in named.items():
            for id in ids.keys() - set(realm.get(field, ())):
                output.warn(f"{slug} does not name {ids[id]}.")
        self._change_members("remove", realm, named)

    def delete(self, slug: str, *, dry_run: bool, yes: bool) -> None:
        realm = self._find(slug)
        dependants = self._remote.call("realms/get_dependants", realm_id=realm["id"])
        if realm["is_default"]:
            raise CliqError(f"{quote(slug)} is the default realm, which an org always keeps.")
        if not (dry_run and self._as_json):
            _show_dependants(dependants, err=not dry_run)
        if not dry_run:
            confirm(f"delete the realm {quote(slug)} for good", yes=yes)
            self._remote.call("realms/delete", realm_id=realm["id"])
        if self._as_json:
            output.show_json({"deleted": not dry_run, "dependants": dependants})
        elif not dry_run:
            output.say("Deleted the realm ", (slug, "bold"), ".")

    def _find(self, slug: str) -> Realm:
        realms = {realm["slug"]: realm for realm in self._realms}
        if slug not in realms:
            message = f"{self._remote.org.slug} has no realm {quote(slug)}."
            raise CliqError(message, suggest(slug, realms))
        return realms[slug]

    @cached_property
    def _members(self) -> list[members.Member]:
        return members.members_of(self._remote)

    @cached_property
    def _services(self) -> list[tokens.Token]:
        managed = tokens.tokens_of(self._remote.hub, self._remote.org)
        return [token for token in managed if token["type"] == "service"]

    def _named(self, people: list[str], services: list[str]) -> dict[str, dict[str, str]]:
        """For each of the realm's lists that is meant, the given words by their ids."""
        user_ids = {members.pick(w, self._members, self._remote)["user_id"]: w for w in people}
        token_ids = {tokens.pick(w, self._services, "service token")["id"]: w for w in services}
        named = {"user_ids": user_ids, "token_ids": token_ids}
        return {field: ids for field, ids in named.items() if ids}

    def _change_members(self, verb: str, realm: Realm, named: dict[str, dict[str, str]]) -> None:
        lists = {field: list(ids) for field, ids in named.items()}
        self._show(self._save(f"{verb}_members", realm_id=realm["id"], **lists), "Saved ")

    def _save(self, verb: str, **body: Any) -> Any:
        for field, action in _NEWER_FIELDS.items():
            if body.get(field) and any(field not in realm for realm in self._realms):
                raise CliqError(f"This Hub is too old to {action}.", "Have the Hub upgraded.")
        return self._remote.call(f"realms/{verb}", **body)

    def _show(self, realm: Realm, done: str = "") -> None:
        if self._as_json:
            output.show_json(realm)
            return
        facts = {"Name": realm["name"], "Access": _access(realm), "Id": realm["id"]}
        if "spent_this_month_usd" in realm:
            facts["This month"] = _spending(realm)
        if ids := set(realm["user_ids"]):
            people = (each for each in self._members if each["user_id"] in ids)
            facts["Members"] = ", ".join(f"{each['username']} ({each['role']})" for each in people)
        if token_ids := realm.get("token_ids"):
            names = {token["id"]: token["name"] for token in self._services}  # known only to admins
            facts["Service tokens"] = ", ".join(names.get(id, id[:8]) for id in token_ids)
        output.say(done, (realm["slug"], "bold"), "." if done else "")
        output.say()
        output.show_table(facts.items())


def _access(realm: Realm) -> str:
    closure = "private" if realm.get("is_private") else "restricted"
    access = closure if realm["is_restricted"] else "open"
    return f"{access}, default" if realm["is_default"] else access


def _spending(realm: Realm) -> str:
    spent = "at least " * realm["has_unpriced_usage"] + dollars(realm["spent_this_month_usd"])
    budget = realm["monthly_budget_usd"]
    return f"{spent}, with no budget" if budget is None else f"{spent} of {dollars(budget)}"


def _warn_if_open(realm: Realm) -> None:
    if not realm["is_restricted"]:
        command = f"cliq realm update {realm['slug']} --restricted"
        output.warn(f"Every operator may use {realm['slug']} until you run `{command}`.")


def _approval_row(approval: dict[str, Any]) -> list[str]:
    state = "withdrawn" if approval["is_withdrawn"] else "approved"
    when = output.moment(approval["decided_at"])
    return [approval["name"], approval["version"], state, approval["decided_by"], when]


def _show_dependants(dependants: list[dict[str, Any]], *, err: bool) -> None:
    for fate, label in _FATES.items():
        counts = [f"{d['kind']} ({d['count']:,})" for d in dependants if d["fate"] == fate]
        if counts:
            output.say((f"{label}: ", "bold"), ", ".join(counts), err=err)
    if not dependants:
        output.say("Nothing depends on it.", err=err)
