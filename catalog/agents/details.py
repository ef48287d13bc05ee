"""What is shown beside one version of an agent: its siblings, and the teams that use it."""

from catalog.agents.models import AgentVersion
from catalog.teams.models import Team, TeamVersion
from hub.common.sql import Select
from hub.orgs.models import Org

# To spare a round trip, the teams are joined to one of the versions.
_VERSIONS_AND_USERS = Select(
    *(AgentVersion, TeamVersion, Team),
    only=("id", "org", "team", "name", "version", "created_at", "updated_at"),
    sql="""
        FROM catalog_agentversion
        LEFT JOIN (
            SELECT DISTINCT version_id FROM catalog_need JOIN catalog_team ON latest_id = version_id
            WHERE catalog_need.org_id = %s AND catalog_need.name = %s
        ) AS users ON catalog_agentversion.id = %s
        LEFT JOIN catalog_teamversion ON catalog_teamversion.id = users.version_id
        LEFT JOIN catalog_team ON catalog_team.id = catalog_teamversion.team_id
        WHERE catalog_agentversion.agent_id = %s
        ORDER BY catalog_agentversion.rank DESC, catalog_team.name
    """,
)


def versions_and_users(
    org: Org, shown: AgentVersion
) -> tuple[list[AgentVersion], list[TeamVersion]]:
    """The agent's versions from the latest down, and the teams whose latest version names it."""
    rows = _VERSIONS_AND_USERS.rows(org.id, shown.agent.key, shown.id, shown.agent_id)
    users = []
    for _, user, team in rows:
        if user:
            user.team, team.org = team, org
            users.append(user)
    return list(dict.fromkeys(version for version, _, _ in rows)), users
