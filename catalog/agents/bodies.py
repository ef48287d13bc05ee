"""The request bodies of `agents/…`."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from catalog.agents.models import AgentVersion
from cliq.core.formats import COMPANIONS, DEFAULT_FORMAT, FORMATS, cendriix
from cliq.core.wording import listing
from hub.api.bodies import OrgBody
from hub.api.fields import Boolean, Limit, OwnedId, Text, TextOrBlank, Untrimmed, Uuid, one_of
from hub.common.paging import MAX_LIMIT

# These two are left as they came: the manifest's own checks say more than a field could.
Manifest = Annotated[Any, WithJsonSchema({"oneOf": [{"type": "object"}, {"type": "string"}]})]
Definition = Annotated[Any, WithJsonSchema({"type": "string"})]


def _override(what: str) -> Any:
    return Field(
        None, max_length=100_000, description=f"Fills in or overrides the manifest's {what}."
    )


class Submission(OrgBody):
    manifest: Manifest = Field(description="An object, or JSON or YAML text.")
    name: Text | None = _override("name")
    version: Text | None = _override("version")
    description: TextOrBlank | None = _override("description")
    agent_type: Text | None = _override("type")
    format: Annotated[str, one_of(FORMATS)] = DEFAULT_FORMAT
    force: Boolean = Field(False, description="Overwrite a version that exists.")
    fail_on_break: Boolean = Field(False, description="Refuse with 409 if it would break a team.")
    file: Text | None = Field(
        None,
        max_length=4096,
        description="The manifest's file or folder: for problems, and to name a nameless agent.",
    )
    config: Untrimmed | None = Field(
        None, description="The text of a Clear Ideas runtime config. It gives the agent's settings."
    )
    config_beside: Untrimmed | None = Field(
        None, description="In place of `config`: its faults are only warnings, but stop any run."
    )
    run_manifest: Untrimmed | None = Field(
        None, description="The text of a run file to check the agent with. Not stored."
    )

    @property
    def overrides(self) -> dict[str, str]:
        return self.model_dump(
            include={"name", "version", "description", "agent_type"}, exclude_none=True
        )

    @property
    def companions(self) -> dict[str, str]:
        return self.model_dump(include=set(COMPANIONS), exclude_none=True)


class CendriixAgent(OrgBody):
    """Documented here, but judged as a manifest, so that all its problems come at once."""

    id: Definition = Field(None, description="The agent's name.")
    description: Definition = Field(None, description="What it does.")
    runtime: Definition = Field(None, description=f"{listing(cendriix.RUNTIMES)}.")
    entry: Definition = Field(None, description="Its built file, which the Hub never reads.")
    handoffs: Definition = Field(None, description="A list of the agents that it may hand off to.")
    version: Definition = Field(
        None, description="By default, the next patch version if the definition has changed."
    )
    force: Boolean = Field(False, description="Overwrite a version that exists.")

    @property
    def definition(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self
            if value is not None and name not in ("org_id", "force")
        }


class AgentFilter(OrgBody):
    query: TextOrBlank = Field("", max_length=500)
    names: list[Text] = Field(default_factory=list, max_length=2000)
    agent_type: TextOrBlank = ""
    format: TextOrBlank = ""
    latest_only: Boolean = False
    include_manifest: Boolean = True
    limit: Limit | None = Field(None, description=f"At most {MAX_LIMIT}.")
    cursor: TextOrBlank | None = None


class AgentRef(OrgBody):
    id: Annotated[Uuid, OwnedId(AgentVersion, "agent__org")] | None = Field(
        None, description="The id of a version."
    )
    name: Text | None = None
    version: Text | None = None


class AgentRemoval(AgentRef):
    force: Boolean = Field(False, description="Even if a team needs it.")


class VersionPair(OrgBody):
    name: Text
    from_version: Text
    to_version: Text
