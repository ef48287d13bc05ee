"""The tool that reads a realm's Cortex."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from cliq.core.cortex import text_of
from hub.api.fields import Text
from hub.orgs.queries import get_realm
from runs.cortex import api as cortex
from runs.mcp_server.tool import Caller, InOrg, Tool, cut_at

MAX_ENTITIES = 20


class Question(InOrg):
    realm: Text = Field("", description="The realm's slug. By default, the org's default realm.")
    selector: dict[str, Any] = Field({}, description="An `entity`, and fields of its data.")
    cursor: Text | None = Field(None, description="The `next_cursor` of the page before.")


class Found(BaseModel):
    id: str
    entity: str
    data: Annotated[str, cut_at(2000)] = Field(description="As JSON, which may be cut short.")
    run_id: str | None = None


class Answer(BaseModel):
    items: list[Found]
    total: int
    next_cursor: str | None = None


def query_cortex(caller: Caller, arguments: Question) -> Answer:
    """Read what agents and people have stored in a realm's memory, the oldest first."""
    realm = get_realm(caller.access, slug=arguments.realm)
    asked = arguments.model_dump(include={"selector", "cursor"})
    page = caller.ask(cortex.query, realm_id=realm.id, limit=MAX_ENTITIES, **asked)["data"]
    items = [item | {"data": text_of(item["data"])} for item in page["items"]]
    return Answer.model_validate(page | {"items": items})


TOOLS = (Tool(query_cortex, "Query Cortex"),)
