"""`cliq settings set` and `unset`."""

import os
from dataclasses import asdict

from cliq.cli import entering
from cliq.cli.settings.reading import (
    Row,
    is_agents_path,
    report_fault,
    report_override,
    row_for,
    undeclared,
)
from cliq.cli.settings.stores import HubLevel, Machine, Store
from cliq.core.documents import UNSTORABLE
from cliq.core.errors import CliqError
from cliq.core.secrecy import MASK
from cliq.core.settings.resolution import Source
from cliq.core.settings.secret_warnings import secret_warnings
from cliq.core.wording import quote
from cliq.machine import files, settings
from cliq.terminal import output


def set_value(store: Store, key: str, text: str | None, *, as_json: bool) -> None:
    if is_agents_path(store, key):
        settings.put(key, _anchored(_given(store, key, text, secret=False)))
        row = Row.of_agents_path()
    else:
        now, own_key = store.locate(key)
        channel = now.channel_at(own_key)
        entry = channel[0] if channel else now.entries.get(own_key)
        if entry is None or entry.setting is None:
            raise undeclared(now, own_key)
        text = _given(store, key, text, secret=entry.secret)
        store.update(now.spec, {own_key: text}, [])
        for warning in secret_warnings({key: text} if entry.secret else {}):
            output.warn(warning.message)
        row = row_for(store, key)
    output.show_result(asdict(row), "Set ", (row.key, "bold"), f" {store.where}.", as_json=as_json)
    report_fault(row)
    report_override(store, row.key, row.overridden_by)


def link_value(store: HubLevel, key: str, secret: str, *, as_json: bool) -> None:
    now, own_key = store.locate(key)
    store.link(now.spec, own_key, secret)
    row = row_for(store, key)
    if row.link != secret:  # the first release ignores `links`
        raise CliqError("This Hub is too old for shared secrets, so nothing was linked.")
    output.show_result(
        asdict(row), "Linked ", (row.key, "bold"), f" to {secret} {store.where}.", as_json=as_json
    )
    report_fault(row)


def unset_value(store: Store, key: str, *, as_json: bool) -> None:
    # By its exact spelling first, which works even for an agent that is gone or broken.
    removed = isinstance(store, Machine) and settings.remove(key)
    inherited = False
    if not removed and not is_agents_path(store, key):
        source = row_for(store, key).source
        now, own_key = store.locate(key)
        inherited = source is Source.ORG
        # A realm can drop one of the org's channels, by taking the others as its own.
        removed = source is store.source or (inherited and now.channel_at(own_key) is not None)
        if removed:
            store.update(now.spec, {}, [own_key])
    if as_json:
        output.show_json({"key": key, "removed": removed})
    elif removed:
        output.say("Unset ", (key, "bold"), f" {store.where}.")
    else:
        remark = " It has the org's value." if inherited else ""
        output.say((key, "bold"), f" was not set {store.where}.{remark}")


def _given(store: Store, key: str, text: str | None, *, secret: bool) -> str:
    if text is None:
        text = entering.value(key, secret=secret)
    if text.strip() in ("", MASK):
        hint = f"To remove it, run {store.command('settings', 'unset', key)}."
        raise CliqError(f"No value was given for {quote(key)}, so it stays as it is.", hint)
    if UNSTORABLE.search(text):
        raise CliqError("The value holds a character that is no text.", "Give it as UTF-8.")
    return text


def _anchored(agents_path: str) -> str:
    """A relative folder would mean another one wherever cliq is run next."""
    folders = [files.expand(part).absolute() for part in agents_path.split(os.pathsep) if part]
    for folder in folders:
        if not folder.is_dir():
            output.warn(f"{folder} is not a folder.")
    return os.pathsep.join(map(str, folders))
