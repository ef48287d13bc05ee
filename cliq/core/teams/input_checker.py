"""Checking the values that hold templates, once a run's inputs are filled in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from cliq.core.bindings import Item, MissingValueError
from cliq.core.documents import Document, Node
from cliq.core.documents.marks import Path
from cliq.core.limits import (
    MAX_ARGUMENT_BYTES,
    MAX_ENVIRONMENT_BYTES,
    MAX_FILLED_CHARACTERS,
    MEGABYTE,
    require_size,
    size_of,
)
from cliq.core.phases.checking import PhaseChecker
from cliq.core.phases.control_shapes import Condition, Environment, Items
from cliq.core.phases.fields import shape_at, shape_of
from cliq.core.phases.templating import args_of, templated_in
from cliq.core.phases.value_rules import JSON_ITEMS, SHELL_INTEGER, TextRule, items_in
from cliq.core.problems import Leniency, Problem
from cliq.core.shapes import Boolean, OrTemplate, Shape, Text
from cliq.core.teams.inputs import (
    ConvertedInputs,
    cast,
    convert_inputs,
    first_fault,
    input_problem,
    shape_of_input,
)
from cliq.core.teams.known import Known, Pending
from cliq.core.teams.model import SettingName, TeamRef
from cliq.core.teams.nesting import TeamTree
from cliq.core.teams.notice_checker import ResolvedNotice
from cliq.core.teams.setting_checks import Expected, SettingCheck
from cliq.core.teams.team_checker import ResolvedPhase, TeamChecker
from cliq.core.templates import Syntax, lone_reference, malformed_in, references_in, split, text_of
from cliq.core.wording import listing, quote

_COST_OF_A_VALUE = 64  # in characters, beside those that it holds
_MOST_SPENT_ON_ITEMS = 2 * MEGABYTE  # past it, an item's faults are left to the run
_IN_ARITHMETIC = "A value inside `$((…))`"
_ISSUE_ACTIONS, _HAVE_ISSUES = ("get_issue", "add_comment"), ("github", "gitlab", "gitea")
_AS_A_FILE = "Pass a path or an address instead, and let the command read from that."


class InputChecker:
    """Follows a run's inputs through a team and its nested teams."""

    def __init__(self, tree: TeamTree, given: Mapping[str, Any]) -> None:
        self.tree = tree
        # For each team, the places in its phases where a filled value is given another type.
        self.casts = defaultdict[TeamRef, dict[tuple[str, Path], str]](dict)
        self.setting_checks: dict[SettingCheck, None] = {}
        self._fallbacks: set[tuple[str, str, str, Leniency]] = set()  # one check of each will do
        self._size = cache(size_of)
        self._filled = self._spent_on_items = 0
        self._reported = {
            (problem.file, problem.path)
            for team in tree.teams.values()
            for problem in team.document.problems
            if problem.is_error
        }
        self.inputs = _convert(tree.root, given)
        self._check_team(tree.root, _known(tree.root, self.inputs), Known({}, {}))

    def _check_team(self, team: TeamChecker, inputs: Mapping[str, Any], outer: Known) -> None:
        known = replace(outer, inputs=inputs, settings=team.usage.settings, item=None)
        self._spend(_COST_OF_A_VALUE * len(team.steps))
        for step in team.steps:
            self._check_scripts(step, known)
            if step.checker and not known.under(step.condition).is_skipped:
                self._check_fallbacks(step, step.checker, known)
                self._check_provider(step, step.checker, known)
            if step.checker and step.templated:
                self._check_phase(team, step, step.checker, known)
            for notice in step.notices:
                self._check_notice(team, notice, known.under(step.condition))
        for notice in team.own_notices:
            self._check_notice(team, notice, known)
        self._check_reads_of_skipped(team, known)
        for step, source in self.tree.nested_in(team) if self.tree.is_finite else ():
            nested, args = self.tree.teams[source.ref], args_of(step.node)
            own = known.under(step.condition)
            self._check_nested(nested, args, own)
            for item in self._items(step.node["over"], own) if step.phase.type == "map" else ():
                self._check_nested(nested, args, replace(own, item=item))

    def _check_phase(
        self, team: TeamChecker, step: ResolvedPhase, checker: PhaseChecker, known: Known
    ) -> None:
        self._spend(_COST_OF_A_VALUE * len(step.templated))
        own = known.under(step.condition)
        shape = checker.shape_for(self._with_action(step, checker, known), step.phase.type)
        for text in step.templated:
            path = step.path_to(text)
            place = shape_at(shape, path)
            if kind := _cast_for(text, place):
                self.casts[team.source.ref][step.phase.name, path] = kind
            if isinstance(place, Condition):
                self._check_condition(text, known if len(path) == 1 else own)
            elif isinstance(place, Items):
                self._check_value(text, JSON_ITEMS, own)
            elif isinstance(place, OrTemplate):
                self._check_value(text, place.shape, own)
            elif isinstance(shape_at(shape, path[:1]), Environment):
                self._check_size(text, self._fill(text.value, text.syntax, own), "A variable")

    def _check_notice(self, team: TeamChecker, each: ResolvedNotice, known: Known) -> None:
        self._spend(_COST_OF_A_VALUE * (1 + len(each.templated)))
        for text, path in each.templated:
            place = shape_at(each.shape, path)
            if kind := _cast_for(text, place):
                self.casts[team.source.ref][each.phase_name, (*each.notice.path, *path)] = kind
            if isinstance(place, OrTemplate):
                self._check_value(text, place.shape, known)
        if each.channels and not known.is_skipped:
            node, usual = each.node["channel"], each.shape.slots["channel"].default
            name = self._fill(text_of(node.value or usual), node.syntax, known)
            if name is not None:
                parts = name.parts if isinstance(name, Pending) else (name,)
                self.setting_checks[SettingCheck.of_channel(parts, each.channels, node)] = None

    def _check_value(self, text: Node, shape: Shape, known: Known) -> None:
        expected = Expected.of(shape)
        if expected is None or (filled := self._fill(text.value, text.syntax, known)) is None:
            return
        if isinstance(filled, Pending):
            self._defer(text, filled, shape)
        elif isinstance(shape, TextRule):
            self._apply(shape, text, filled, text.label)
        elif fault := first_fault(shape, text.key, cast(filled, expected.type)):
            would_be = f"It would be {quote(filled) if filled else 'empty'}."
            self._report(
                text, fault.message, would_be if fault.code == "wrong_type" else fault.hint
            )

    def _check_condition(self, condition: Node, known: Known) -> None:
        if lone_reference(condition.value.strip(), condition.syntax):
            self._check_value(condition, Boolean(), known)

    def _check_reads_of_skipped(self, team: TeamChecker, known: Known) -> None:
        """A skipped phase has no data, so what reads that must have an `if` of its own."""
        skipped = {s.phase.name for s in team.steps if known.truth_of(s.condition) is False}
        names = {step.phase.name for step in team.steps}
        for step in team.steps if skipped and not known.may_be_skipped else ():
            role = team.roles.get(step.phase.name)
            for text in (*step.templated, *([role] if role else [])):
                if _known_at(text, step, known).may_be_skipped:
                    continue
                self._spend(len(text.value))
                for reference in references_in(text.value, text.syntax):
                    found = reference.kind == "phase" and reference.phase_field(names)
                    if found and found[0] in skipped and found[1][0] == "data":
                        message = f"{quote(found[0])} is skipped in this run, so it gives no data."
                        hint = "Give what reads that data an `if` too."
                        self._report(text, message, hint, near=reference.text)

    def _items(self, over: Node, known: Known) -> Iterator[Item]:
        """Those of a map that are known already."""
        if isinstance(over.value, list):
            items = [(each.value, not any(templated_in(each))) for each in over.children()]
        else:
            filled = self._fill_value(over, known)
            found = items_in(filled) if isinstance(filled, str) else None
            items = [(value, True) for value in found or ()]
        for number, (value, is_known) in enumerate(items):
            if is_known and self._spent_on_items < _MOST_SPENT_ON_ITEMS:
                before = self._filled
                yield Item(number, value)
                self._spent_on_items += self._filled - before

    def _check_fallbacks(self, step: ResolvedPhase, checker: PhaseChecker, known: Known) -> None:
        agent = checker.agent
        self._spend(len(checker.fallbacks))
        for name, shape in checker.fallbacks.items():
            is_runtime = name in agent.inputs and agent.inputs[name].runtime
            given = known.inputs.get(name, "") if is_runtime else step.node.value.get(name)
            use = (agent.key, agent.version, name, step.node.leniency)
            if given is None and use not in self._fallbacks:
                self._fallbacks.add(use)
                setting = Pending((SettingName(agent.name, name),))
                self._defer(step.node[name], setting, shape, is_fallback=True)

    def _check_provider(self, step: ResolvedPhase, checker: PhaseChecker, known: Known) -> None:
        """Bitbucket Cloud has no issues for the built-in `git` to read or answer."""
        agent, action = checker.agent, step.node["action"]
        is_git = (agent.key, agent.entry) == ("git", "builtin")
        if (
            is_git
            and action.value in _ISSUE_ACTIONS
            and not known.under(step.condition).may_be_skipped
        ):
            provider = Pending((SettingName(agent.name, "provider"),))
            label = f"For {quote(action.value)}, the provider"
            self._defer(action, provider, Text(_HAVE_ISSUES), label, is_fatal=True)

    def _check_scripts(self, step: ResolvedPhase, known: Known) -> None:
        passed = 0  # the bytes in one environment. An agent gets those of all the commands
        for run, script in step.scripts:
            self._spend(len(script.uses))
            passed = 0 if step.phase.agent.key == "exec" else passed
            own = _known_at(run, step, known)
            for reference, count in script.uses.items():
                value = own.value_of(reference)
                passed += count * self._check_size(
                    run, value, "A value in a command", reference.text
                )
                if near := script.in_arithmetic.get(reference):
                    if isinstance(value, Pending):
                        self._defer(run, value, SHELL_INTEGER, _IN_ARITHMETIC, near)
                    elif value is not None:
                        self._apply(SHELL_INTEGER, run, value, _IN_ARITHMETIC, near)
            if passed > MAX_ENVIRONMENT_BYTES:
                message = f"The values in commands have {passed:,} bytes, past the limit of 2 MB."
                self._report(run.newly_checked(), message, _AS_A_FILE)
                return
            passed = 0 if run.key == "if" else passed  # those come first, and each runs by itself

    def _check_size(
        self, node: Node, value: str | Pending | None, label: str, near: str = ""
    ) -> int:
        """Gives its bytes, as far as they are known."""
        texts = value.parts if isinstance(value, Pending) else [value]
        size = sum(self._size(text) for text in texts if isinstance(text, str))
        if size > MAX_ARGUMENT_BYTES:
            message = f"{label} has {size:,} bytes, past the limit of 128 KB."
            self._report(node.newly_checked(), message, _AS_A_FILE, near=near)
        return size

    def _apply(self, rule: TextRule, node: Node, text: str, label: str, near: str = "") -> None:
        if not rule.admits(text):
            place = node.lenient if rule.excuses(text, node.leniency) else node
            hint = f"It would be {quote(text)}. {rule.hint}"
            self._report(place, f"{label} must be {rule.wanted}.", hint, near=near)

    def _defer(
        self,
        node: Node,
        value: Pending,
        shape: Shape,
        label: str = "",
        near: str = "",
        *,
        is_fallback: bool = False,
        is_fatal: bool = False,
    ) -> None:
        """An agent may cope with a value of the wrong type, so that is not known to be fatal."""
        expected = Expected.of(shape)
        is_fatal = is_fatal or isinstance(shape, TextRule)
        if expected and not node.leniency.excuses(is_fatal=is_fatal):
            place = node.placed(Problem("error", "setting_invalid", ""), near)
            label = label or node.label
            check = SettingCheck(value.parts, expected, label, place, node.leniency, is_fallback)
            self.setting_checks[check] = None

    def _with_action(self, step: ResolvedPhase, checker: PhaseChecker, known: Known) -> Node:
        """The phase with its action filled in, and checked against what that action needs."""
        written = step.node["action"]
        action = self._fill_value(written, known) if isinstance(written.value, str) else None
        if action == written.value or action not in checker.agent.actions:
            return step.node
        # The trial shares the phase's values, so that it restores their spellings there too.
        trial = replace(step.node, value={**step.node.value, "action": action})
        trial.document = _blank_copy(step.node.document)
        checker.shape_for(trial, step.phase.type).check(trial)
        step.node.value.update({**trial.value, "action": written.value})
        for fault in trial.document.problems:
            self._report(written, fault.message, fault.hint, once=fault.path)
        return trial

    def _check_nested(self, nested: TeamChecker, args: Node, known: Known) -> None:
        self._spend(_COST_OF_A_VALUE * len(nested.inputs))
        given = {str(arg.key): self._fill_value(arg, known) for arg in args.children()}
        unsure = {name for name, value in given.items() if value is None and args[name].present}
        pending = {name: value for name, value in given.items() if isinstance(value, Pending)}
        converted = _convert(nested, given | dict.fromkeys(pending))
        if isinstance(args.value, dict):
            for name, problem in converted.faults.items():
                if name not in unsure and name not in pending:
                    self._report(args[name], _about(known.item, problem.message), problem.hint)
        for each in nested.inputs:
            if value := pending.get(each.name):
                self._defer(args[each.name], value, shape_of_input(each), is_fatal=True)
        sure = {n: v for n, v in _known(nested, converted).items() if n not in unsure}
        self._check_team(nested, sure | pending, known)

    def _fill_value(self, node: Node, known: Known) -> Any:
        """None if a part of it is not known."""
        if not isinstance(node.value, str):
            return node.value
        try:
            return self._fill(node.value, node.syntax, known)
        except MissingValueError as error:
            self._report(node, _about(known.item, str(error)), "Mend the item, or the template.")
            return None

    def _fill(self, text: str, syntax: Syntax, known: Known) -> str | Pending | None:
        """None if a part of it is not known."""
        if malformed_in(text):
            return None
        parts: list[str | SettingName] = []
        for part in split(text, syntax):
            value = part if isinstance(part, str) else known.value_of(part)
            if value is None:
                return None
            pieces = value.parts if isinstance(value, Pending) else (value,)
            self._spend(sum(len(p) if isinstance(p, str) else _COST_OF_A_VALUE for p in pieces))
            parts += filter(None, pieces)
        texts = [part for part in parts if isinstance(part, str)]
        return "".join(texts) if len(texts) == len(parts) else Pending(tuple(parts))

    def _spend(self, characters: int) -> None:
        """Nesting multiplies the work, so it is bounded as a whole."""
        self._filled += characters
        require_size(self._filled, MAX_FILLED_CHARACTERS, "The team, with its inputs filled in,")

    def _report(
        self, node: Node, message: str, hint: str | None, once: str | None = None, near: str = ""
    ) -> None:
        """Once for each place, and not where there is an error already."""
        place = (node.document.file, once or ".".join(map(str, node.path)))
        if place not in self._reported:
            self._reported.add(place)
            names = dict.fromkeys(r.name for r in references_in(near or text_of(node.value)))
            cause = f"With {listing(names, 'and')} filled in: " if names else ""
            node.report("input_invalid", cause + message, hint, near=near)


