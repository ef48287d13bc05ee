"""`cliq settings get` and `list`."""

from dataclasses import asdict, dataclass, replace
from typing import Self

from cliq.cli.settings.stores import Machine, Store
from cliq.core.errors import CliqError
from cliq.core.secrecy import MASK
from cliq.core.settings.resolution import Entry, Resolution, Source
from cliq.core.wording import quote
from cliq.machine import settings
from cliq.terminal import output

_VALUE_WIDTH = 48


@dataclass(frozen=True, slots=True)
class Row:
    """A setting as it may be shown."""

    key: str
    value: str | None
    source: Source | None = Source.LOCAL
    secret: bool = False
    required: bool = False
    unreadable: bool = False
    orphaned: bool = False
    overridden_by: str | None = None
    description: str = ""
    fault: str = ""
    channels: tuple[str, ...] | None = None
    link: str = ""

    @classmethod
    def of(cls, store: Store, now: Resolution, entry: Entry) -> Self:
        return cls(
            key=settings.full_key(now.spec.name, entry.key),
            value=MASK if entry.secret and entry.text is not None else entry.text,
            source=entry.source,
            secret=entry.secret,
            required=entry.is_required,
            unreadable=entry.is_unreadable,
            orphaned=entry.setting is None,
            overridden_by=store.overrides(now.spec).get(entry.key),
            description=entry.setting.description if entry.setting else "",
            fault=entry.fault,
            channels=entry.channels,
            link=entry.link,
        )

    @classmethod
    def of_channel(cls, store: Store, now: Resolution, entry: Entry, name: str) -> Self:
        whole, value = cls.of(store, now, entry), entry.shown_channels.get(name)
        source = None if value is None else entry.source
        key = f"{whole.key}.{name}"
        return replace(whole, key=key, value=value, source=source, channels=None, fault="")

    @classmethod
    def of_agents_path(cls) -> Self:
        text = settings.get(settings.AGENTS_PATH)
        return cls(settings.AGENTS_PATH, text, None if text is None else Source.LOCAL)

    @property
    def note(self) -> str:
        if self.overridden_by:
            verb = "overridden" if self.source is Source.LOCAL else "set"
            return f"{verb} by {self.overridden_by}"
        if self.unreadable:
            return "unreadable: set it again"
        if self.orphaned:
            return "not declared"
        if self.fault:
            return self.fault
        if self.link:
            return f"points at {self.link}" + ("" if self.value else ", which does not exist here")
        if self.channels and self.secret:
            return ", ".join(self.channels)
        return "required" if self.required and self.value is None else ""


def is_agents_path(store: Store, key: str) -> bool:
    if key == settings.AGENTS_PATH and not isinstance(store, Machine):
        raise CliqError(f"`{key}` belongs to this machine.", f"Leave out {store.flags[0]}.")
    return key == settings.AGENTS_PATH


def row_for(store: Store, key: str) -> Row:
    if is_agents_path(store, key):
        return Row.of_agents_path()
    now, own_key = store.locate(key)
    if channel := now.channel_at(own_key):
        return Row.of_channel(store, now, *channel)
    if own_key not in now.entries:
        raise undeclared(now, own_key)
    return Row.of(store, now, now.entries[own_key])


def undeclared(now: Resolution, key: str) -> CliqError:
    return CliqError(f"{quote(now.spec.name)} has no setting {quote(key)}.", now.suggest(key))


def report_fault(row: Row) -> None:
    if row.fault:
        output.warn(f"{quote(row.key)} {row.fault}")


def report_override(store: Store, key: str, holder: str | None) -> None:
    if holder:
        output.warn(f"In runs from the Hub, {holder} overrides {quote(key)} {store.where}.")


def show_value(store: Store, key: str, *, as_json: bool) -> None:
    row = row_for(store, key)
    if row.value is None:
        state = "cannot be decrypted" if row.unreadable else "is not set"
        hint = f"Run {store.command('settings', 'set', row.key)}."
        if row.overridden_by:
            hint = f"Runs from the Hub take it from {row.overridden_by}: add --on-hub or --realm."
        raise CliqError(f"{quote(row.key)} {state} {store.where}.", hint)
    if as_json:
        output.show_json(asdict(row))
    else:
        for line in row.value.splitlines():
            output.say(line)
    report_fault(row)
    report_override(store, row.key, row.overridden_by)


def show_values(store: Store, agent: str | None, *, as_json: bool) -> None:
    if agent is None:
        rows = _stored(store)
    else:
        now = store.resolve(store.spec(agent))
        relevant = (entry for entry in now.entries.values() if entry.applies or entry.is_stored)
        rows = [Row.of(store, now, entry) for entry in relevant]
    if as_json:
        output.show_json([asdict(row) for row in rows])
    elif rows:
        cells = (
            (row.key, output.clipped(row.value or "", _VALUE_WIDTH), row.source or "", row.note)
            for row in rows
        )
        output.show_table(cells, ("KEY", "VALUE", "FROM", "NOTE"))
    else:
        output.say(
            f"{quote(agent)} has no settings." if agent else f"Nothing is set {store.where}."
        )


def _stored(store: Store) -> list[Row]:
    specs = store.specs()
    rows = [
        Row.of(store, now, entry)
        for now in map(store.resolve, specs)
        for entry in now.entries.values()
        if entry.is_stored
    ]
    if not isinstance(store, Machine):
        return rows
    orphaned_keys = settings.LocalSettings(store.names()).orphaned_keys(specs)
    rows += (Row(key, MASK, secret=True, orphaned=True) for key in orphaned_keys)
    own = Row.of_agents_path()
    return [own, *rows] if own.value else rows
