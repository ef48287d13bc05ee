"""Conversations: what an agent declares of one, what a step reads, and what a run supplies."""

import re

from cliq.core.documents import Node
from cliq.core.formats.clearideas import messages
from cliq.core.formats.clearideas.policies import conversation_context
from cliq.core.formats.clearideas.values import positive, whole
from cliq.core.formats.rules import named, not_empty, tagged
from cliq.core.shapes import Anything, Boolean, Check, Custom, ListOf, Record, Shape, Text, TextOr

VARIABLE = "messages"  # through which steps read it

declaration = Record.strict(
    {
        **dict.fromkeys(["required", "requireSignature"], Boolean()),
        "description": Text(),
        "maxMessages": whole(2),
        "maxBytes": whole(1024),
        "context": conversation_context,
        "markers": Record.strict(dict.fromkeys(["summary", "note"], not_empty)),
        "metadata": Record(),
    }
)
history = TextOr(
    Text(("all",)),
    Record.strict(
        {
            "last": positive,
            **dict.fromkeys(["summary", "insert"], Boolean()),
            "media": Text(("include", "latest", "omit")),
        }
    ),
)
signature = Record.strict(
    {
        "version*": Text(("1",)),
        "algorithm*": Text(("HMAC-SHA256",)),
        "keyId*": named(lambda id: None if 1 <= len(id) <= 200 else "Use 1 to 200 characters."),
        "count*": whole(0),
        "value*": Text(pattern=re.compile(r"[A-Za-z0-9_-]+"), rule="Write it in base64url."),
    }
)


def check_use(agent: Node, steps: list[Node]) -> None:
    """Only an agent that declares a conversation can read one, and none can write over it."""
    is_declared = agent["messages"].present
    written = [variable["key"] for variable in agent["variables"].children()]
    for step in steps:
        if step["history"].present and not is_declared:
            message = "A step can read `history` only if the manifest declares `messages`."
            step["history"].report("invalid_history", message, "Add `messages: {}` at the top.")
        if step["history"]["insert"].present and step["type"].value != "prompt":
            message = "Only a prompt step can insert the conversation."
            step["history"]["insert"].report("unknown_field", message, "Remove it.", at_key=True)
        written += [step["outputVariable"]]
        written += [step["loop"][f"{each}Variable"] for each in ("item", "index", "result")]
    for name in written if is_declared else ():
        if str(name.value).partition(".")[0].strip().lower() == VARIABLE:
            message = f"`{VARIABLE}` is the conversation in a manifest that declares one."
            name.report("invalid_name", message, "Use another name.")


@Custom
def supplied(node: Node) -> None:
    ListOf(_turn).check(node)
    for index, turn in enumerate(node.children()):
        metadata = turn["metadata"]
        if isinstance(metadata.value, dict) and "agentRuntime" in metadata.value:
            marker = metadata["agentRuntime"]
            if index or not marker.present:
                message = "`agentRuntime` is the runtime's own mark on the first message."
                marker.report("invalid_history", message, "Remove it.", at_key=True)
            else:
                _marker.check(marker)


def _data_has_type(part: Node) -> None:
    if "data" in part.value or (part["type"].value == "file" and "artifact" not in part.value):
        part["mediaType"].require("Add its type, such as `image/png`.")


def _part(fields: dict[str, Shape], *afterwards: Check) -> Shape:
    return Record.strict({"type": Anything(), **fields, "metadata": Record()}, *afterwards)


_PARTS = {
    "text": _part({"text*": Text()}),
    "json": _part({"value*": Anything()}),
    "image": _part(messages.MEDIA, messages.one_source, _data_has_type),
    "file": _part({**messages.MEDIA, "name": not_empty}, messages.one_source, _data_has_type),
}
_turn = Record.strict(
    {
        "role*": Text(("user", "assistant")),
        "content*": TextOr(Text(), ListOf(tagged("type", _PARTS), filled=True)),
        "metadata": Record(),
    }
)
_marker = Record.strict(
    {
        "messages*": Record.strict(
            {
                "kind*": Text(("summary", "note")),
                **dict.fromkeys(["replaces*", "turns"], whole(0)),
                "sequence*": positive,
                "strategy*": Text(("summarize", "prune")),
            }
        )
    }
)
