"""Exporting an org's servers for an editor: those that the caller may see, and no secret."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from catalog.agents.queries import latest_versions
from catalog.mcp.copies import is_same
from catalog.settings.queries import StoredValues
from catalog.sharing.editors import Editor, UnwritableError
from catalog.sharing.literals import without_credentials
from catalog.sharing.queries import Standing, drafts_of
from cliq.core.settings.servers import Connection
from cliq.core.settings.visibility import servers_shown_to_members, shown_to_members
from cliq.core.wording import listing, quote
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.orgs.models import Org, Realm


@dataclass(frozen=True)
class Candidate:
    name: str
    connection: Connection
    is_open_to_members: bool
    links: Mapping[str, str] = field(default_factory=dict)
    agent: str = ""  # that has it, if it is not in the library


@dataclass(frozen=True)
class Export:
    path: str
    text: str
    servers: list[str]
    notes: list[str]


def export_servers(access: Access, editor: Editor, realm: Realm | None) -> Export:
    """The library's, and those that agents have in the realm or, without one, in the org."""
    chosen, notes = _choose(access, realm)
    servers, changes = {}, {}
    for each in chosen:
        cleaned = without_credentials(each.name, each.connection)
        servers[each.name], changes[each.name] = editor.adapted(each.name, cleaned)
    variables = _name_variables(editor, servers, {each.name: each.links for each in chosen})
    entries, readers = {}, defaultdict[str, list[str]](list)
    defaults: dict[str, str | None] = {}
    for name, connection in servers.items():
        try:
            entries[name] = editor.entry(connection, variables[name])
        except UnwritableError as reason:
            notes.append(f"{quote(name)} is left out: {reason}.")
            continue
        notes += [*changes[name], *_differences(editor, name, connection, variables[name])]
        for secret, variable in variables[name].items():
            readers[variable].append(name)
            defaults[variable] = connection.get("defaults", {}).get(secret)
    for variable, names in readers.items():
        optional = "" if defaults[variable] is None else " It is optional."
        notes.append(f"{editor.how_to_set(variable)}, for {listing(names, 'and')}.{optional}")
    return Export(editor.path, editor.write(entries, defaults), list(entries), notes)


def _choose(access: Access, realm: Realm | None) -> tuple[list[Candidate], list[str]]:
    first: dict[str, Candidate] = {}
    notes = []
    for each in (*_in_the_library(access.org), *_of_agents(access.org, realm)):
        kept = first.setdefault(each.name, each)
        if kept.agent and not is_same(kept.connection, each.connection):
            theirs = f"{quote(each.name)} of {quote(each.agent)}"
            notes.append(f"{theirs} is left out: {quote(kept.agent)} has another of that name.")
    chosen = []
    for name, each in sorted(first.items()):
        if not each.connection:
            notes.append(f"{quote(name)} is left out: it cannot be decrypted.")
        elif each.is_open_to_members or access.has(Permission.MANAGE_MCP):
            chosen.append(each)
        else:
            notes.append(
                f"{quote(name)} is left out: only admins may see it until it is published."
            )
    return chosen, notes


def _in_the_library(org: Org) -> Iterator[Candidate]:
    for draft in drafts_of(org):
        saved = draft.server
        hides_nothing = shown_to_members(saved.connection) == saved.connection
        is_open = hides_nothing or draft.standing == Standing.PUBLISHED
        yield Candidate(saved.name, saved.connection, is_open, saved.links)


def _of_agents(org: Org, realm: Realm | None) -> Iterator[Candidate]:
    stored = StoredValues(org)
    for version in latest_versions(org).filter(agent__key__in=stored.agents):
        spec = version.spec
        servers = stored.resolve(spec, realm).servers
        shown = servers_shown_to_members(servers, spec.mcp)
        for name, connection in servers.items():
            yield Candidate(name, connection, shown[name] == connection, agent=spec.name)


def _name_variables(
    editor: Editor, servers: Mapping[str, Connection], links: Mapping[str, Mapping[str, str]]
) -> dict[str, dict[str, str]]:
    """By server and secret. Two share a variable only if they are linked to one shared secret.

    Otherwise one vendor would be sent the key of another, whose placeholder has the same name.
    """
    claims = defaultdict[str, list[tuple[str, str]]](list)
    for server, connection in servers.items():
        for secret, wanted in editor.names_wanted(connection).items():
            if editor.can_keep(connection.get("defaults", {}).get(secret, "")):
                claims[wanted].append((server, secret))
    variables: dict[str, dict[str, str]] = {server: {} for server in servers}
    taken = set(claims)
    for wanted, claimants in claims.items():
        sources = {links[server].get(secret) or (server, secret) for server, secret in claimants}
        for server, secret in claimants:
            own = wanted if len(sources) == 1 else _unused(f"{server.upper()}_{wanted}", taken)
            taken.add(own)
            variables[server][secret] = own
    return variables


def _unused(name: str, taken: set[str]) -> str:
    name = name.replace("-", "_")
    while name in taken or name[0].isdigit():
        name = f"MCP_{name}"
    return name


def _differences(
    editor: Editor, name: str, connection: Connection, variables: Mapping[str, str]
) -> Iterator[str]:
    """How the server will behave otherwise than it does on a daemon."""
    if "tools" in connection and not editor.tools_field:
        yield f"{quote(name)} gets all of its tools, since this file cannot limit them."
    if connection.get("oauth"):
        yield f"Sign in to {quote(name)} from {editor.label}."
    if connection.get("uses_workspace") and editor.workspace == ".":
        yield f"{quote(name)} gets `.` for the workspace, so start {editor.label} in that folder."
    for secret in editor.names_wanted(connection):
        if secret not in variables:
            yield f"{quote(name)} gets the default of {secret}, written out."
