"""The rules for the templates that carry values from phase to phase."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from cliq.core.documents import Node
from cliq.core.phases.control_shapes import Condition, Items
from cliq.core.phases.outputs import OutputChecker
from cliq.core.phases.templating import templated_in, texts_in
from cliq.core.phases.value_rules import WORKSPACE_FILE, WORKSPACE_FOLDER, TextRule
from cliq.core.secrecy import MCP_SECRET_PREFIX
from cliq.core.shapes import Boolean, ListOf, Number, OrTemplate, Record, Schema, Shape
from cliq.core.spec import AgentSpec
from cliq.core.teams.data_paths import (
    ANY_KIND,
    VERDICT,
    Kinds,
    Part,
    data_of_map,
    data_of_team,
    in_words,
    part_at,
)
from cliq.core.teams.dependency_checker import DependencyChecker
from cliq.core.teams.inputs import cast
from cliq.core.teams.lookup import Lookup
from cliq.core.teams.misspellings import did_you_mean, nearest_word, warn_of_misspellings
from cliq.core.teams.model import Phase, TeamInput
from cliq.core.templates import (
    ENDING_FACTS,
    ESCAPE,
    LONE_DATA,
    PHASE_FIELDS,
    Reference,
    Syntax,
    lone_reference,
    references_in,
    split,
)
from cliq.core.wording import quote, suggest

_TEXT = frozenset({"string"})  # which may spell a number, a boolean or a list
_WORD = frozenset({"word"})  # a text that spells none of those


@dataclass(frozen=True, slots=True)
class _Need:
    words: str
    kinds: Kinds
    hint: str = "Name a value that is."


_NUMBER = _Need("a number", _TEXT | {"number", "integer"})
_BOOLEAN = _Need("true or false", _TEXT | {"boolean"})
_NEEDS: Mapping[type, _Need] = {
    Number: _NUMBER,
    Boolean: _BOOLEAN,
    Condition: _Need(
        _BOOLEAN.words, _BOOLEAN.kinds, "Compare it in a shell test, as in `test {{…}} = done`."
    ),
    Items: _Need("a list", _TEXT | {"array"}, "Name a list, as in `{{phases.find.data.items}}`."),
    ListOf: _Need("a list", frozenset({"array"})),
    Record: _Need("an object", frozenset({"object"})),
}


class FlowChecker:
    """For one team, under the current rules. Making it checks each phase's `output`."""

    def __init__(
        self, dependencies: DependencyChecker, inputs: Sequence[TeamInput], lookup: Lookup
    ) -> None:
        self._dependencies, self._lookup = dependencies, lookup
        self._phases = dependencies.named
        self._inputs = {each.name: each for each in inputs}
        outputs = OutputChecker()
        self._outputs = {phase.name: outputs.check(node) for phase, node in dependencies.phases}
        self._schemas: dict[str, list[Schema]] = {}

    def check_references(self, phase: Phase | None, *places: Node, in_notice: bool = False) -> None:
        """A notice can also read its own phase and the error, and the team's any phase."""
        for text in texts_in(*places):
            if "{{" in text.value:
                warn_of_misspellings(text, self._phases)
                for reference in dict.fromkeys(references_in(text.value, text.syntax)):
                    self._check_reference(phase, text, reference, in_notice)

    def check_items(self, over: Node) -> None:
        """A map's items are saved with the run, and a secret never is."""
        for text in templated_in(over):
            for reference in dict.fromkeys(references_in(text.value)):
                found = (
                    self._lookup.setting(reference.name) if reference.kind == "setting" else None
                )
                if found and _is_secret(found[0], found[1].key):
                    message = f"{quote(reference.text)} is a secret, which an item cannot hold."
                    text.report("invalid_value", message, "Give it in `args`.", near=reference.text)

    def check_fit(self, phase: Phase | None, text: Node, place: Shape) -> None:
        """Report a template that cannot give what its place takes, whatever the run."""
        if isinstance(place, Number | Boolean):
            return  # no template may stand there, which is reported already
        place = place.shape if isinstance(place, OrTemplate) else place
        is_condition = isinstance(place, Condition)
        lone = lone_reference(text.value.strip() if is_condition else text.value, text.syntax)
        if isinstance(place, TextRule):
            _check_path(text, place)
        elif lone and (need := _NEEDS.get(type(place))) and _is_judged_here(lone, text, place):
            kinds = self._kinds_of(phase, lone, place)
            if kinds.isdisjoint(need.kinds):
                gives = in_words(kinds) if kinds != _WORD else "other text"
                message = (
                    f"{text.label} must be {need.words}, and {quote(lone.text)} gives {gives}."
                )
                text.report("wrong_type", message, need.hint)

    def _check_reference(
        self, phase: Phase | None, text: Node, reference: Reference, in_notice: bool
    ) -> None:
        knows_ending = in_notice or (phase and phase.is_final)
        if reference.kind == "run" and reference.name in ENDING_FACTS and not knows_ending:
            message = f"Only a phase under `finally` can read {quote(reference.text)}."
            hint = "Move the phase there, or read an earlier phase's `status`."
            text.report("invalid_template", message, hint, near=reference.text)
        elif reference.kind == "phase" and not self._can_read(phase, text, reference, in_notice):
            return
        for part in self._parts(phase, reference):
            if part.fault and part.is_certain:
                message = f"{quote(reference.text)} can have no value: {part.fault}."
                text.report("unknown_data", message, part.hint, near=reference.text)
                return
            if part.fault:
                message = f"{quote(reference.text)} may have no value: {part.fault}."
                text.warn("undeclared_data", message, part.hint, near=reference.text)

    def _can_read(
        self, phase: Phase | None, text: Node, reference: Reference, in_notice: bool
    ) -> bool:
        found = reference.phase_field(self._phases)
        if found is None:
            self._report_unknown(text, reference)
        elif phase is None or (in_notice and found[0] == phase.name):
            return True
        elif refusal := self._dependencies.why_unreadable(found[0], phase):
            text.report("not_an_ancestor", *refusal, near=reference.text)
        else:
            return True
        return False

    def _report_unknown(self, text: Node, reference: Reference) -> None:
        steps = reference.name[:256].split(".")
        names = (".".join(steps[:count]) for count in range(len(steps), 0, -1))
        if name := next((each for each in names if each in self._phases), None):
            field = reference.name[len(name) + 1 :].partition(".")[0]
            message = f"{quote(reference.text)} is none of a phase's `text`, `status` and `data`."
            meant = nearest_word(field, PHASE_FIELDS) or (f"data.{field}" if field else "text")
            written = did_you_mean(f"phases.{name}.{meant}")
            text.report("invalid_template", message, written, near=reference.text)
            return
        count = next((at for at, step in enumerate(steps) if at and step in PHASE_FIELDS), 1)
        name = ".".join(steps[:count])
        if name not in self._dependencies.perhaps:
            message = f"{quote(reference.text)} names {quote(name)}, and there is no such phase."
            hint = partial(self._name_hint, name)
            text.report("unknown_phase", message, hint, near=reference.text)

    def _name_hint(self, name: str) -> str:
        escaping = f"To keep the braces, start them with `{ESCAPE}`."
        return " ".join(filter(None, [suggest(name, self._phases), escaping]))

    def _kinds_of(self, phase: Phase | None, reference: Reference, place: Shape) -> Kinds:
        match reference.kind:
            case "input" if each := self._inputs.get(reference.name):
                return _kinds_of_input(each, place)
            case "run":
                return _WORD
            case "index":
                return frozenset({"integer"})
            case "phase":
                found = reference.phase_field(self._phases)
                if found and found[1] == ["status"]:
                    return _WORD
        return ANY_KIND.intersection(*(part.kinds for part in self._parts(phase, reference)))

    def _parts(self, phase: Phase | None, reference: Reference) -> list[Part]:
        """What each schema that applies says of the data, or the item, that it names."""
        further: list[str] = []
        if phase and reference.kind == "item":
            over = phase.values.get("over")
            source = lone_reference(over, Syntax.FLOW) if isinstance(over, str) else None
            if source is None or not self._gives_a_list(phase, source):
                return []
            reference, further = source, ["0", *reference.name.split(".")[1:]]
        found = reference.phase_field(self._phases) if reference.kind == "phase" else None
        if found is None or found[1][0] != "data":
            return []
        name, (_, *path) = found
        return [part_at(schema, [*path, *further]) for schema in self._schemas_of(name)]

    def _gives_a_list(self, phase: Phase, reference: Reference) -> bool:
        """One whose items are all alike, as far as is known."""
        return any(part.kinds == {"array"} for part in self._parts(phase, reference))

    def _schemas_of(self, name: str) -> list[Schema]:
        if name not in self._schemas:
            schemas = (self._outputs[name], self._implied_schema(self._phases[name][0]))
            self._schemas[name] = [schema for schema in schemas if schema]
        return self._schemas[name]

    def _implied_schema(self, phase: Phase) -> Schema:
        source = self._lookup.teams.get(phase.team) if phase.team else None
        nested = source.outline if source else None
        if phase.type == "map":
            return data_of_map(nested, phase.values.get("over"))
        if phase.type == "gate":
            return VERDICT
        agent = self._lookup.agents.get(phase.agent)
        if agent and agent.output.schema and not phase.output_schema:
            return dict(agent.output.schema)
        return data_of_team(nested)


