"""An expert's `signature`, as JSON Schema. CLIO takes whatever it does not know for text."""

import re
from collections.abc import Iterator
from typing import Any

from cliq.core.limits import MAX_DEPTH
from cliq.core.shapes import Schema

ANSWER = "answer"

_TYPES = {
    **dict.fromkeys(["int", "integer"], "integer"),
    **dict.fromkeys(["float", "number"], "number"),
    **dict.fromkeys(["bool", "boolean"], "boolean"),
    **dict.fromkeys(["dict", "object", "json"], "object"),
    **dict.fromkeys(["list", "array"], "array"),
}
_GENERIC = re.compile(r"(optional|list|array|literal)\[(.+)\]", re.IGNORECASE | re.DOTALL)
_MEMBER = re.compile(r"""["']([^"']*+)["']|([^,\s]++)""")


def outputs_of(signature: Any) -> Schema:
    return _object(dict(_fields(signature, "output")) or {ANSWER: {"type": "string"}})


def question_of(signature: Any) -> str:
    """What the expert says that its question should hold."""
    return str(dict(_fields(signature, "input")).get("question", {}).get("description", ""))


def is_prose(outputs: Schema) -> bool:
    """Whether all that it gives is one text, which then needs no JSON around it."""
    first, *others = outputs["properties"].values()
    return not others and first["type"] == "string" and "enum" not in first


def completed(value: Any, schema: Schema) -> Any:
    """A value that fits the schema, with only the declared fields, and with all of them."""
    if not isinstance(value, dict) or "properties" not in schema:
        return value
    return {
        name: completed(value.get(name, field.get("default")), field)
        for name, field in schema["properties"].items()
    }


def _fields(signature: Any, side: str) -> Iterator[tuple[str, Schema]]:
    given = signature.get(f"{side}s") or signature.get(side) if isinstance(signature, dict) else ()
    if isinstance(given, list):
        rows = (each if isinstance(each, dict) else {"name": each} for each in given)
        given = {str(row.get("name") or row.get("id") or ""): row for row in rows}
    for name, field in given.items() if isinstance(given, dict) else ():
        if key := str(name).strip():
            yield key, _field(field if isinstance(field, dict) else {"description": field})


def _field(field: dict[str, Any]) -> Schema:
    if isinstance(inner := field.get("fields"), dict):
        rows = {str(k): v if isinstance(v, dict) else {"type": v} for k, v in inner.items()}
        schema = _object({name: _field(row) for name, row in rows.items()})
    else:
        schema = _typed(str(field.get("type") or field.get("dtype") or ""))
    if description := field.get("description") or field.get("desc"):
        schema = {**schema, "description": str(description)}
    return {**schema, "default": field["default"]} if "default" in field else schema


def _typed(text: str, depth: int = 0) -> Schema:
    found = _GENERIC.fullmatch(text.strip())
    if not found or depth == MAX_DEPTH:
        return {"type": _TYPES.get(text.strip().lower(), "string")}
    if found[1].lower() == "literal":
        return {"type": "string", "enum": [a or b for a, b in _MEMBER.findall(found[2])]}
    inner = _typed(found[2], depth + 1)
    if found[1].lower() != "optional":
        return {"type": "array", "items": inner}
    if _is_optional(inner):
        return inner
    choices = {"enum": [*inner["enum"], None]} if "enum" in inner else {}
    return {**inner, "type": [inner["type"], "null"], **choices}


def _object(fields: dict[str, Schema]) -> Schema:
    required = [n for n, each in fields.items() if "default" not in each and not _is_optional(each)]
    return {"type": "object", "properties": fields, "required": required}


def _is_optional(schema: Schema) -> bool:
    return isinstance(schema["type"], list)
