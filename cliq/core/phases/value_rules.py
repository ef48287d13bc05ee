"""The rules that a manifest can name with `rule`, for what a type cannot say.

The checker, the schemas and the daemon that starts the agent all take a rule from here.
"""

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cliq.core.documents import Node
from cliq.core.limits import MAX_MAP_ITEMS, MAX_REVIEW_CHANNELS, MAX_REVIEWER_GROUPS, size_of
from cliq.core.problems import Leniency
from cliq.core.secrecy import PLACEHOLDER
from cliq.core.settings.servers import parse_servers
from cliq.core.shapes import (
    Anything,
    Custom,
    Dialect,
    ListOf,
    OrTemplate,
    Record,
    Schema,
    Shape,
    Slot,
    Text,
    TextOr,
)
from cliq.core.templates import lone_reference
from cliq.core.wording import kind_of, quote, suggest

_LONGEST_FILE_NAME = 255  # bytes
_TOKEN = r"[A-Za-z0-9!#$%&'*+.^_`|~-]"
_BUCKET = r"(?:s3://)?[A-Za-z0-9][A-Za-z0-9._-]*"
_PORT = r"0*(?:[0-5]?[0-9]{0,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])"


@dataclass(frozen=True, slots=True)
class TextRule:
    """What a text must be. Its messages never repeat the text, which may hold a secret."""

    name: str
    wanted: str
    hint: str
    pattern: str = r"[\s\S]*"  # in what Python and ECMAScript read alike
    test: Callable[[str], bool] = lambda text: True  # for what a pattern cannot say
    may_work: Callable[[str], bool] = lambda text: False  # on some machine, though it is refused
    only_warns: bool = False

    def admits(self, text: str) -> bool:
        return bool(re.fullmatch(self.pattern, text)) and self.test(text)

    def excuses(self, text: str, leniency: Leniency) -> bool:
        return self.only_warns or leniency.excuses(is_fatal=not self.may_work(text))

    def check(self, node: Node) -> None:
        text = node.text()
        if text is not None and not self.admits(text):
            place = node.lenient if self.excuses(text, node.leniency) else node
            place.report("invalid_value", f"{node.label} must be {self.wanted}.", self.hint)

    def schema(self, dialect: Dialect) -> Schema:
        return Text(pattern=None if self.only_warns else re.compile(self.pattern)).schema(dialect)

    def example(self, name: str) -> Any:
        likely = [Text().example(name), "any", "wait", "1", "[]", "1h", "bucket/key"]
        return next(filter(self.admits, likely))


def _stays_inside(path: str) -> bool:
    parts = posixpath.normpath(path).split("/")
    is_short = all(size_of(part) <= _LONGEST_FILE_NAME for part in parts)
    return is_short and parts[0] not in ("", ".", "..")


def _could_lead_back(path: str) -> bool:
    """Into a workspace whose place the author knows."""
    return len([part for part in path.split("/") if part != ".."]) > 1


def items_in(text: str) -> list[Any] | None:
    """The list that this JSON is, if a map can take it."""
    try:
        items = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return None
    return items if isinstance(items, list) and len(items) <= MAX_MAP_ITEMS else None


def _has_no_secret_in_a_url(servers: str) -> bool:
    urls = (str(server.get("url", "")) for server in parse_servers(servers).values())
    return not any(map(PLACEHOLDER.search, urls))


WEB_ADDRESS = TextRule(
    "web_address",
    "an http or https address",
    "Write it in full and on one line, as in `https://example.com/path`.",
    r"[Hh][Tt][Tt][Pp][Ss]?://(?:[^/?#\x00-\x1f]*@)?(?:\[[0-9A-Fa-f:.]+\]|[^\s/?#:@\[\]]+)"
    rf"(?::{_PORT})?(?:[/?#][^\x00-\x1f\x7f]*)?",
)
WORKSPACE_FILE = TextRule(
    "workspace_file",
    "the path of a file inside the workspace",
    "Write it like `out/reply.json`, with no `/` or `..` in front.",
    r"[^/][\s\S]*",
    _stays_inside,
    _could_lead_back,
)
ENTRY_PATH = TextRule(
    "entry_path",
    "a path that stays inside its folder",
    "Write it like `notes.md` or `out/notes.md`, with no `/` or `..` in front.",
    WORKSPACE_FILE.pattern,
    _stays_inside,
    lambda path: True,  # before the connectors ran, an agent of the team's own took their place
)
DURATION = TextRule(
    "duration",
    "a length of time",
    "Write it like `30m`, `24h` or `7d`.",
    "[1-9][0-9]{0,5}[smhdw]",
    may_work=ENTRY_PATH.may_work,
)
S3_PLACE = TextRule(
    "s3_place",
    "a bucket, or a bucket and a key",
    "Write it like `s3://bucket/reports/june.csv`, with no `.` or `..` between slashes.",
    rf"{_BUCKET}(?:/[\s\S]*)?",
    lambda ref: {".", ".."}.isdisjoint(ref.split("/")),  # a proxy would resolve them
    ENTRY_PATH.may_work,
)
S3_OBJECT = replace(
    S3_PLACE, name="s3_object", wanted="a bucket and a key", pattern=rf"{_BUCKET}/[\s\S]*[^/]"
)
ISSUE_REF = TextRule(
    "issue_ref",
    "an issue's number or address",
    "Write it like `12`, `acme/shop#12` or `https://github.com/acme/shop/issues/12`.",
    r"\s*(?:(?:(?:[^\s/#]+(?:/[^\s/#]+)+)?#)?[0-9]{1,12}|https?://\S+)\s*",
)
WORKSPACE_FOLDER = TextRule(
    "workspace_folder",
    "the path of a folder inside the workspace",
    "Write it like `services/api`, with no `/`, `~` or `..` in front.",
    r"(?![/~]|\.\.(?:/|$))[\s\S]*",
    lambda path: _stays_inside(posixpath.join(path, "file")),
)
JSON_ITEMS = TextRule(
    "json_items",
    f"a list of at most {MAX_MAP_ITEMS:,} items",
    'Write it as JSON, like `["a", "b"]`.',
    test=lambda text: items_in(text) is not None,
)
HTTP_METHOD = TextRule(
    "http_method", "an HTTP method", "Write one word, such as `PUT`.", f"{_TOKEN}*"
)
HEADER_VALUE = TextRule(
    "header_value",
    "one line",
    "A header cannot hold a line break.",
    test=lambda text: not re.search(r"[\n\r\v\f]", text.strip()),
)
REVIEW_POLICY = TextRule("review_policy", "`any` or `all`", "Write it in lower case.", "any|all")
ON_TIMEOUT = TextRule(
    "on_timeout",
    "`escalate`, `wait` or `reject`",
    "Anything else rejects the work when the time is up.",
    "escalate|wait|reject|",
    only_warns=True,
)
NO_SECRET_IN_URL = TextRule(
    "no_secret_in_url",
    "servers with no secret in their URL",
    "This agent could only pass that on a command line. Send the secret in a header.",
    test=_has_no_secret_in_a_url,
)
SHELL_INTEGER = TextRule(
    "shell_integer",
    "a whole number",
    "The shell has no fractions, and reads a number with a leading zero as octal.",
    "-?(?:0[0-7]*|[1-9][0-9]*)",
)

