"""The `settings` and `servers` of cliq.yml, at the org's level and at each realm's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from django.db.models import Q

from catalog.agents.models import AgentVersion
from catalog.agents.queries import agents_of, find_version
from catalog.mcp.queries import saved_servers
from catalog.settings.actions import Level, delete_value, edit_settings
from catalog.settings.models import SHARED
from cliq.core.documents import Node
from cliq.core.org_file import SECRET_IN_FILE
from cliq.core.secrecy import MCP_SECRET_PREFIX
from cliq.core.settings.changes import Changes
from cliq.core.settings.resolution import Value
from cliq.core.settings.servers import SERVERS_KEY, is_mcp_key, required_secrets
from cliq.core.wording import quote, suggest
from hub.orgs.models import Org, Realm
from runs.repository import servers
from runs.repository.plan import Plan


def apply(plan: Plan, root: Node) -> None:
    """Every level's servers come first, since they say which secrets there are."""
    with_servers = list(_levels(plan, root, "servers"))
    for level, node in with_servers:
        with plan.step(node):
            change = partial(servers.change, plan, level, node, _label(level))
            plan.report(node, edit_settings(level, change))
    for level, node in _levels(plan, root, "settings"):
        by_version = defaultdict[AgentVersion, list[Node]](list)
        for member in node.members():
            by_version[declarer_of(level.version, str(member.key))].append(member)
        for version, members in by_version.items():
            with plan.step(node):
                own = replace(level, version=version)
                plan.report(node, edit_settings(own, partial(_change, plan, own, members)))
    for level, _ in with_servers:
        now = level.changes().now
        for name, connection in now.servers.items():
            for key in (MCP_SECRET_PREFIX + each for each in required_secrets(connection)):
                if not (key in now.entries and now.entries[key].is_stored):
                    plan.lack("value", f"{_label(level)}: {key}", f"the server {name}")


def prune(plan: Plan, root: Node) -> None:
    """A secret's value is never removed, since the folder could not bring it back."""
    access, given = plan.access, links_of_library(plan.access.org)

    @cache
    def agents_under(realm: Realm | None, section: str) -> dict[str, Node]:
        nodes = list((root["realms"][realm.slug] if realm else root)[section].members())
        return {str(node.key).lower(): node for node in reversed(nodes)}  # of two, the first

    rows = access.org.setting_values.exclude(agent=SHARED).select_related("realm")
    for row in rows.order_by("agent", "key", "realm__slug"):
        section = "servers" if row.key == SERVERS_KEY else "settings"
        listed = agents_under(row.realm, section).get(row.agent)
        is_listed = listed and (row.key == SERVERS_KEY or listed[row.key].present)
        if is_listed or (row.link and given.get((row.agent, row.key)) == row.link):
            continue
        name = f"{label_of(row.agent, row.realm)}: {row.key}"
        if row.is_secret and not row.link:
            message = f"The secret {quote(name)} is not in the folder, but stays."
            plan.warn(None, "secret_kept", message, "Delete it on the Hub, or write `on_hub`.")
            continue
        with plan.step(None):
            if version := find_version(access.org, row.agent):
                edit_settings(Level(access, version, row.realm), partial(_clear, row.key))
            else:
                delete_value(access, row)
            plan.note("remove", "setting", name)


def links_of_library(org: Org) -> dict[tuple[str, str], str]:
    """By agent and key: the links that come with a saved server, and which no file need repeat."""
    return {
        (agent, MCP_SECRET_PREFIX + names.get(placeholder, placeholder)): secret
        for saved in saved_servers(org)
        for agent, names in saved.secret_names.items()
        for placeholder, secret in saved.links.items()
    }


def declarer_of(latest: AgentVersion, key: str, among: Q | None = None) -> AgentVersion:
    """The highest version that declares a key, since a team may pin one that still needs it."""

    def declares(version: AgentVersion) -> bool:
        return any(setting.key == key for setting in version.spec.settings)

    if is_mcp_key(key) or declares(latest):
        return latest
    versions = latest.agent.versions.filter(among or Q()).order_by("-rank")
    return next(filter(declares, versions), latest)


def label_of(agent: str, realm: Realm | None) -> str:
    return f"{agent} in {realm}" if realm else agent


def _label(level: Level) -> str:
    return label_of(level.version.agent.name, level.realm)


def _levels(plan: Plan, root: Node, section: str) -> Iterator[tuple[Level, Node]]:
    org = plan.access.org
    realms = {realm.slug: realm for realm in org.realms.all()}
    places = [(realms[str(n.key)], n) for n in root["realms"].members() if n.key in realms]
    for realm, place in [(None, root), *places]:
        seen = set()
        for node in place[section].members():
            if (version := find_version(org, str(node.key))) is None:
                hint = suggest(node.key, [agent.name for agent in agents_of(org)])
                plan.refuse(node, "unknown_agent", f"There is no agent {node.label}.", hint)
            elif version.id in seen:
                plan.refuse(node, "duplicate_name", f"{node.label} is here twice.")
            else:
                seen.add(version.id)
                yield Level(plan.access, version, realm), node


def _clear(key: str, changes: Changes) -> None:
    changes.update({}, [key])


def _change(plan: Plan, level: Level, members: list[Node], changes: Changes) -> None:
    label, own = _label(level), changes.own
    values: dict[str, str] = {}
    links: dict[str, str] = {}
    for member in members:
        key = str(member.key)
        if key == SERVERS_KEY:
            plan.refuse(member, "invalid_value", "MCP servers go under `servers`.")
        elif isinstance(member.value, dict):
            links |= _link_for(plan, level, member, changes)
        elif _is_secret(changes, key):
            hint = "Store it with `cliq secret set NAME`, and write `{secret: NAME}` here."
            message = f"{member.label} is a secret, so its value cannot stand in a file."
            plan.refuse(member, SECRET_IN_FILE, message, hint)
        elif not member.value.strip():
            plan.refuse(member, "empty_value", f"{member.label} is empty.", "Leave it out.")
        elif key not in own or own[key].text != member.value:
            values[key] = member.value
    changes.update(values)
    changes.link(links, links.values())
    for key, value in changes.written.items():
        was = f"{_shown(own[key])} → " if key in own else ""
        plan.note("change" if was else "create", "setting", f"{label}: {key}", was + _shown(value))


def _link_for(plan: Plan, level: Level, node: Node, changes: Changes) -> dict[str, str]:
    """A link may wait for its secret, but not in the place of a value that works."""
    key, agent = str(node.key), level.version.agent.name
    own, name = changes.own.get(key), f"{_label(level)}: {key}"
    if secret := node["secret"].value:
        if secret in level.shared_secret_names:
            return {key: secret}
        plan.lack("secret", secret, name)
        return {} if own and not own.link else {key: secret}
    if key not in changes.now.entries:
        message = f"`{agent}` has no setting {node.label}."
        plan.refuse(node, "unknown_setting", message, changes.now.suggest(key))
    elif own is None:
        plan.lack("value", name, agent)
    return {}


def _is_secret(changes: Changes, key: str) -> bool:
    channel = changes.now.channel_at(key)
    entry = channel[0] if channel else changes.now.entries.get(key)
    return key.startswith(MCP_SECRET_PREFIX) or bool(entry and entry.secret)


def _shown(value: Value) -> str:
    if value.link:
        return f"the secret {value.link}"
    return "its own secret value, which is lost" if value.secret else quote(value.text or "")
