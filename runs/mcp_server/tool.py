"""Declaring a tool. It works through the API's own routes, and so has their checks and audit."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, get_type_hints

import orjson
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from rest_framework.request import Request

from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import Body, parse
from hub.api.endpoints import View, actor_of, reply_of
from hub.api.fields import Text
from hub.api.schema import PlainJsonSchema
from hub.common.errors import InvalidError, RefusalError
from hub.orgs.models import Org

MAX_PROBLEMS = 25


def cut_at(length: int) -> AfterValidator:
    def cut(text: str) -> str:
        return f"{text[:length]}… [{len(text) - length:,} more]" if len(text) > length else text

    return AfterValidator(cut)


def first(count: int) -> BeforeValidator:
    return BeforeValidator(lambda items: items[:count])


Line = Annotated[str, cut_at(500)]


class Arguments(Body):
    model_config = ConfigDict(extra="forbid")  # so that a misspelt one is not ignored


class InOrg(Arguments):
    org: Text = Field("", description="The org's slug. Leave it out unless you are in several.")


class Problem(BaseModel):
    severity: str
    code: str
    message: Line
    hint: Line | None = None
    phase: Line | None = None
    path: Line | None = None
    file: Line | None = None
    line: int | None = None
    column: int | None = None


def _errors_first(problems: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(problems, key=lambda problem: problem["severity"] != "error")[:MAX_PROBLEMS]


Problems = Annotated[
    list[Problem],
    BeforeValidator(_errors_first),
    Field(description=f"At most {MAX_PROBLEMS}, errors first. A warning stops nothing."),
]


class Refusal(BaseModel):
    code: str
    message: Annotated[str, cut_at(2000)]
    problems: Problems | None = None


@dataclass(frozen=True)
class Caller:
    """Whoever calls a tool, in the org that its arguments name."""

    request: Request
    slug: str

    @cached_property
    def access(self) -> Access:
        return actor_of(self.request).authorize(Permission.READ, slug=self.slug or None)

    @property
    def org(self) -> Org:
        return self.access.org

    def ask(self, route: View, /, **body: Any) -> Any:
        """A route's reply, as a client would read it. Without a slug, an id may imply the org."""
        reply = reply_of(
            route, self.request, {"org_id": self.org.id if self.slug else None, **body}
        )
        return orjson.loads(orjson.dumps(reply))


@dataclass(frozen=True)
class Tool:
    """Of `handler(caller, arguments: SomeArguments) -> SomeModel`, whose docstring describes it."""

    handler: Callable[[Caller, Any], BaseModel]
    title: str
    only_reads: bool = True

    @property
    def name(self) -> str:
        return self.handler.__name__

    @cached_property
    def description(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "description": " ".join((inspect.getdoc(self.handler) or "").split()),
            "inputSchema": self._types["arguments"].model_json_schema(
                schema_generator=PlainJsonSchema
            ),
            "outputSchema": self._types["return"].model_json_schema(
                schema_generator=PlainJsonSchema
            ),
            "annotations": {
                "readOnlyHint": self.only_reads,
                "idempotentHint": self.only_reads,
                "destructiveHint": not self.only_reads,
                "openWorldHint": not self.only_reads,
            },
        }

    def call(self, request: Request, sent: Mapping[str, Any]) -> dict[str, Any]:
        try:
            arguments = parse(self._types["arguments"], sent)
            result = self.handler(Caller(request, getattr(arguments, "org", "")), arguments)
        except RefusalError as refusal:
            return {"content": _as_text(_describe(request, refusal)), "isError": True}
        structured = result.model_dump(mode="json", exclude_none=True)
        return {"content": _as_text(result), "structuredContent": structured}

    @cached_property
    def _types(self) -> dict[str, type[BaseModel]]:
        return get_type_hints(self.handler)


def _describe(request: Request, refusal: RefusalError) -> Refusal:
    message = refusal.message
    if isinstance(refusal, InvalidError) and refusal.field == "org_id":
        slugs = ", ".join(access.org.slug for access in actor_of(request).accesses)
        message = f"You are in several orgs, so set `org` to one of these: {slugs}."
    problems = (refusal.details or {}).get("problems")
    return Refusal(code=refusal.code, message=message, problems=problems)


def _as_text(result: BaseModel) -> list[dict[str, str]]:
    return [{"type": "text", "text": result.model_dump_json(exclude_none=True)}]
