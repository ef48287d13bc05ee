"""The `library` of cliq.yml."""

from typing import Any

from catalog.mcp import actions
from catalog.mcp.models import SavedServer
from catalog.mcp.queries import saved_servers
from catalog.settings.queries import linkable_names
from cliq.core.documents import Node
from cliq.core.org_file import connection_of
from cliq.core.settings.servers import secrets_of
from runs.repository.literals import concealed, restored, stand_ins_of
from runs.repository.plan import Plan


def describe(saved: SavedServer) -> dict[str, Any]:
    links = saved.links | {name: name for name in stand_ins_of(saved.name, saved.connection)}
    return {
        **({"description": saved.description} if saved.description else {}),
        **dict(sorted(concealed(saved.name, saved.connection).items())),
        **({"secrets": dict(sorted(links.items()))} if links else {}),
    }


def apply(plan: Plan, library: Node) -> None:
    for node in library.members():
        with plan.step(node):
            _apply(plan, node)


def prune(plan: Plan, library: Node) -> None:
    for saved in saved_servers(plan.access.org).exclude(name__in=list(library.value or ())):
        with plan.step(None):
            actions.delete_server(plan.access, saved.name, force=True)
            plan.note("remove", "library", saved, "The agents that have it lose it.")


def _apply(plan: Plan, node: Node) -> None:
    access, name, written = plan.access, str(node.key), connection_of(node)
    old = saved_servers(access.org).filter(name=name).first()
    connection = restored(name, written, old.connection) if old else written
    put_back = {*secrets_of(written)} - {*secrets_of(connection)}
    links = {k: v for k, v in (node["secrets"].value or {}).items() if k not in put_back}
    if old and not plan.prune:
        links = {k: v for k, v in old.links.items() if k in secrets_of(connection)} | links
    for secret in {*links.values()} - {*linkable_names(access.org, None)}:
        plan.lack("secret", secret, f"the library's {name}")
    wanted = {**connection, "secrets": links, "description": node["description"].value or ""}
    stored = {**old.connection, "secrets": old.links, "description": old.description} if old else {}
    if wanted == stored:
        return
    unlinked = dict.fromkeys(secrets_of(connection), "")
    servers = {"mcpServers": {name: connection}}
    report = actions.save_servers(
        access, servers, unlinked | links, wanted["description"], awaited=links.values()
    )
    if "tools" in stored and "tools" not in connection:
        actions.allow_tools_everywhere(access, name, None)
    plan.report(node, report.problems)
    changed = ", ".join(key for key in wanted | stored if wanted.get(key) != stored.get(key))
    plan.note("change" if old else "create", "library", name, *([changed] if old else []))
