"""A valid agent against its config, as the runtime checks the two before it starts."""

from functools import partial
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import reach, tools
from cliq.core.formats.clearideas.config import FILE_NAMES, check_provider
from cliq.core.formats.clearideas.policies import summarizer_of
from cliq.core.formats.clearideas.sandbox import WRITING_TOOLS
from cliq.core.wording import quote, suggest

_OTHER_MODEL = "Change the step, or use another model."


def check(agent: Node, config: Any) -> None:
    """Without a config, `config` is empty."""
    prompts = reach.prompts_in(agent)
    is_default_used = not all(step["model"].present for step in prompts)
    for model in reach.models_in(agent):
        # The first release let a default pass that no step uses.
        is_idle = model.parent is agent and not is_default_used
        _check_model(model.lenient if is_idle else model, config)
    for step in prompts:
        _check_prompt(step, agent, config)
    for section in ("connections", "workspaces"):
        for binding in agent[section].children():
            _check_binding(binding, section, config)
    for binding, workspace in reach.bound(agent, "workspaces", config):
        _check_workspace(binding, workspace, config)


def _report_unknown(ref: Node, code: str, noun: str, section: str, config: Any) -> None:
    if config:
        message = f"The config has no {noun} {quote(ref.value)}."
        ref.report(code, message, partial(suggest, ref.value, config[section]))
    else:
        message = f"There is no runtime config to define the {noun} {quote(ref.value)}."
        hint = f"Put it in `{FILE_NAMES[0]}` beside the manifest, and register both."
        ref.report(code, message, hint)


def _check_model(model: Node, config: Any) -> None:
    if not model["ref"].present:
        check_provider(model["provider"], config.get("providers", {}))
    elif not reach.profile_of(model, config):
        _report_unknown(model["ref"], "unknown_model", "model profile", "models", config)


def _check_prompt(step: Node, agent: Node, config: Any) -> None:
    model = _first(step["model"], agent["model"])
    if not model.present:
        message = f"The prompt step {quote(step['id'].value)} has no model."
        step["model"].report("missing_model", message, "Add `model` to it, or to the manifest.")
    can = reach.profile_of(model, config).get("capabilities", {})
    uses = {"tools": bool(step["tools"].value), "outputSchema": step["outputSchema"].present}
    for key, feature in (("tools", "tools"), ("outputSchema", "structuredOutput")):
        if uses[key] and can.get(feature) is False:
            message = f"The model profile {quote(model['ref'].value)} has `{feature}: false`."
            step[key].report("beyond_model", message, _OTHER_MODEL, at_key=True)
    _check_output_tokens(step["maxOutputTokens"], model, config)
    summarizer = _first(summarizer_of(step), summarizer_of(agent))
    _check_output_tokens(summarizer["maxOutputTokens"], _first(summarizer["model"], model), config)


def _first(own: Node, default: Node) -> Node:
    return own if own.present else default


def _check_output_tokens(asked: Node, model: Node, config: Any) -> None:
    most = reach.profile_of(model, config).get("capabilities", {}).get("maxOutputTokens")
    if asked.present and most and asked.value > most:
        profile = quote(model["ref"].value)
        message = f"The model profile {profile} gives at most {int(most):,} output tokens."
        asked.report("beyond_model", message, _OTHER_MODEL)


def _check_binding(binding: Node, section: str, config: Any) -> None:
    ref, noun = binding["ref"], section.removesuffix("s")
    definition = config.get(section, {}).get(ref.value)
    if definition is None:
        if binding["required"].value is not False:
            _report_unknown(ref, f"unknown_{noun}", noun, section, config)
    elif binding["mode"].value == "read_write" and definition.get("mode") != "read_write":
        message = (
            f"The host offers {quote(ref.value)} for reading only, and an agent cannot raise that."
        )
        binding["mode"].report("mode_raised", message, "Use `read`, or change the host's config.")


def _check_workspace(binding: Node, workspace: Any, config: Any) -> None:
    if "sandbox" not in config:
        message = "A workspace is reached through a sandbox, and the config has none."
        binding["ref"].report("missing_sandbox", message, "Add `sandbox` to the config.")
    known = tools.of_sandbox(config)
    for tool in binding["tools"].children():
        if tool.value not in known:
            message = f"The sandbox has no tool {quote(tool.value)}."
            tool.report("unavailable_tool", message, partial(suggest, tool.value, known))
        elif tool.value in WRITING_TOOLS and reach.mode_of(binding, workspace) == "read":
            message = f"{quote(tool.value)} writes, and this workspace is bound for reading."
            tool.report("mode_raised", message, "Remove the tool, or use `read_write`.")
