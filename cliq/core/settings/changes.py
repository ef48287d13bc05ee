"""From what someone asks to save, to what is written and cleared at one level."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cliq.core.documents import UNSTORABLE
from cliq.core.limits import MAX_SETTING_BYTES, MAX_SETTING_KEY_LENGTH, require_size, size_of
from cliq.core.problems import Problem, errors_in
from cliq.core.secrecy import MASK, MCP_SECRET_PREFIX
from cliq.core.settings.channel_changes import ChannelChanges
from cliq.core.settings.faults import WrongValueError
from cliq.core.settings.pasting import Outcome, read_servers
from cliq.core.settings.receivers import second_receivers
from cliq.core.settings.resolution import Entry, Layer, Resolution, Value
from cliq.core.settings.secret_warnings import secret_warnings
from cliq.core.settings.servers import (
    SERVERS_KEY,
    Connection,
    Servers,
    dump_servers,
    keeping_tools,
    keys_of,
    parse_servers,
    secrets_of,
    with_tools,
)
from cliq.core.settings.types import read_value
from cliq.core.spec import Preset, Setting
from cliq.core.wording import printable, quote, suggest

_MOST_HINTS = 50  # each one searches all the declared keys


@dataclass
class Changes:
    """Changes to the level whose values are `own`, and which `now` was resolved for.

    Its methods raise `TooLargeError`. Any other fault joins `problems`, with the key as its path.
    """

    now: Resolution
    own: Layer
    realms: Collection[Layer] = ()  # at the org's level: their values, which its servers get
    inherited: Servers = field(default_factory=dict)  # in a realm: the org's list
    written: dict[str, Value] = field(default_factory=dict)
    cleared: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # of the servers that were read
    _channels: dict[str, ChannelChanges] = field(default_factory=dict, repr=False)

    @property
    def servers(self) -> Servers:
        """Those that are enabled here or inherited, with these changes."""
        found = self.written.get(SERVERS_KEY) or self.now.entries.get(SERVERS_KEY)
        return parse_servers(found.text if found else None)

    @property
    def warnings(self) -> list[Problem]:
        """Once there is no error: the problems, and those of the secrets that are written."""
        secrets = {key: value.text or "" for key, value in self.written.items() if value.secret}
        after = self.inherited if SERVERS_KEY in self.cleared else self.servers
        reused = second_receivers(self.now, after, {*self.written, *self.cleared})
        return [*self.problems, *reused, *secret_warnings(secrets)]

    def update(self, values: Mapping[str, str], clear: Collection[str] = ()) -> None:
        """A key such as `channels.alerts` stands for one channel of a setting."""
        # The servers go first, since they say which secrets there are.
        if SERVERS_KEY in values:
            self._set(SERVERS_KEY, values, ())
        wanted = self._secrets_of_servers()
        for key in values:
            if key != SERVERS_KEY and not self.now.channel_at(key):
                self._set(key, values, wanted)
        self._update_channels(values, clear)
        for key in (key for key in clear if not self.now.channel_at(key)):
            if key in self.written:
                self._refuse(key, "invalid_value", f"{quote(key)} is both set and cleared.")
            elif key in self.own:
                self.cleared.add(key)
            elif key not in self.now.entries:
                self._refuse_undeclared(key)

    def link(self, links: Mapping[str, str], shared: Collection[str]) -> None:
        """Point keys at shared secrets, which must be among `shared`. Call it after `update`."""
        wanted = self._secrets_of_servers()
        for key, name in links.items():
            entry = self.now.entries.get(key)
            if key not in wanted and (entry is None or entry.setting is None):
                self._refuse_undeclared(key)
            elif entry and (not entry.secret or key == SERVERS_KEY):
                message = f"{quote(key)} is no secret, so it cannot point at one."
                self._refuse(key, "not_secret", message)
            elif key in self.written or key in self.cleared:
                self._refuse(key, "invalid_value", f"{quote(key)} is both linked and changed.")
            elif name not in shared:
                # The name is not repeated, since a secret's value may have been given for it.
                message = f"{quote(key)} points at a shared secret that does not exist here."
                hint = suggest(name, shared) or "Store it first, with `cliq secret set`."
                self._refuse(key, "unknown_secret", message, hint)
            elif key not in self.own or self.own[key].link != name:
                self._write(key, Value("", secret=True, link=name))

    def enable_preset(
        self, name: str, given: Collection[str] = (), *, replace: bool = False
    ) -> None:
        """`given` names the secrets that come with it. A replaced server's tool list stays."""
        presets = self.now.spec.mcp.presets if self.now.spec.mcp else {}
        if name not in presets:
            message = f"`{self.now.spec.name}` has no preset {quote(name)}."
            self._refuse("server", "unknown_preset", message, suggest(name, presets))
        elif name not in self.now.servers or replace:
            self.add_servers({name: (self._former_preset(name, given) or presets[name]).connection})
            if (tools := self.now.servers.get(name, {}).get("tools")) is not None:
                self.allow_tools(name, tools)

    def _former_preset(self, name: str, given: Collection[str]) -> Preset | None:
        """Whoever brings the secret of an earlier release's preset means that preset."""
        former = self.now.spec.mcp.former_presets.get(name) if self.now.spec.mcp else None
        if former is None or not any(secret.key in given for secret in former.secrets):
            return None
        message = f"That secret is for the former {quote(name)}, which is no longer maintained."
        hint = "To use the present preset, enable it with `replace` and without the secret."
        self.problems.append(Problem("warning", "former_preset", message, "server", hint=hint))
        return former

    def add_servers(self, source: Any, marked: Collection[str] = ()) -> Servers:
        """Enable servers, given as text or as a value, beside those that are enabled."""
        added = self._read_servers(source, marked)
        if added:
            before = self.servers
            kept = {name: keeping_tools(each, before.get(name, {})) for name, each in added.items()}
            self._write_servers({**before, **kept})
        elif not self.outcomes and not errors_in(self.problems):
            hint = 'Give one as `{"my-server": {"url": "https://…"}}`.'
            self._refuse(SERVERS_KEY, "empty_value", "There is no server in this.", hint)
        return added

    def allow_tools(self, name: str, tools: Collection[str] | None) -> None:
        """Only these of an enabled server's tools, or for None, all of them."""
        if (connection := self.servers.get(name)) is None:
            message = f"No MCP server {quote(name)} is enabled for `{self.now.spec.name}`."
            self._refuse("server", "unknown_server", message, suggest(name, self.servers))
        elif (allowing := with_tools(connection, tools)) != connection:
            self._write_servers({**self.servers, name: allowing})

    def put_server(self, name: str, connection: Connection) -> None:
        """Enable or replace one that has been checked already."""
        self._write_servers({**self.servers, name: connection})

    def restore_servers(self, text: str, linked_since: Collection[str]) -> None:
        """Put back an earlier list as it was. A server with a key that was linked since is new."""
        known = {
            name: each
            for name, each in parse_servers(text).items()
            if not any(key in linked_since for key in keys_of(each))
        }
        self._write_servers(self._read_servers(text, edited={**self.servers, **known}))

    def disable_server(self, name: str) -> None:
        servers = dict(self.servers)
        if servers.pop(name, None) is None:
            return
        if servers or self.now.spec.mcp or SERVERS_KEY not in self.own:
            self._write_servers(servers)
        else:  # an empty list would stay behind as an orphan
            self.written.pop(SERVERS_KEY, None)
            self.cleared.add(SERVERS_KEY)

    def _secrets_of_servers(self) -> set[str]:
        servers = self.servers.values() if self.now.spec.mcp else ()
        return {MCP_SECRET_PREFIX + name for each in servers for name in secrets_of(each)}

    def _set(self, key: str, values: Mapping[str, str], wanted_secrets: Collection[str]) -> None:
        text = values[key]
        _require_size(key, text)
        entry = self.now.entries.get(key)
        secret = entry.secret if entry else True
        if entry is None and key not in wanted_secrets:
            self._refuse_undeclared(key)
        elif UNSTORABLE.search(text):
            self._refuse(
                key, "invalid_character", f"{quote(key)} holds a character that is no text."
            )
        elif text.strip() in ("", MASK):
            # That is how a secret or an unreadable value is shown, so it cannot mean "clear".
            if not text.strip() and entry and entry.shown and not secret and key in self.own:
                self.cleared.add(key)
        elif entry and entry.setting is None and key not in wanted_secrets:
            if text != entry.shown:
                self._refuse_undeclared(key)
        elif key == SERVERS_KEY and self.now.spec.mcp:
            self._write_servers(self._read_servers(text, edited=self.servers))
        elif entry and entry.fault and not secret and text == entry.text and key in self.own:
            # A program that sends back all that it read has not chosen this value.
            message = f"{quote(key)} {entry.fault}"
            self.problems.append(Problem("warning", "invalid_value", message, printable(key)))
        elif entry and entry.holds_channels:
            with self._refusing_faults(key):
                self._channels_of(entry).replace_all(text)
        else:
            with self._refusing_faults(key):
                setting = self._declaration(key, values)
                self._write(key, Value(read_value(setting, text) if setting else text, secret))

    def _declaration(self, key: str, values: Mapping[str, str]) -> Setting | None:
        """The one that applies once the `values` are saved."""

        def will_match(setting: Setting) -> bool:
            peers = self.now.entries
            return all(
                peer in peers and (values.get(peer, "").strip() or peers[peer].text) == text
                for peer, text in setting.when.items()
            )

        return max(self._declared[key], key=lambda s: (will_match(s), s.required), default=None)

    @cached_property
    def _declared(self) -> defaultdict[str, list[Setting]]:
        by_key = defaultdict[str, list[Setting]](list)
        for setting in self.now.declarations:
            by_key[setting.key].append(setting)
        return by_key

    def _update_channels(self, values: Mapping[str, str], clear: Collection[str]) -> None:
        for key in [*clear, *values]:
            if found := self.now.channel_at(key):
                entry, name = found
                with self._refusing_faults(entry.key):
                    if entry.link and values.get(key, "").strip() == MASK:
                        continue
                    if entry.link:
                        raise WrongValueError("points at a shared secret, so replace that one")
                    if key not in values:
                        self._channels_of(entry).remove(name)
                    elif key in clear:
                        raise WrongValueError("has a channel that is both set and cleared")
                    else:
                        _require_size(entry.key, values[key])
                        self._channels_of(entry).put(name, values[key])
        refused = {problem.path for problem in errors_in(self.problems)}
        for key, changes in self._channels.items():
            if key in refused or not changes.is_changed:
                continue
            if not changes.members and key in self.own and key not in values:
                self.cleared.add(key)
                continue
            with self._refusing_faults(key):
                self._write(key, Value(changes.text(), self.now.entries[key].secret))

    def _channels_of(self, entry: Entry) -> ChannelChanges:
        if entry.key not in self._channels:
            self._channels[entry.key] = ChannelChanges(entry)
        return self._channels[entry.key]

    @contextmanager
    def _refusing_faults(self, key: str) -> Iterator[None]:
        try:
            yield
        except WrongValueError as error:
            self._refuse(key, "invalid_value", f"{quote(key)} {error.fault}.", error.hint or None)

    def _read_servers(
        self, source: Any, marked: Collection[str] = (), *, edited: Servers | None = None
    ) -> Servers:
        support = self.now.spec.mcp
        if support is None:
            self._refuse(SERVERS_KEY, "no_mcp", f"`{self.now.spec.name}` does not support MCP.")
            return {}
        in_realms = [each for layer in self.realms for each in layer.items()]
        taken = [*(each.key for each in self.now.declarations), *(key for key, _ in in_realms)]
        pasted = read_servers(
            source,
            support,
            self.servers if edited is None else edited,
            _names(taken),
            stored=_names(key for key, entry in self.now.entries.items() if entry.is_stored),
            linked=_names([*self.now.links, *(key for key, value in in_realms if value.link)]),
            marked=marked,
            is_edit=edited is not None,
        )
        self.outcomes += pasted.outcomes
        self.problems += pasted.problems
        for name, text in pasted.secrets.items():
            self._write(MCP_SECRET_PREFIX + name, Value(text, secret=True))
        return pasted.servers

    def _write_servers(self, servers: Servers) -> None:
        self.written.pop(SERVERS_KEY, None)  # this may undo an earlier change
        self._write(SERVERS_KEY, Value(dump_servers(servers)))

    def _write(self, key: str, value: Value) -> None:
        _require_size(key, value.text or "")
        if len(key) > MAX_SETTING_KEY_LENGTH:
            message = f"{quote(key)} is longer than {MAX_SETTING_KEY_LENGTH} characters."
            self._refuse(key, "invalid_name", message)
        # A secret is always written, so that nobody can test a guess against it.
        elif value.secret or self.own.get(key) != value:
            self.written[key] = value

    def _refuse_undeclared(self, key: str) -> None:
        message = f"`{self.now.spec.name}` has no setting {quote(key)}."
        hint = self.now.suggest(key) if len(self.problems) < _MOST_HINTS else None
        self._refuse(key, "unknown_setting", message, hint)

    def _refuse(self, key: str, code: str, message: str, hint: str | None = None) -> None:
        self.problems.append(Problem("error", code, message, printable(key[:200]), hint=hint))


def _names(keys: Iterable[str]) -> set[str]:
    return {key.removeprefix(MCP_SECRET_PREFIX) for key in keys}


def _require_size(key: str, text: str) -> None:
    require_size(size_of(text), MAX_SETTING_BYTES, quote(key))