def _about(item: Item | None, message: str) -> str:
    return f"For the item {quote(item.value)}: {message}" if item else message


def _cast_for(text: Node, place: Shape) -> str | None:
    """The type that its agent declares, if filling the text could give another."""
    shape = place.shape if isinstance(place, OrTemplate) else place
    if isinstance(shape, Text | TextRule):
        lone = lone_reference(text.value, text.syntax)
        return "text" if lone and lone.is_data_flow else None
    expected = Expected.of(shape) if isinstance(place, OrTemplate) else None
    return expected.type if expected else None


def _known_at(text: Node, step: ResolvedPhase, known: Known) -> Known:
    """Under each `if` that decides whether this text of a phase is filled."""
    match step.path_to(text):
        case ("if",):
            return known
        case ("commands", _, "run" | "name" | "scope") if text.parent:
            return known.under(step.condition).under(text.parent["if"])
    return known.under(step.condition)


def _convert(team: TeamChecker, given: Mapping[str, Any]) -> ConvertedInputs:
    """The team's inputs, which must also suit each agent that takes them at run time."""
    converted = convert_inputs(team.inputs, given)
    for phase, agent, field in team.runtime:
        if field.name not in converted.values:
            continue
        shape = shape_of(field)
        shape = shape.shape if isinstance(shape, OrTemplate) else shape
        if fault := first_fault(shape, field.name, converted.values[field.name]):
            message = (
                f"For {quote(agent.name)}, the input {quote(field.name)} is wrong: {fault.message}"
            )
            converted.faults[field.name] = input_problem(
                "input_invalid", field.name, message, fault.hint, phase
            )
            del converted.values[field.name]
    return converted


def _known(team: TeamChecker, converted: ConvertedInputs) -> dict[str, Any]:
    names = (each.name for each in team.inputs if each.name not in converted.faults)
    return {name: converted.values.get(name) for name in names}


def _blank_copy(document: Document) -> Document:
    blank = Document(document.source, document.file)
    blank.find_marks, blank.keeps_spelling = document.find_marks, document.keeps_spelling
    return blank
