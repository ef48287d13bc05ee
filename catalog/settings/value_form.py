"""The settings form: a row for each declaration, and what a posted one asks to change."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.http import QueryDict

from cliq.core.problems import Problem
from cliq.core.settings import secret_warnings
from cliq.core.settings.channels import DEFAULT_CHANNEL
from cliq.core.settings.resolution import Entry, Layer, Resolution, default_text
from cliq.core.settings.servers import is_mcp_key
from cliq.core.spec import Setting
from cliq.core.wording import quote, with_hint
from hub.web.stale import mark_of


@dataclass(frozen=True)
class Channel:
    name: str
    key: str = ""  # empty in a row that adds one
    saved: str = ""
    text: str = ""  # what its field holds; never a secret


@dataclass(frozen=True)
class Line:
    setting: Setting
    entry: Entry
    applies: bool
    is_own: bool
    saved: str  # this level's own value, unless it is a secret
    text: str  # what its field holds
    fallback: str  # what applies while the field is blank
    suggestions: list[str]  # the values on which other settings depend
    errors: Sequence[str]
    channels: list[Channel]

    @property
    def is_required(self) -> bool:
        return self.setting.required and not self.entry.is_excused

    @property
    def choices(self) -> list[str]:
        """A wrong value is among them, or saving the form would drop it unseen."""
        offered = self.setting.choices or (("true", "false") if self.is_boolean else ())
        return list(dict.fromkeys(filter(None, [*offered, self.text]))) if offered else []

    @property
    def is_boolean(self) -> bool:
        return self.setting.type == "boolean" and not self.setting.choices

    @property
    def when_json(self) -> str:
        return json.dumps(self.setting.when)


def lines_of(
    now: Resolution,
    own: Layer,
    inherited: Resolution | None,
    posted: QueryDict,
    problems: Sequence[Problem],
) -> list[Line]:
    """Required keys first. In a realm, `inherited` is the org's resolution."""
    typed = changed_values({name: posted.get(name, "") for name in posted})
    errors = defaultdict[str, list[str]](list)
    for problem in problems:
        errors[problem.path or ""].append(with_hint(problem.message, problem.hint))
    suggestions = defaultdict[str, dict[str, None]](dict)
    for setting in now.declarations:
        for peer, text in setting.when.items():
            suggestions[peer][text] = None

    def line(setting: Setting) -> Line:
        key, entry = setting.key, now.entries[setting.key]
        saved = entry.shown if key in own and not entry.secret else ""
        if setting.type == "boolean" and not entry.fault:
            saved = saved.lower()
        faults = [f"{quote(key)} {entry.fault}"] if entry.fault and key not in typed else []
        fallback = (inherited and inherited.entries[key].shown) or default_text(setting) or ""
        return Line(
            setting,
            entry,
            applies=now.matches(setting),
            is_own=key in own,
            saved=saved,
            text="" if entry.secret else typed.get(key, saved),
            fallback="" if entry.secret else fallback,
            suggestions=list(suggestions[key]),
            errors=errors[key] or faults,
            channels=list(_channels_of(entry, typed, posted)) if entry.holds_channels else [],
        )

    declared = (setting for setting in now.declarations if not is_mcp_key(setting.key))
    return [line(setting) for setting in sorted(declared, key=lambda each: not each.required)]


def changed_values(posted: Mapping[str, str]) -> dict[str, str]:
    """Only what differs from what the page showed, so that a colleague's change is not undone."""
    return {
        key: as_meant(text)
        for key, text in fields_under("value:", posted).items()
        if text != posted.get(f"was:{key}", "")
    }


def conflicts(posted: QueryDict, now: Resolution, own: Layer) -> dict[str, str]:
    """Of the values that the form changes or clears, those that someone else has changed since."""
    saved = {}
    for line in lines_of(now, own, None, QueryDict(), ()):
        saved[line.setting.key] = line.saved
        saved |= {channel.key: channel.saved for channel in line.channels}
    fields = {name: posted.get(name, "") for name in posted}
    wanted = changed_values(fields) | dict.fromkeys(posted.getlist("clear"), "")
    return {
        key: saved.get(key, "")
        for key, was in fields_under("was:", fields).items()
        if key in wanted and mark_of(saved.get(key)) not in (mark_of(was), mark_of(wanted[key]))
    }


def has_changes(posted: QueryDict, now: Resolution) -> bool:
    fields = {name: posted.get(name, "") for name in posted}
    is_linking = any(fields_under("link:", fields).values())
    return bool(is_linking or changed_values(fields) or added_channels(posted, now)[0])


def without(posted: QueryDict, keys: Collection[str]) -> QueryDict:
    """The form as if these settings had not been in it."""
    rest = posted.copy()
    for name in posted:
        if name.partition(":")[2] in keys:
            del rest[name]
    return rest


def added_channels(posted: QueryDict, now: Resolution) -> tuple[dict[str, str], list[Problem]]:
    """The values of the new rows, and a problem for each that would replace another channel."""
    values, problems = {}, []
    for entry in (entry for entry in now.entries.values() if entry.holds_channels):
        for name, text in _new_rows(entry.key, posted):
            key = f"{entry.key}.{name}"
            if key in values or name in (entry.channels or ()):
                message = f"{quote(entry.key)} has two channels with one name."
                problems.append(Problem("error", "duplicate_name", message, entry.key))
            values[key] = text
    return values, problems


def _new_rows(key: str, posted: QueryDict) -> list[tuple[str, str]]:
    """Without those that are as the page offered them."""
    rows = zip(posted.getlist(f"name:{key}"), posted.getlist(f"new:{key}"), strict=False)
    trimmed = ((name.strip(), as_meant(text)) for name, text in rows)
    return [(name, text) for name, text in trimmed if text or name not in ("", DEFAULT_CHANNEL)]


def _channels_of(entry: Entry, typed: Mapping[str, str], posted: QueryDict) -> Iterator[Channel]:
    for name, shown in entry.shown_channels.items():
        key = f"{entry.key}.{name}"
        yield Channel(name, key, shown, "" if entry.secret else typed.get(key, shown))
    offered = "" if DEFAULT_CHANNEL in (entry.channels or ()) else DEFAULT_CHANNEL
    for name, text in _new_rows(entry.key, posted) or [(offered, "")]:
        # A webhook's URL may have been pasted in place of the name.
        yield Channel("" if "://" in name else name, text="" if entry.secret else text)


def fields_under(prefix: str, posted: Mapping[str, str]) -> dict[str, str]:
    return {name.removeprefix(prefix): posted[name] for name in posted if name.startswith(prefix)}


def as_meant(text: str) -> str:
    """A browser sends each line break as CRLF."""
    return secret_warnings.as_meant(text.replace("\r\n", "\n"))
