"""cliq.yml: all that a folder says of an org, apart from its agents and teams."""

import re
from dataclasses import dataclass, replace
from typing import Any

from cliq.core import documents
from cliq.core.documents import Document, Node
from cliq.core.problems import Problem
from cliq.core.settings.pasting import Pasted, read_servers
from cliq.core.settings.servers import SERVER_NAME, SERVER_NAME_RULE, Connection
from cliq.core.shapes import (
    Anything,
    Boolean,
    Dialect,
    ListOf,
    Number,
    Record,
    Schema,
    Shape,
    Slot,
    Text,
)
from cliq.core.spec import ANY_SERVER
from cliq.core.teams.header import BUDGET
from cliq.core.teams.rules import CURRENT_RULES, FIRST_RULES
from cliq.core.templates import SECRET_NAME, SECRET_NAME_RULE
from cliq.core.wording import quote

ORG_FILE = "cliq.yml"
FORMAT_VERSION = 1
SECRET_IN_FILE = "secret_in_file"
ABOUT_THE_FOLDER = ("version", "org", "ignore", "overrides")
SERVER_SOURCES = ("library", "preset")

_AWS_KEY = re.compile(r"A[KS]IA[A-Z0-9]{16}")  # a credential that could pass for a name
_NOT_OF_THE_CONNECTION = ("description", "secrets")


@dataclass(frozen=True, slots=True)
class _SecretName:
    """A wrong one is not repeated, since it may be the value."""

    def check(self, node: Node) -> None:
        name = node.text()
        if name is not None and (not SECRET_NAME.fullmatch(name) or _AWS_KEY.fullmatch(name)):
            node.report(SECRET_IN_FILE, "That cannot name a shared secret.", SECRET_NAME_RULE)

    def schema(self, dialect: Dialect) -> Schema:
        return Text(pattern=SECRET_NAME).schema(dialect)

    def example(self, name: str) -> Any:
        return "MY_TOKEN"


@dataclass(frozen=True, slots=True)
class _ScalarOr:
    scalar: Shape
    record: Record

    def check(self, node: Node) -> None:
        (self.record if isinstance(node.value, dict) else self.scalar).check(node)

    def schema(self, dialect: Dialect) -> Schema:
        return {"anyOf": [self.scalar.schema(dialect), self.record.schema(dialect)]}

    def example(self, name: str) -> Any:
        return self.scalar.example(name)


@dataclass(frozen=True, slots=True)
class _Named:
    """Things by name. A name with nothing after it is a mistake, and not a removal."""

    each: Shape

    def check(self, node: Node) -> None:
        for member in node.children() if node.is_object() else ():
            if member.value is None:
                hint = "Give it a value, write `{}`, or leave it out."
                member.report("empty_value", f"{member.label} is empty.", hint)
            else:
                self.each.check(member)

    def schema(self, dialect: Dialect) -> Schema:
        return {"type": "object", "additionalProperties": self.each.schema(dialect)}

    def example(self, name: str) -> Any:
        return {}


def _pasted(server: Node) -> Pasted:
    fields = {k: v for k, v in server.value.items() if k not in _NOT_OF_THE_CONNECTION}
    return read_servers({"mcpServers": {server.key: fields}}, ANY_SERVER, {}, ())


def connection_of(server: Node) -> Connection:
    """As the Hub stores it. The server must have passed its check."""
    return _pasted(server).servers[str(server.key)]


def _check_server(server: Node) -> None:
    if not SERVER_NAME.fullmatch(str(server.key)):
        message = f"{server.label} cannot name a server."
        server.report("invalid_name", message, SERVER_NAME_RULE, at_key=True)
    elif server["from"].present:
        for member in server.members():
            if member.key not in ("from", "tools", "oauth"):
                message = f"{member.label} cannot stand beside `from`."
                member.report("unknown_field", message, "Remove one of the two.", at_key=True)
    elif not server.document.has_errors:
        pasted = _pasted(server)
        if pasted.secrets:
            hint = "Write `${NAME}` in its place, and link that to a shared secret."
            server.report(SECRET_IN_FILE, f"{server.label} holds a credential.", hint)
        for problem in pasted.problems:
            (server.report if problem.is_error else server.warn)(
                problem.code, problem.message, problem.hint
            )


def _check_realm(realm: Node) -> None:
    if realm["members"].present or realm["service_tokens"].present:
        realm["access"].require("Add `access: restricted`, or the realm is open to everyone.")


def _check_version(root: Node) -> None:
    if isinstance(version := root["version"].value, int) and version > FORMAT_VERSION:
        message = f"This file has the format {version}, and this release reads {FORMAT_VERSION}."
        root["version"].report("newer_format", message, "Upgrade `cliq` and the Hub.")


