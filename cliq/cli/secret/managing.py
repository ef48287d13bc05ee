"""What `cliq secret` does."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from cliq.cli import entering
from cliq.cli.settings.hub_values import level_name
from cliq.cli.settings.stores import require_slugs
from cliq.core.errors import CliqError
from cliq.core.settings.secret_warnings import secret_warnings
from cliq.core.settings.servers import is_mcp_key
from cliq.core.templates import SECRET_NAME, SECRET_NAME_RULE
from cliq.machine.credentials import current_hub
from cliq.terminal import output

_HEADERS = ("NAME", "FOR", "EXPIRES", "LAST SENT", "USED BY")


class Secrets:
    """Those of an org, or of one of its realms."""

    def __init__(self, org: str | None, realm: str | None, *, as_json: bool) -> None:
        require_slugs(org, realm)
        self._hub, self._as_json = current_hub(), as_json
        self._org = self._hub.org(org)
        self._realm = self._hub.realm(self._org, realm) if realm else None

    def store(self, name: str, value: str | None, expires: datetime | None) -> None:
        if not SECRET_NAME.fullmatch(name):
            raise CliqError("That cannot name a secret.", SECRET_NAME_RULE)
        if value is None:
            value = entering.value(name, secret=True)
        secret = self._call("set", name=name, value=value, expires_at=_millis(expires))
        for warning in secret_warnings({name: value}):
            output.warn(warning.message)
        self._report(secret, "Stored", name)
        if secret["used_by"] and not self._as_json:
            output.say(f"It is used by {_users(secret)}.")
            for agent in dict.fromkeys(_agents_to_test(secret)):
                flag = f" --realm {self._realm.slug}" if self._realm else ""
                output.say(f"Test it with `cliq agent test {agent}{flag}`.")

    def set_expiry(self, name: str, expires: datetime | None) -> None:
        secret = self._call("set_expiry", name=name, expires_at=_millis(expires))
        self._report(secret, f"{'Set' if expires else 'Removed'} the expiry date of", name)

    def delete(self, name: str, *, force: bool) -> None:
        self._report(self._call("delete", name=name, force=force), "Deleted", name)

    def show(self) -> None:
        secrets = [
            secret
            for secret in self._hub.paginate("secrets/get", org_id=self._org.id)
            if secret.get("name")
            if self._realm is None or secret["realm_id"] in (None, self._realm.id)
        ]
        if self._as_json:
            output.show_json(secrets)
        elif not secrets:
            output.say("There are no shared secrets. Store one with `cliq secret set NAME`.")
        else:
            realms = self._hub.paginate("realms/get", org_id=self._org.id)
            slugs = {realm["id"]: realm["slug"] for realm in realms}
            output.show_table([_row(secret, slugs) for secret in secrets], _HEADERS)

    def _call(self, verb: str, **body: Any) -> Any:
        level = {"org_id": self._org.id, "realm_id": self._realm and self._realm.id}
        return self._hub.call(f"secrets/{verb}", **level, **body)

    def _report(self, reply: Any, done: str, name: str) -> None:
        if self._as_json:
            output.show_json(reply)
        else:
            output.say(f"{done} ", (name, "bold"), f" in {level_name(self._org, self._realm)}.")


def _millis(day: datetime | None) -> int | None:
    return int(day.replace(tzinfo=UTC).timestamp() * 1000) if day else None


def _users(secret: dict[str, Any]) -> str:
    return ", ".join(dict.fromkeys(use["name"] for use in secret["used_by"]))


def _agents_to_test(secret: dict[str, Any]) -> Iterator[str]:
    settings = (use for use in secret["used_by"] if use["kind"] == "setting")
    return (use["name"] for use in settings if not is_mcp_key(use["key"]))


def _row(secret: dict[str, Any], slugs: dict[str, str]) -> list[str]:
    expires, sent = secret["expires_at"], secret["last_sent_at"]
    return [
        secret["name"],
        slugs.get(secret["realm_id"], "the org"),
        f"{datetime.fromtimestamp(expires / 1000, UTC):%Y-%m-%d}" if expires else "",
        output.moment(sent) if sent else "never",
        _users(secret),
    ]
