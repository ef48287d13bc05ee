"""A folder, as `orgs/apply` takes it."""

from typing import Any

from pydantic import Field

from catalog.agents.bodies import Manifest
from hub.api.bodies import Body, OrgBody
from hub.api.fields import Boolean, Text, UntrimmedOrBlank

_MOST = 5_000


class Companion(Body):
    path: Text = Field(max_length=1024)
    text: UntrimmedOrBlank


class AgentFile(Body):
    path: Text = Field(max_length=1024, description="Of its file, or of a blueprint's folder.")
    manifest: Manifest = Field(description="As for `agents/register`, in any format.")
    companions: dict[str, Companion] = Field(
        default_factory=dict, description="By their names in `agents/register`, as `config_beside`."
    )


class TeamFolder(Body):
    path: Text = Field(max_length=1024, description="Of the folder that holds its team.yml.")
    files: dict[str, Any] = Field(description="As for `teams/publish`.")


class Folder(OrgBody):
    org_file: UntrimmedOrBlank | None = Field(None, description="The text of cliq.yml.")
    agents: list[AgentFile] = Field(default_factory=list, max_length=_MOST)
    teams: list[TeamFolder] = Field(default_factory=list, max_length=_MOST)
    dry_run: Boolean = Field(False, description="Give the plan, and change nothing.")
    prune: Boolean = Field(False, description="Remove what the folder does not have.")
    fail_on_break: Boolean = Field(False, description="Refuse if a team or trigger would break.")