def _is_secret(agent: AgentSpec, key: str) -> bool:
    declared = (setting.secret for setting in agent.settings if setting.key == key)
    return any(declared) or key.startswith(MCP_SECRET_PREFIX)


def _is_judged_here(reference: Reference, text: Node, place: Shape) -> bool:
    """An input in an agent's field is judged by its value, and a list's shape refuses a text."""
    if isinstance(place, ListOf | Record):
        return place.or_data and bool(LONE_DATA.fullmatch(text.value))
    return reference.is_data_flow or isinstance(place, Condition | Items)


def _kinds_of_input(each: TeamInput, place: Shape) -> Kinds:
    if each.type == "select":
        kind = "boolean" if isinstance(place, Condition) else "json"
        converts = any(isinstance(cast(choice, kind), bool | list) for choice in each.choices)
        return _TEXT if converts else _WORD
    return frozenset({each.type}) if each.type in ("number", "boolean") else _TEXT


def _check_path(text: Node, rule: TextRule) -> None:
    """How a path starts may already lead out of the workspace."""
    if rule not in (WORKSPACE_FILE, WORKSPACE_FOLDER):
        return
    match split(text.value, text.syntax):
        case [Reference(kind="run", name="scratch"), *_]:
            hint = "`{{run.scratch}}` is outside it. Use that in a command."
        case [str() as start, Reference(), *_] if not rule.admits(f"{start}x"):
            hint = rule.hint
        case _:
            return
    text.report("invalid_value", f"{text.label} must be {rule.wanted}.", hint)
