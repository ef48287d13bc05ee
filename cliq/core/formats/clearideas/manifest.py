"""The schema of an agent manifest."""

from collections.abc import Iterator

from cliq.core.documents import Node
from cliq.core.formats.clearideas import conversation, policies, values
from cliq.core.formats.clearideas.messages import messages
from cliq.core.formats.clearideas.values import (
    is_url,
    positive,
    text_map,
    variable_key,
    variable_path,
)
from cliq.core.formats.rules import (
    MapOf,
    exactly_one,
    named,
    not_empty,
    refuse_together,
    tagged,
    unique_list,
)
from cliq.core.shapes import Anything, Boolean, Check, Custom, ListOf, Record, Shape, Text
from cliq.core.wording import quote

_LIMITS = (
    *("maxSteps", "maxMessagesPerPrompt", "maxInputBytes", "maxOutputBytes"),
    *("maxToolCallsPerIteration", "providerTimeoutMs"),
)


@Custom
def agent(node: Node) -> None:
    _agent.check(node)


def steps_in(holder: Node) -> Iterator[Node]:
    """Every step of a manifest or loop, with those of its loops but not of its sub-runs."""
    for step in holder["steps"].children():
        yield step
        yield from steps_in(step)


@Custom
def _url(node: Node) -> None:
    if (text := node.text()) is not None and not is_url(text):
        hint = (
            "Start it with `https://` and a host. A template may stand for a part, not the whole."
        )
        node.report("invalid_url", f"{node.label} is not an absolute URL.", hint)


@Custom
def _bound_tool(node: Node) -> None:
    if node.text() == "":
        node.warn(values.REFUSED, f"{node.label} is empty.", "Name a tool, or remove it.")


def _default_fits(variable: Node) -> None:
    if "value" in variable.value:
        values.check_fit(variable["value"], variable["key"].value, variable["type"].value)


def _has_target(step: Node) -> None:
    if not {"manifest", "manifestRef"} & step.value.keys():
        message = "A sub-run needs `manifest` or `manifestRef`."
        step.report("missing_field", message, "Add one of them.")


def _has_input(step: Node) -> None:
    history = step["history"]
    if history.present and history["insert"].value is not False:
        refuse_together(step, ["prompt", "messages"])
    else:
        exactly_one("prompt", "messages")(step)


def _check_policies(step: Node) -> None:
    for key in policies.PROMPT_ONLY if step["type"].value != "prompt" else ():
        if (policy := step["policies"][key]).present:
            message = f"Only a prompt step can have the policy {policy.label}."
            policy.report("unknown_field", message, "Remove it.", at_key=True)


def _check_workspaces(agent: Node) -> None:
    connections, workspaces = (_aliases(agent[key]) for key in ("connections", "workspaces"))
    for alias, node in workspaces.items():
        if alias in connections:
            message = f"There is already a connection {quote(alias)}."
            node.report("duplicate_name", message, "Give one of the two another `alias`.")
    for step in steps_in(agent):
        mounted = set()
        for each in step["workspaces"].children():
            if (alias := str(each.value)) not in workspaces:
                message = f"The manifest binds no workspace {quote(each.value)}."
                each.report("unknown_reference", message, "Add it to `workspaces` at the top.")
            elif alias in mounted:
                each.report("duplicate_name", f"{quote(alias)} is listed twice.", "Remove one.")
            mounted.add(alias)
        if mounted and step["sandbox"].value == "step":
            message = "A step's own sandbox cannot hold a workspace."
            step["sandbox"].report("conflicting_fields", message, "Use `run`.")


def _aliases(bindings: Node) -> dict[str, Node]:
    names = (binding.first_of("alias", "ref") for binding in bindings.children())
    return {name.value: name for name in names if isinstance(name.value, str)}


def _step(fields: dict[str, Shape], *afterwards: Check) -> Shape:
    common: dict[str, Shape] = {
        "id*": not_empty,
        "type": Anything(),
        "name": not_empty,
        "description": Text(),
        "when": Text(),
        "history": conversation.history,
        "policies": policies.policies,
        "outputVariable": variable_key,
        "includeInFinalOutput": Boolean(),
        "metadata": Record(),
        "extensions": Record(),
    }
    return Record.strict(common | fields, _check_policies, *afterwards)


@Custom
def _steps(node: Node) -> None:
    unique_list(_any_step, "step", "id").check(node)


_variable = Record.strict(
    {
        "key*": variable_key,
        "type*": Text(tuple(values.VARIABLE_TYPES)),
        "value": Anything(),
        "requiresOverride": Boolean(),
        "description": Text(),
        "metadata": Record(),
    },
    _default_fits,
)
_binding = Record.strict(
    {
        "ref*": not_empty,
        "alias": named(values.name_fault),
        "tools": ListOf(_bound_tool),
        "mode": values.mode,
        "required": Boolean(),
    }
)
_prompt_step = _step(
    {
        "prompt": Text(),
        "messages": messages,
        "systemPrompt": Text(),
        "model": policies.model,
        "outputSchema": Record(),
        "tools": ListOf(Text()),
        "maxOutputTokens": positive,
        "completionPolicy": Record.strict(
            {"onTruncation": Text(("fail", "accept")), "requireOutput": Boolean()}
        ),
    },
    _has_input,
    lambda step: refuse_together(step, ["messages", "systemPrompt"]),
)
_loop = Record.strict(
    {
        **dict.fromkeys(["source", "delimiter", "condition", "goal"], Text()),
        **dict.fromkeys(["itemVariable", "indexVariable", "resultVariable"], variable_path),
        "outputMode": Text(("array", "final")),
        "maxIterations": positive,
    }
)
_webhook_step = _step(
    {
        "url*": _url,
        "method": Text(("GET", "POST", "PUT", "PATCH", "DELETE")),
        "headers": text_map,
        "body": Anything(),
        "timeoutMs": positive,
        "retries": values.whole(0),
        "idempotencyKey": Text(),
    }
)
_sub_run_step = _step(
    {
        "manifest": agent,
        "manifestRef": Text(),
        "variableMappings": MapOf(Text(), values.key_fault),
    },
    _has_target,
)
_code_step = _step(
    {
        "language*": not_empty,
        "code*": Text(),
        "timeoutMs": positive,
        "environment": text_map,
        "workspaces": ListOf(not_empty),
        "sandbox": Text(("run", "step")),
    }
)
_approval_step = _step(
    {
        "prompt*": Text(),
        "action": Text(("pause", "complete", "cancel")),
        "onReject": Text(("fail", "cancel", "complete", "continue")),
    }
)
_any_step = tagged(
    "type",
    {
        "prompt": _prompt_step,
        "loop": _step({"loop*": _loop, "steps*": _steps}),
        "webhook": _webhook_step,
        "approval": _approval_step,
        "sub-run": _sub_run_step,
        "code": _code_step,
    },
)
_agent = Record.strict(
    {
        "schemaVersion*": values.schema_version,
        **dict.fromkeys(["id", "name", "description"], Text()),
        "model": policies.model,
        "variables": values.variables(_variable),
        "connections": unique_list(_binding, "connection", "alias", "ref"),
        "workspaces": unique_list(_binding, "workspace", "alias", "ref"),
        "messages": conversation.declaration,
        "steps*": _steps,
        "policies": policies.policies,
        "limits": Record.strict(dict.fromkeys(_LIMITS, positive)),
        "metadata": Record(),
        "extensions": Record(),
    },
    _check_workspaces,
    lambda agent: conversation.check_use(agent, list(steps_in(agent))),
)
