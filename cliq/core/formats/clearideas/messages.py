"""The schema of a prompt step's `messages`."""

from cliq.core.documents import Node
from cliq.core.formats.clearideas.values import whole
from cliq.core.formats.rules import exactly_one, not_empty, tagged
from cliq.core.shapes import Anything, Boolean, Check, Custom, ListOf, Record, Shape, Text
from cliq.core.wording import listing, quote

_EXTRAS: dict[str, Shape] = {"metadata": Record(), "providerOptions": Record()}


@Custom
def messages(node: Node) -> None:
    ListOf(_message, filled=True).check(node)
    _check_order(node.children())
    _check_calls([part for message in node.children() for part in message["content"].children()])


def _check_order(history: list[Node]) -> None:
    has_begun = False
    for role in (message["role"] for message in history):
        if role.value == "system" and has_begun:
            message = "A system message must come before all the others."
            role.report("invalid_history", message, "Move it to the top.")
        has_begun = has_begun or role.value != "system"


def _check_calls(parts: list[Node]) -> None:
    calls: dict[str, Node] = {}
    unanswered: dict[str, Node] = {}
    for part in parts:
        call, result = part["call"], part["result"]
        if isinstance(call_id := call["id"].value, str):
            if call_id in calls:
                message = f"There is already a tool call {quote(call_id)}."
                call["id"].report("duplicate_name", message, "Give each call its own id.")
            calls[call_id] = unanswered[call_id] = call
        elif isinstance(call_id := result["callId"].value, str):
            asked = unanswered.pop(call_id, None)
            if asked is None:
                message = f"No earlier tool call {quote(call_id)} is waiting for a result."
                result["callId"].report("invalid_history", message, "Give each call one result.")
            elif asked["name"].value != result["name"].value:
                message = f"The call {quote(call_id)} was to {quote(asked['name'].value)}."
                result["name"].report("invalid_history", message, "Use the same name here.")
    for call_id, call in unanswered.items():
        message = f"The tool call {quote(call_id)} has no result."
        call["id"].report("invalid_history", message, "Add a `tool` message with its result.")


def _fits_role(message: Node) -> None:
    role = message["role"].value
    allowed = _PARTS_BY_ROLE.get(role) if isinstance(role, str) else None
    for kind in (part["type"] for part in message["content"].children()):
        if allowed and kind.value in tuple(_PARTS) and kind.value not in allowed:
            text = f"A {role} message cannot hold a `{kind.value}` part."
            kind.report("invalid_history", text, f"Use {listing(allowed)}, or another role.")


def _has_media_type(part: Node) -> None:
    if "artifact" not in part.value:
        part["mediaType"].require("Add the file's type, such as `application/pdf`.")


def _part(fields: dict[str, Shape], *afterwards: Check) -> Shape:
    return Record.strict({"type": Anything(), **fields, **_EXTRAS}, *afterwards)


_artifact = Record.strict(
    {
        **dict.fromkeys(["id*", "name*", "mediaType*"], not_empty),
        **dict.fromkeys(["uri", "sha256"], Text()),
        "size": whole(0),
        "metadata": Record(),
    }
)
_call = Record.strict(
    {
        **dict.fromkeys(["id*", "name*"], not_empty),
        "input*": Record(),
        "stepId": Text(),
        "providerExecuted": Boolean(),
        "metadata": Record(),
    }
)
_error = Record.strict(
    {
        "code*": not_empty,
        **dict.fromkeys(["message*", "stack"], Text()),
        "retryable": Boolean(),
        "details": Record(),
    }
)
_result = Record.strict(
    {
        **dict.fromkeys(["callId*", "name*"], not_empty),
        "output": Anything(),
        "error": _error,
        "artifacts": ListOf(_artifact),
        "metadata": Record(),
    }
)
MEDIA: dict[str, Shape] = {
    "artifact": _artifact,
    **dict.fromkeys(["url", "data", "mediaType"], not_empty),
}
one_source = exactly_one("artifact", "url", "data")
_PARTS = {
    "text": _part({"text*": Text()}),
    "json": _part({"value*": Anything()}),
    "image": _part(MEDIA, one_source),
    "file": _part({**MEDIA, "name": not_empty}, one_source, _has_media_type),
    "reasoning": _part({"text": Text(), "encrypted": Text()}),
    "tool-call": _part({"call*": _call}),
    "tool-result": _part({"result*": _result}),
}
_PARTS_BY_ROLE = {
    "system": ("text",),
    "user": ("text", "json", "image", "file"),
    "assistant": tuple(_PARTS),
    "tool": ("tool-result",),
}
_message = Record.strict(
    {
        "role*": Text(tuple(_PARTS_BY_ROLE)),
        "content*": ListOf(tagged("type", _PARTS), filled=True),
        **_EXTRAS,
    },
    _fits_role,
)
