"""Adding to the history, and taking out of it whatever has turned out to be secret."""

import json
from collections.abc import Collection
from urllib.parse import quote

from catalog.settings.history.models import KEPT_PER_KEY
from catalog.settings.models import SharedSecret
from cliq.core.secrecy import MCP_SECRET_PREFIX, MIN_SECRET_LENGTH
from cliq.core.settings.changes import Changes
from cliq.core.settings.servers import SERVERS_KEY
from hub.access.actors import Access
from hub.encryption.cipher import encrypt
from hub.orgs.models import Org, Realm


def record(access: Access, realm: Realm | None, changes: Changes) -> None:
    """Call it under the org's lock, before the changes are saved."""
    org, agent, written = access.org, changes.now.spec.key, changes.written
    keys = {*written, *changes.cleared}
    secret = {key for key, entry in changes.now.entries.items() if entry.secret and key in keys}
    secret |= {key for key, value in written.items() if value.secret}
    history = org.setting_changes.filter(agent=agent)
    history.filter(key__in=secret).exclude(realm__in=access.closed_realms).delete()
    stored = org.setting_values.filter(realm=realm, agent=agent, key__in=keys - secret)
    before = dict(stored.values_list("key", "ciphertext"))
    for key in sorted(keys - secret):
        org.setting_changes.create(
            realm=realm,
            agent=agent,
            key=key,
            old_ciphertext=before.get(key, ""),
            new_ciphertext=encrypt(written[key].text or "") if key in written else "",
            changed_by=access.actor.label,
        )
        surplus = history.filter(realm=realm, key=key).order_by("-created_at")[KEPT_PER_KEY:]
        history.filter(id__in=surplus.values("id")).delete()
    moved = [value for key, value in written.items() if key.startswith(MCP_SECRET_PREFIX)]
    shared = SharedSecret.objects.filter(
        org=org, key__in=[each.link for each in moved if each.link]
    )
    values = (*moved, *(secret.value for secret in shared))
    _forget_servers_with(org, [each.text for each in values if each.text])


def _forget_servers_with(org: Org, secrets: Collection[str]) -> None:
    """A credential may have stood in a server as plain text before it was moved into a secret."""
    spellings = {
        spelling
        for text in secrets
        if len(text) >= MIN_SECRET_LENGTH
        for spelling in (
            text,
            quote(text, safe=""),
            json.dumps(text)[1:-1],
            json.dumps(text, ensure_ascii=False)[1:-1],
        )
    }
    for change in org.setting_changes.filter(key=SERVERS_KEY) if spellings else ():
        both = f"{change.old}\n{change.new}"
        if any(spelling in both for spelling in spellings):
            change.delete()
