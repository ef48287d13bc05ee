"""The rules for what a team.yml holds beside its phases."""

from functools import partial

from cliq.core.budgets import MOST_DOLLARS, MOST_TOKENS
from cliq.core.documents import Node
from cliq.core.labels import LABEL, LABEL_RULE
from cliq.core.limits import MAX_PHASES
from cliq.core.phases.notices import NOTIFY
from cliq.core.phases.templating import check_templates
from cliq.core.shapes import Anything, Boolean, ListOf, Number, Record, Shape, Slot, Text
from cliq.core.teams.reading import (
    INPUT_TYPES,
    TEAM_NAME,
    count_phases,
    input_type,
    section,
)
from cliq.core.templates import INPUT_NAME
from cliq.core.versions import MAX_VERSION_LENGTH, VERSION_RULE, is_semver
from cliq.core.wording import quote, suggest

NAME_RULE = (
    "Write `name` or `@scope/name`: up to 64 lower-case letters, digits or `-`, "
    "starting with a letter."
)

_TEXTS = ListOf(Text(), or_one=True)
_INPUT_NAME_RULE = "Use 1 to 128 letters, digits, `_` or `-`."
_INPUT = Record.of(
    Slot("name", Text(pattern=INPUT_NAME, rule=_INPUT_NAME_RULE), "Its id", required=True),
    Slot("label", Text(), "What the Run form calls it"),
    Slot("type", Text((*INPUT_TYPES, "string")), "The kind of value", default="text"),
    Slot("required", Boolean(), "Whether a run must give it", default=False),
    Slot("default", Anything(), "Its value when a run gives none"),
    Slot("choices", ListOf(Text()), "The values of a select"),
    Slot("description", Text(), "What it is for"),
    Slot("help", Text(), "A hint under the field"),
    Slot("placeholder", Text(), "An example in the empty field"),
    closed_as="a team input",
    advice={
        "optional": "An input is optional unless it says `required: true`. Remove this.",
        **dict.fromkeys(["options", "enum", "values"], "Did you mean `choices`?"),
        "mandatory": "Did you mean `required`?",
    },
)
HEADER = Record.of(
    Slot("name", Text(pattern=TEAM_NAME, rule=NAME_RULE), "The team's name"),
    Slot("version", Text(), "A SemVer version"),
    Slot("description", Text(), "What the team does"),
    Slot("tags", _TEXTS, "Words to find it by"),
    Slot("inputs", ListOf(_INPUT), "What a run is given"),
    Slot("outputs", Anything(), "What a run produces"),
    Slot("use_when", _TEXTS, "When the team is the right choice"),
    Slot("not_for", _TEXTS, "When it is not"),
    Slot("tools", Anything(), "The tools that it expects"),
    Slot("cliq_version", Text(), "The version of Cliq that it was written for"),
    Slot("agents", Anything(), "Notes on its agents"),
)
BUDGET = Record.of(
    Slot(
        "max_total_tokens",
        Number(whole=True, least=1, most=MOST_TOKENS),
        "The most tokens, in and out, that a run may use",
    ),
    Slot("max_cost_usd", Number(above=0, most=MOST_DOLLARS), "The most that it may cost"),
    closed_as="a budget",
)
PLACEMENT = Record.of(
    Slot(
        "runs_on",
        ListOf(Text(pattern=LABEL, rule=LABEL_RULE), or_one=True),
        "The labels that a daemon must have to run it",
    ),
    Slot(
        "concurrency",
        Number(whole=True, least=1, most=10_000),
        "How many of its runs a realm may have in progress at once",
    ),
    Slot("budget", BUDGET, "The limits at which a run waits for a person"),
)


def is_team_version(version: str) -> bool:
    return len(version) <= MAX_VERSION_LENGTH and is_semver(version)


def check_header(
    root: Node, sections: tuple[str, ...], *, has_notices: bool, has_placement: bool
) -> None:
    if root.document.readable and not root.present:
        root.report("empty_value", "team.yml is empty.", "Start with `phases`.")
    if not root.is_object():
        return
    HEADER.check(root)
    for key in HEADER.slots:
        check_templates(root[key])
    if (version := root["version"].as_typed()) is not None and not is_team_version(version):
        message = f"{quote(version)} is not a SemVer version."
        root["version"].report("version_not_semver", message, VERSION_RULE)
    if has_placement:
        PLACEMENT.check(root)
    placement = PLACEMENT.slots if has_placement else ()
    notify = [NOTIFY] if has_notices else []
    _warn_of_other_keys(root, (*HEADER.slots, *placement, *sections, "workflow", *notify))
    if root["workflow"].is_object():
        _warn_of_other_keys(root["workflow"], sections)
    _check_inputs(root["inputs"])
    _check_sections(root, sections)


def _warn_of_other_keys(node: Node, keys: tuple[str, ...]) -> None:
    for member in node.members():
        if member.key not in keys:
            message = f"{member.label} is not a field of a team, and has no effect."
            member.warn("unknown_field", message, partial(suggest, member.key, keys), at_key=True)


def _check_inputs(inputs: Node) -> None:
    seen = set()
    for node in inputs.children() if isinstance(inputs.value, list) else ():
        if (name := node["name"].as_typed()) and name in seen:
            message = f"There is already an input {quote(name)}."
            node["name"].report("duplicate_input", message, "Rename or remove one of the two.")
        seen.add(name)
        if node["type"].value in (None, "string", *INPUT_TYPES):
            _default_shape(node).check(node["default"])


def _default_shape(node: Node) -> Shape:
    kind, choices = input_type(node), node["choices"]
    if kind == "select":
        # An unknown key is reported already, and is likely where the choices are.
        if choices.value in (None, []) and node.value.keys() <= _INPUT.slots.keys():
            choices.report("missing_field", "A select needs `choices`.", "List its values there.")
        return Text(tuple(filter(None, (choice.as_typed() for choice in choices.children()))))
    if choices.present:
        message = "Only a select has `choices`, so any value is accepted here."
        choices.warn("unknown_field", message, "Add `type: select`.", at_key=True)
    shapes: dict[str, Shape] = {"number": Number(), "boolean": Boolean()}
    return shapes.get(kind, Text())


def _check_sections(root: Node, sections: tuple[str, ...]) -> None:
    for name in sections:
        if root[name].present and root["workflow"][name].present:
            message = f"There is `{name}` both at the top and under `workflow`."
            root["workflow"][name].report("both_forms", message, "Keep one.", at_key=True)
        for item in section(root, name).items():
            item.is_object()
    phases = section(root, "phases")
    if phases.value == []:
        phases.report("no_phases", "The team has no phases.", "Add at least one.")
    elif not root["workflow"].present or isinstance(root["workflow"].value, dict):
        phases.require("Add `phases`, a list with at least one phase.")
    if (count := count_phases(root, sections)) > MAX_PHASES:
        message = f"The team has {count:,} phases, past the limit of {MAX_PHASES:,}."
        phases.report("too_many_phases", message, "Move some into a nested team.")
