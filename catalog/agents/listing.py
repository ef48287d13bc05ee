"""The rows of `agents/get`. The ORM would take longer to write their query than to run it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from catalog.agents.models import Agent, AgentVersion
from catalog.agents.queries import types_starting_with, words_of
from hub.common.paging import Keyset
from hub.common.sql import Columns, Parameter, places_for
from hub.orgs.models import Org


class ListedVersion(NamedTuple):
    key: str
    name: str
    is_builtin: bool
    id: UUID
    version: str
    rank: str
    description: str
    agent_type: str
    format: str
    created_at: datetime
    updated_at: datetime
    manifest_json: str | None = None


@dataclass(frozen=True)
class VersionFilter:
    query: str = ""
    names: Collection[str] = ()
    agent_type: str | None = None
    format: str | None = None
    latest_only: bool = False


_OF_AGENT, _OF_VERSION = ListedVersion._fields[:3], ListedVersion._fields[3:]
_WITH_MANIFEST = Columns({Agent: _OF_AGENT, AgentVersion: _OF_VERSION})
_WITHOUT_MANIFEST = Columns({Agent: _OF_AGENT, AgentVersion: _OF_VERSION[:-1]})
_BY_NAME = Keyset(AgentVersion, "agent__key", "-rank")
# With NOT EXISTS or NOT IN, PostgreSQL would read all the org's agents for one page.
_VISIBLE = """
    FROM catalog_agentversion JOIN catalog_agent ON catalog_agent.id = agent_id
    WHERE (org_id = %s OR org_id IS NULL AND (
        SELECT own.id FROM catalog_agent AS own
        WHERE own.key = catalog_agent.key AND own.org_id = %s
    ) IS NULL)
"""


def list_versions(
    org: Org,
    wanted: VersionFilter,
    *,
    limit: int | None = None,
    cursor: str | None = None,
    include_manifest: bool = True,
) -> tuple[list[ListedVersion], str | None]:
    """By name and then from the latest version down; and the next cursor."""
    sql = _VISIBLE
    parameters: list[Parameter] = [org.id, org.id]
    for condition, values in _conditions(wanted, _BY_NAME.position(cursor)):
        sql += f" AND ({condition})"
        parameters += values
    sql += " ORDER BY key, rank DESC" + (f" LIMIT {limit + 1:d}" if limit else "")
    columns = _WITH_MANIFEST if include_manifest else _WITHOUT_MANIFEST
    rows = [ListedVersion(*row) for row in columns.read(sql, *parameters)]
    if limit is None or len(rows) <= limit:
        return rows, None
    last = rows[limit - 1]
    return rows[:limit], _BY_NAME.cursor_at([last.key, last.rank])


def _conditions(wanted: VersionFilter, after: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    for word in words_of(wanted.query):  # as in `queries.matching`
        condition = "catalog_agentversion.search_text LIKE %s ESCAPE '!'"
        if types := types_starting_with(word):
            condition += f" OR catalog_agentversion.agent_type IN ({places_for(types)})"
        literal = re.sub(r"[%_!]", r"!\g<0>", word)
        yield condition, [f"%{literal}%", *types]
    if wanted.names:
        yield f"key IN ({places_for(wanted.names)})", [name.lower() for name in wanted.names]
    if wanted.agent_type:
        yield "catalog_agentversion.agent_type = %s", [wanted.agent_type]
    if wanted.format:
        yield "catalog_agentversion.format = %s", [wanted.format]
    if wanted.latest_only:
        yield "latest_id = catalog_agentversion.id", []
    if after:
        key, rank = after
        yield "key >= %s AND (key > %s OR rank < %s)", [key, key, rank]