_TEXTS = ListOf(Text())
_CONNECTION = (
    Slot("url", Text(), "The address of a remote server."),
    Slot("headers", _Named(Text())),
    Slot("transport", Text(("sse",)), "Only for a server that lacks streamable HTTP."),
    Slot("oauth", Boolean(), "Someone signs in to it on the Hub."),
    Slot("command", Text(), "The program of a local server."),
    Slot("args", _TEXTS),
    Slot("env", _Named(Text())),
    Slot("defaults", _Named(Text()), "The text of a placeholder while its secret is unset."),
    Slot("uses_workspace", Boolean(), "`${workspaceFolder}` is the run's folder."),
    Slot("tools", _TEXTS, "The only tools that are allowed."),
)
_SAVED_SERVER = Record.of(
    Slot("description", Text()),
    *_CONNECTION,
    Slot("secrets", _Named(_SecretName()), "From a placeholder to a shared secret's name."),
    closed_as="a server",
    afterwards=(_check_server,),
)
_AGENTS_SERVER = Record.of(
    Slot("from", Text(SERVER_SOURCES), "Where the server of this name is defined."),
    *_CONNECTION,
    closed_as="a server",
    advice={"secrets": "Link `mcp.secrets.NAME` under `settings`."},
    afterwards=(_check_server,),
)
_SECRET = Record.of(
    Slot("secret", _SecretName(), "The name of the shared secret that it stands for."),
    Slot("on_hub", Boolean(), "It is a secret whose value is entered on the Hub."),
    one_of=(("secret", "on_hub"),),
    closed_as="a secret setting",
)
_LEVEL = (
    Slot("settings", _Named(_Named(_ScalarOr(Text(), _SECRET))), "By agent, and then by key."),
    Slot("servers", _Named(_Named(_AGENTS_SERVER)), "MCP servers by agent, and then by name."),
)
_REALM = Record.of(
    Slot("name", Text(), "What the pages call it."),
    Slot("default", Boolean(), "It is the org's default realm, under another slug."),
    Slot("access", Text(("open", "restricted", "private"))),
    Slot("members", _TEXTS, "The usernames of all whom it lets in, apart from admins."),
    Slot("service_tokens", _TEXTS, "The names of all the service tokens that it lets in."),
    Slot("monthly_budget_usd", Number(least=0), "At this cost, it starts no more runs."),
    *_LEVEL,
    closed_as="a realm",
    afterwards=(_check_realm,),
)
_TRIGGER = Record.of(
    Slot("name", Text(), required=True),
    Slot("team", Text(), "`name`, `name@version` or `@cliq/name`.", required=True),
    Slot("kind", Text(("schedule", "webhook")), required=True),
    Slot("realm", Text(), "Its slug. By default, the default realm."),
    Slot("enabled", Boolean(), default=True),
    Slot("cron", Text(), "A schedule's five fields."),
    Slot("timezone", Text(), default="UTC"),
    Slot("overlap", Text(("skip", "queue")), default="skip"),
    Slot("match", Record(others=Anything()), "A webhook takes only events with these values."),
    Slot("once_per", Text(), "A path in the event. Each value starts one run."),
    Slot("inputs", Record(others=Anything())),
    Slot("daemon_id", Text()),
    Slot("workspace", Text()),
    Slot("worktree", Boolean()),
    Slot("ref", Text()),
    Slot("run_name", Text()),
    Slot("priority", Number(whole=True)),
    Slot("requirement", Text()),
    Slot("budget", BUDGET, "The team's own wins where it is lower."),
    closed_as="a trigger",
    advice={"secret": "The Hub makes a webhook's secret, and it never stands in a file."},
)
_PRICE = Record.of(
    Slot("input_per_mtok", Number(least=0), "US dollars for a million tokens.", required=True),
    Slot("output_per_mtok", Number(least=0), required=True),
    Slot("cache_read_per_mtok", Number(least=0), "By default, as other input."),
    Slot("cache_write_per_mtok", Number(least=0), "By default, as other input."),
    closed_as="a price",
)
_OVERRIDE = Record.of(
    Slot("name", Text()),
    Slot("version", Text()),
    Slot("description", Text(), "Of an agent."),
    Slot(
        "rules",
        Number(whole=True, least=FIRST_RULES, most=CURRENT_RULES),
        "The rules by which a team from an earlier release is read.",
    ),
    Slot("other_files", _TEXTS, "The files of a blueprint that the folder lacks."),
    Slot("checksum", Text(), "Of the blueprint with those files."),
    Slot("portable_checksum", Text(), "The same without CRLF and stray files, if that differs."),
    closed_as="an override",
)
_FILE = Record.of(
    Slot("version", Number(whole=True, least=1), "Of this file's format.", required=True),
    Slot("org", Text(), "The slug of the only org that the folder may be applied to."),
    Slot("ignore", _TEXTS, "Patterns of paths in which to look for no agent or team."),
    Slot("overrides", _Named(_OVERRIDE), "By path: what an agent's or a team's files do not say."),
    Slot("library", _Named(_SAVED_SERVER), "The MCP library, by name."),
    *_LEVEL,
    Slot("realms", _Named(_REALM), "By slug."),
    Slot("triggers", ListOf(_TRIGGER)),
    Slot("prices", _Named(_PRICE), "The org's own prices, by model."),
    closed_as=ORG_FILE,
    advice={
        "agents": "Agents are found by their own files. Their values go under `settings`.",
        "teams": "Teams are found by their team.yml.",
        "secrets": "Store a secret with `cliq secret set`, and link a setting to it by name.",
    },
    afterwards=(_check_version,),
)


def read_org_file(text: str) -> Document:
    """With every problem that needs no Hub to be seen. Raises `TooLargeError`."""
    document = documents.read(text, ORG_FILE)
    if not document.readable or document.has_errors:
        document.value = None
        document.reword(_without_quotations)
        return document
    if document.root.present:
        _FILE.check(document.root)
    else:
        hint = f"Start it with {quote(f'version: {FORMAT_VERSION}')}."
        document.root.report("empty_value", f"{ORG_FILE} is empty.", hint)
    return document


def org_file_schema() -> Schema:
    """For editors."""
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": ORG_FILE}
    return about | _FILE.schema(Dialect(yaml=True))


def _without_quotations(problem: Problem) -> Problem:
    """A password that starts with `*` or `!` is a fault of syntax, which the parser would quote."""
    return replace(problem, message=re.sub(r"`[^`]{2,}`", "`…`", problem.message), path="")
