"""The tools that read orgs and the catalog, and check a team."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from catalog.agents import api as agents
from catalog.agents import queries
from catalog.teams import api as teams
from catalog.teams.bodies import Files
from cliq.core.documents import to_yaml
from cliq.core.phases.operations import operations_of
from hub.api.endpoints import actor_of
from hub.api.fields import Integer, Text, TextOrBlank, at_most
from hub.common.errors import InvalidError
from hub.orgs.queries import realms_open_to
from runs.mcp_server.tool import Arguments, Caller, InOrg, Line, Problems, Tool, cut_at, first

MAX_FOUND = 40

Document = Annotated[str, cut_at(30_000)]


class OrgSummary(BaseModel):
    slug: str
    role: str
    realms: Annotated[list[str], first(100)]


class Orgs(BaseModel):
    orgs: Annotated[list[OrgSummary], first(100)]


def list_orgs(caller: Caller, arguments: Arguments) -> Orgs:
    """List your orgs, with your role in each and the realms that are open to you. A realm is a
    group of machines with settings of its own. A member can read, and any other role can also
    start runs."""
    return Orgs(
        orgs=[
            OrgSummary(
                slug=access.org.slug,
                role=access.role,
                realms=[realm.slug for realm in realms_open_to(access)],
            )
            for access in actor_of(caller.request).open_accesses
        ]
    )


class Search(InOrg):
    query: TextOrBlank = Field("", description="Words that must all match. Without any, all match.")
    kind: Literal["agents", "teams"] | None = Field(None, description="By default, both.")
    limit: Annotated[Integer, Field(ge=1), at_most(MAX_FOUND)] = Field(
        20, description=f"Of each kind; at most {MAX_FOUND}."
    )
    cursor: Text | None = Field(None, description="From the page before. It needs `kind`.")


class AgentSummary(BaseModel):
    name: str
    version: str
    agent_type: str
    description: Line


class TeamSummary(BaseModel):
    team: str
    latest_version: str
    description: Line


class Found(BaseModel):
    agents: list[AgentSummary] | None = None
    teams: list[TeamSummary] | None = None
    next_agents_cursor: str | None = Field(None, description="If there are more agents.")
    next_teams_cursor: str | None = Field(None, description="If there are more teams.")


def search_catalog(caller: Caller, arguments: Search) -> Found:
    """Find agents and teams by words in their names, descriptions, actions and tags. An agent does
    one phase, and a team is a pipeline that can be run. Read one with get_agent or get_team."""
    if arguments.cursor and not arguments.kind:
        raise InvalidError("Set `kind` to the kind whose cursor this is.")
    wanted = arguments.model_dump(include={"query", "limit", "cursor"})
    found: dict[str, Any] = {}
    if arguments.kind != "teams":
        page = caller.ask(agents.get, **wanted, latest_only=True, include_manifest=False)
        found |= {"agents": page["data"], "next_agents_cursor": page["next_cursor"]}
    if arguments.kind != "agents":
        page = caller.ask(teams.get, **wanted)["data"]
        listed = [_labelled(team) for team in page["teams"]]
        found |= {"teams": listed, "next_teams_cursor": page["next_cursor"]}
    return Found.model_validate(found)


class WhichAgent(InOrg):
    name: Text = Field(description="The agent's name.")
    version: Text | None = Field(None, description="By default, the latest.")
    action: Text | None = Field(None, description="The action to give an example of.")


class Agent(AgentSummary):
    versions: Annotated[list[str], first(20)]
    actions: Annotated[list[str], first(200)]
    example_phase: Annotated[str, cut_at(5000)] | None = Field(
        None, description="YAML to put under `phases` in a team.yml, if a team can use the agent."
    )
    manifest: Document = Field(description="As YAML: its inputs, actions, output and settings.")


def get_agent(caller: Caller, arguments: WhichAgent) -> Agent:
    """Read an agent's manifest, with an example of a phase that uses it. Do this before you write
    such a phase. No value of a setting is included."""
    details = caller.ask(agents.get_details, name=arguments.name, version=arguments.version)["data"]
    version = queries.get_version(caller.org, arguments.name, details["version"])
    example = None
    if arguments.action:
        example = queries.get_operation(queries.require_operations(version), arguments.action)
    elif version.spec.is_runnable:
        example = next(iter(operations_of(version.spec).values()))
    added = {
        "versions": [each["version"] for each in details["versions"]],
        "actions": list(version.spec.actions),
        "example_phase": example.example_yaml() if example and example.phase_types else None,
        "manifest": to_yaml(details["manifest"]),
    }
    return Agent.model_validate(details | added)


class WhichTeam(InOrg):
    team: Text = Field(description="`@scope/name`, or `@scope/name@version`.")


class TeamInput(BaseModel):
    name: Line
    type: str
    required: bool
    choices: Annotated[list[Line], first(20)]
    description: Line


class Team(TeamSummary):
    version: str
    run_inputs: Annotated[list[TeamInput], first(50)]
    problems: Problems
    team_yml: Document


def get_team(caller: Caller, arguments: WhichTeam) -> Team:
    """Read a published team: its team.yml, and the inputs that a run of it takes."""
    team = _labelled(caller.ask(teams.get_by_id, name=arguments.team)["data"])
    return Team.model_validate({**team, "team_yml": team["raw_manifest"]})


class Draft(InOrg):
    files: Files = Field(description="Each file's text by its path: `team.yml`, any `roles/*.md`.")


class Validity(BaseModel):
    valid: bool
    problems: Problems


def validate_team(caller: Caller, arguments: Draft) -> Validity:
    """Check a team's files against the org's agents. Nothing is stored or run. Each problem has
    its file and line, and often a hint; mend them and call again until `valid` is true. Read the
    warnings too, since an unknown agent is only that. A team.yml has `name`, `version` and
    `phases`, and each phase has `name`, `agent` and perhaps `depends_on`."""
    return Validity.model_validate(caller.ask(teams.validate, files=arguments.files)["data"])


def _labelled(team: dict[str, Any]) -> dict[str, Any]:
    return {**team, "team": f"@{team['scope']}/{team['name']}"}


TOOLS = (
    Tool(list_orgs, "List orgs and realms"),
    Tool(search_catalog, "Search the catalog"),
    Tool(get_agent, "Read an agent"),
    Tool(get_team, "Read a team"),
    Tool(validate_team, "Validate a team"),
)
