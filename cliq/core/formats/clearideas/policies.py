"""The schema of `policies`, and of the models that they and the steps name."""

from cliq.core.documents import Node
from cliq.core.formats.clearideas import values
from cliq.core.formats.clearideas.values import at_most, positive, whole
from cliq.core.formats.rules import MapOf, not_empty
from cliq.core.shapes import Boolean, Custom, Number, Record, Shape, Text

PROMPT_ONLY = ("context", "toolCallLimit", "modelRetry", "outputRepair")


@Custom
def model(node: Node) -> None:
    if node["ref"].present and (node["provider"].present or node["model"].present):
        message = "A model is either a profile's `ref`, or a `provider` and a `model`."
        node.report("conflicting_fields", message, "Keep one of the two forms.")
    else:
        (_profile if node["ref"].present else _explicit_model).check(node)


def summarizer_of(holder: Node) -> Node:
    return holder["policies"]["context"]["summarizer"]


_profile = Record.strict({"ref*": not_empty, "options": Record()})
_explicit_model = Record.strict({"provider*": not_empty, "model*": not_empty, "options": Record()})
_strategy = Text(("summarize", "prune", "summarize-or-prune", "fail"))
_summarizer = Record.strict(
    {
        "model": model,
        **dict.fromkeys(["systemPrompt", "prompt"], not_empty),
        "prompts": Record.strict(
            dict.fromkeys(["input", "transcript", "toolResult", "messages"], not_empty)
        ),
        **dict.fromkeys(["maxOutputTokens", "maxCalls"], positive),
        "summaryShare": Number(above=0, most=1),
        "minSummaryBytes": whole(128),
        "maxSummaryBytes": whole(256),
        "chunkBytes": whole(1024),
        "maxPasses": whole(1, 10),
    },
    lambda node: at_most(node["minSummaryBytes"], node["maxSummaryBytes"]),
)
_trigger = Record.strict(
    {
        **dict.fromkeys(["inputBytes", "inputTokens", "toolRounds"], positive),
        "contextRatio": Number(above=0, most=1),
    }
)
_of_variable = Record.strict({"keep": Boolean(), "strategy": _strategy, "maxBytes": positive})
# A conversation's own limits are its trigger, so it has none.
_CONTEXT: dict[str, Shape] = {
    "strategy": _strategy,
    "summarizer": _summarizer,
    "retain": Record.strict({"recentToolRounds": whole(0)}),
    "reduceTo": Number(least=0.05, most=0.95),
    **dict.fromkeys(["openingShare", "toolResultShare"], Number(least=0.05, most=1)),
    "maxCompactions": whole(0),
    "overflowRetries": whole(0, 10),
    "maxToolResultBytes": positive,
    "variables": MapOf(_of_variable, values.path_fault),
}
conversation_context = Record.strict(_CONTEXT)
policies = Record.strict(
    {
        "context": Record.strict({**_CONTEXT, "trigger": _trigger}),
        "toolCallLimit": Text(("finalize", "fail")),
        "modelRetry": Record.strict(
            {"maxAttempts": whole(1, 10), "initialDelayMs": whole(0), "maxDelayMs": whole(0)}
        ),
        "outputRepair": Record.strict({"maxAttempts": whole(0, 5)}),
        "onError": Text(("fail", "continue")),
    }
)