TEXT_RULES: Mapping[str, TextRule] = {
    rule.name: rule
    for rule in (
        *(WEB_ADDRESS, WORKSPACE_FILE, WORKSPACE_FOLDER, JSON_ITEMS, HTTP_METHOD, HEADER_VALUE),
        *(REVIEW_POLICY, ON_TIMEOUT, NO_SECRET_IN_URL, SHELL_INTEGER, ENTRY_PATH, DURATION),
        *(ISSUE_REF, S3_PLACE, S3_OBJECT),
    )
}


def _check_header_names(headers: Node) -> None:
    for header in headers.newly_checked().children():
        if not re.fullmatch(f"{_TOKEN}+", str(header.key)):
            message, hint = f"{header.label} cannot name a header.", "Write it like `X-Api-Key`."
            header.report("invalid_name", message, hint, at_key=True)


def _check_channel(channel: Node) -> None:
    if isinstance(channel.value, dict | list):
        hint = "Write a username, an email address or a role."
        channel.warn("wrong_type", f"{channel.label} names nobody.", hint)


def _check_group(group: Node) -> None:
    for member in group.members():
        if member.key not in _GROUP.slots:
            message = f"{quote(member.key)} is not a field of a group, and has no effect."
            hint = partial(suggest, member.key, _GROUP.slots)
            member.warn("unknown_field", message, hint, at_key=True)
    channels = group["channels"]
    _check_count(channels, len(channels.children()), MAX_REVIEW_CHANNELS, "names")


def _check_count(node: Node, count: int, most: int, what: str) -> None:
    if count > most:
        message = f"{node.label} has {count:,} {what}, past the limit of {most}."
        node.report("invalid_value", message, "Name a role instead, such as `operators`.")


_GROUP = Record.of(
    Slot("policy", OrTemplate(REVIEW_POLICY), "Whether one of them must pass it, or each"),
    Slot(
        "channels",
        ListOf(Custom(_check_channel), or_data=True),
        "Usernames, email addresses or roles",
    ),
    afterwards=(_check_group,),
)


class _Reviewers(ListOf):
    """Groups, and bare names, which make one more group."""

    def check(self, node: Node) -> None:
        node = node.newly_checked()
        super().check(node)
        names = sum(isinstance(each.value, str) for each in node.children())
        _check_count(node, names, MAX_REVIEW_CHANNELS, "names")
        groups = len(node.children()) - names + bool(names)
        _check_count(node, groups, MAX_REVIEWER_GROUPS, "groups")


class _ObjectOrList(ListOf):
    def check(self, node: Node) -> None:
        if isinstance(node.value, str) and lone_reference(node.value, node.syntax):
            super().check(node)
        elif not isinstance(node.value, dict | list | None):
            message = f"{node.label} must be an object or a list, not {kind_of(node.value)}."
            node.report("wrong_type", message, "Write it as `{ … }` or `[ … ]`.")

    def schema(self, dialect: Dialect) -> Schema:
        return {"anyOf": [super().schema(dialect), {"type": "object"}]}


RULES: Mapping[str, Shape] = {
    **{name: OrTemplate(rule) for name, rule in TEXT_RULES.items()},
    "http_headers": Record(
        others=TextOr(OrTemplate(HEADER_VALUE), Anything()),
        afterwards=(_check_header_names,),
        or_data=True,
    ),
    "object_or_list": _ObjectOrList(Anything(), or_data=True),
    "reviewers": _Reviewers(TextOr(Anything(), _GROUP), or_data=True),
}
