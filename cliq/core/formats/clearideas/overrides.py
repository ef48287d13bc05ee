"""A run manifest, and its overrides against an agent's variables."""

from functools import partial
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import conversation, values
from cliq.core.shapes import Anything, Number, Record, Text
from cliq.core.wording import quote, suggest

_override = Record.strict({"key*": values.variable_key, "value*": Anything()})
run_manifest = Record.strict(
    {
        "schemaVersion*": values.schema_version,
        "agent*": Record.strict({"ref*": values.filled}),
        "runId": values.filled,
        "variables": values.variables(_override),
        "execution": Record.strict(
            {
                "mode*": Text(("sequential", "parallel")),
                "maxConcurrency": Number(whole=True, least=1, most=64),
            }
        ),
        "budget": Record.strict({"maxTotalTokens*": values.positive}),
        "messages": conversation.supplied,
        "messagesSignature": conversation.signature,
    }
)


def check_against(run: Node, agent: Any) -> None:
    """Both have passed their own checks."""
    declared = {variable["key"].strip(): variable for variable in agent.get("variables", ())}
    given = {override["key"].value.strip(): override for override in run["variables"].children()}
    for key, override in given.items():
        if key in declared:
            values.check_fit(override["value"], key, declared[key]["type"])
        else:
            message = f"The agent declares no variable {quote(key)}."
            override["key"].report("undeclared_override", message, partial(suggest, key, declared))
    for key, variable in declared.items():
        if variable.get("requiresOverride") and key not in given:
            message = f"The agent requires a value for {quote(key)} in every run."
            run["variables"].report("missing_override", message, "Add it to `variables`.")
    _check_conversation(run, agent.get("messages"))


def _check_conversation(run: Node, declared: Any) -> None:
    for key in ("messages", "messagesSignature") if declared is None else ():
        if run[key].present:
            message = "The agent declares no `messages`, so it takes no conversation."
            run[key].report("invalid_history", message, "Remove it.", at_key=True)
    if declared and declared.get("required") and not run["messages"].value:
        message = "The agent requires a conversation in every run."
        run["messages"].report("missing_field", message, "Add `messages`.")
