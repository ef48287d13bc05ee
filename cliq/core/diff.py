"""What changed between two versions of an agent, and whether it can break those who use it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from cliq.core.settings.resolution import default_text
from cliq.core.spec import Action, AgentSpec, Field, McpSupport, Part, Preset, Setting
from cliq.core.versions import rank
from cliq.core.wording import listing, quote

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    message: str
    breaking: bool = False


Changes = Iterator[Change]
SettingsByKey = Mapping[str, list[Setting]]


def compare(old: AgentSpec, new: AgentSpec) -> list[Change]:
    """A change is breaking if a team, setup or machine that suited `old` may not suit `new`."""
    return [
        *_value("agent_type", old.agent_type, new.agent_type, breaking=True),
        *_value("format", old.product or "Cliq", new.product or "Cliq", breaking=True),
        *_value("description", old.description, new.description),
        *_value("entry", old.entry, new.entry),
        *_test(old.has_test, new.has_test),
        *_value(
            "min_cliq_version",
            old.min_cliq_version,
            new.min_cliq_version,
            breaking=rank(new.min_cliq_version) > rank(old.min_cliq_version),
        ),
        *_fields(
            "inputs",
            "input",
            old.inputs.values(),
            new.inputs.values(),
            closed=True,
            wanted={name for action in new.actions.values() for name in action.phase_requires},
        ),
        *_keyed("actions", "action", old.actions, new.actions, _action),
        *_settings(old.settings, new.settings),
        *_mcp(old.mcp or McpSupport(()), new.mcp or McpSupport(())),
        *_value("output.text", old.output.text, new.output.text),
        *_keyed("output.data", "output field", old.output.data, new.output.data, _output_type),
        *_needs("binaries", "binary", old.binaries, new.binaries),
        *_needs("env", "environment variable", old.env, new.env),
        *_parts(old.parts, new.parts),
    ]


def _value(path: str, old: Any, new: Any, *, breaking: bool = False) -> Changes:
    if old != new:
        before, after = ("nothing" if v in (None, "", {}, ()) else quote(v) for v in (old, new))
        how = f"from {before} to {after}" if before != after else f"further on in {after}"
        yield Change(path, f"Changed {how}.", breaking)


def _test(had: bool, has: bool) -> Changes:
    if had != has:
        yield Change("test", f"{'Added' if has else 'Removed'} the connection test.")


def _keyed(
    path: str,
    noun: str,
    old: Mapping[str, T],
    new: Mapping[str, T],
    compare_one: Callable[[str, T, T], Changes],
    *,
    demands: Callable[[T], bool] = lambda _: False,
    removal_breaks: bool = True,
) -> Changes:
    for name, item in new.items():
        if name in old:
            yield from compare_one(f"{path}.{name}", old[name], item)
        else:
            kind = f"required {noun}" if demands(item) else noun
            yield Change(f"{path}.{name}", f"Added the {kind} {quote(name)}.", demands(item))
    for name in (name for name in old if name not in new):
        yield Change(f"{path}.{name}", f"Removed the {noun} {quote(name)}.", removal_breaks)


def _needs(path: str, noun: str, old: Iterable[str], new: Iterable[str]) -> Changes:
    return _keyed(
        path,
        noun,
        dict.fromkeys(old),
        dict.fromkeys(new),
        _value,
        demands=lambda _: True,
        removal_breaks=False,
    )


def _fields(
    path: str,
    noun: str,
    old: Iterable[Field],
    new: Iterable[Field],
    *,
    closed: bool,
    wanted: Collection[str] = (),
) -> Changes:
    """Only a closed record refuses a field that is no longer declared."""
    before, after = ({field.name: field for field in fields} for fields in (old, new))
    excuses = (name for f in after.values() if not f.is_supplied for name in f.required_unless)
    one = partial(_field, wanted={*wanted, *excuses})
    return _keyed(path, noun, before, after, one, demands=_is_demanded, removal_breaks=closed)


def _is_demanded(field: Field) -> bool:
    return (field.required or bool(field.required_unless)) and field.default is None


def _field(path: str, old: Field, new: Field, wanted: Collection[str]) -> Changes:
    """`wanted` are the fields that something else requires, or takes in its own place."""
    yield from _value(f"{path}.type", old.type, new.type, breaking=True)
    stricter = _is_demanded(new) and not _is_demanded(old)
    if old.required != new.required:
        message = "Is now required." if new.required else "Is no longer required."
        yield Change(f"{path}.required", message, new.required and _is_demanded(new))
    fewer_ways = _is_demanded(new) and not set(old.required_unless) <= set(new.required_unless)
    yield from _value(
        f"{path}.required_unless",
        old.required_unless,
        new.required_unless,
        breaking=stricter or fewer_ways,
    )
    is_missed = new.name in wanted and not new.is_supplied
    yield from _value(f"{path}.default", old.default, new.default, breaking=stricter or is_missed)
    if old.runtime != new.runtime:
        place = "at run time" if new.runtime else "on the phase"
        yield Change(f"{path}.source", f"Is now given {place}.", breaking=True)
    yield from _choices(f"{path}.enum", old.enum, new.enum)
    yield from _value(f"{path}.description", old.description, new.description)
    yield from _fields(f"{path}.fields", "subfield", old.fields, new.fields, closed=new.is_closed)


def _choices(path: str, old: Collection[Any], new: Collection[Any]) -> Changes:
    if set(old) != set(new):
        narrower = bool(new) and not (old and set(old) <= set(new))
        yield Change(path, f"Now allows {listing(new) or 'any value'}.", narrower)


def _action(path: str, old: Action, new: Action) -> Changes:
    yield from _value(f"{path}.direction", old.direction, new.direction, breaking=True)
    yield from _value(f"{path}.description", old.description, new.description)
    yield from _needs(f"{path}.phase_requires", "input", old.phase_requires, new.phase_requires)
    yield from _fields(
        f"{path}.phase_fields", "phase field", old.phase_fields, new.phase_fields, closed=True
    )
    yield from _fields(
        f"{path}.entry_fields", "entry field", old.entry_fields, new.entry_fields, closed=False
    )


def _settings(old: Collection[Setting], new: Collection[Setting]) -> Changes:
    declarations = Counter(s.key for s in old) | Counter(s.key for s in new)

    def label(setting: Setting) -> str:
        """A key that is declared more than once is told apart by its conditions."""
        when = ", ".join(f"{peer}={value}" for peer, value in sorted(setting.when.items()))
        return f"{setting.key}[{when}]" if declarations[setting.key] > 1 and when else setting.key

    before, after = ({label(setting): setting for setting in group} for group in (old, new))
    were, dependents = defaultdict[str, list[Setting]](list), defaultdict[str, list[Setting]](list)
    for setting in old:
        were[setting.key].append(setting)
    for setting in new:
        for peer in setting.when:
            dependents[peer].append(setting)
    one = partial(_setting, were=were, dependents=dependents)
    return _keyed(
        "settings", "setting", before, after, one, demands=_needs_value, removal_breaks=False
    )


def _needs_value(setting: Setting) -> bool:
    return setting.required and setting.default is None


def _required_by_default(peer: Setting, settings: Iterable[Setting]) -> Iterator[Setting]:
    """Those that may need a value while `peer` is left at its default."""
    text = default_text(peer)
    return (s for s in settings if _needs_value(s) and s.when.get(peer.key, text) == text)


def _setting(
    path: str, old: Setting, new: Setting, were: SettingsByKey, dependents: SettingsByKey
) -> Changes:
    """`were` are the old settings, and `dependents` the new ones whose `when` names each key."""
    stricter = _needs_value(new) and not _needs_value(old)
    if old.required != new.required:
        yield Change(path, "Is now required." if new.required else "Is now optional.", stricter)
    for change in _value(f"{path}.default", old.default, new.default, breaking=stricter):
        required = {each.key for each in _required_by_default(new, dependents[new.key])}
        if added := sorted(k for k in required if not any(_required_by_default(old, were[k]))):
            yield Change(
                change.path, f"{change.message} That makes {listing(added, 'and')} required.", True
            )
        else:
            yield change
    applies_more_often = not old.when.items() <= new.when.items()
    yield from _value(
        f"{path}.when", old.when, new.when, breaking=_needs_value(new) and applies_more_often
    )
    fewer_ways = _needs_value(new) and not set(old.required_unless) <= set(new.required_unless)
    yield from _value(
        f"{path}.required_unless", old.required_unless, new.required_unless, breaking=fewer_ways
    )
    is_wider = new.type == "string" or (old.type, new.type) == ("integer", "number")
    yield from _value(f"{path}.type", old.type, new.type, breaking=not is_wider)
    yield from _choices(f"{path}.choices", old.choices, new.choices)
    yield from _value(f"{path}.secret", old.secret, new.secret)
    yield from _value(f"{path}.description", old.description, new.description)


def _mcp(old: McpSupport, new: McpSupport) -> Changes:
    fewer = not set(old.transports) <= set(new.transports)
    yield from _value("mcp.transports", old.transports, new.transports, breaking=fewer)
    yield from _value(
        "mcp.allow_custom", old.allow_custom, new.allow_custom, breaking=old.allow_custom
    )
    yield from _keyed("mcp.presets", "preset", old.presets, new.presets, _preset)


def _preset(path: str, old: Preset, new: Preset) -> Changes:
    yield from _value(f"{path}.label", old.label, new.label)
    yield from _value(f"{path}.description", old.description, new.description)
    for key in {**old.connection, **new.connection}:
        yield from _value(f"{path}.{key}", old.connection.get(key), new.connection.get(key))
    before, after = ([secret.key for secret in preset.secrets] for preset in (old, new))
    yield from _needs(f"{path}.secrets", "secret", before, after)


def _parts(old: Collection[Part], new: Collection[Part]) -> Changes:
    for kind in dict.fromkeys(part.kind for part in (*new, *old)):
        before, after = ({p.name: p.facts for p in group if p.kind == kind} for group in (old, new))
        path = f"{kind.replace(' ', '_').lower()}s"
        yield from _keyed(path, kind, before, after, _facts, removal_breaks=False)


def _facts(path: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Changes:
    for key in {**old, **new}:
        yield from _value(f"{path}.{key}", old.get(key), new.get(key))


def _output_type(path: str, old: str, new: str) -> Changes:
    return _value(path, old, new, breaking=True)
