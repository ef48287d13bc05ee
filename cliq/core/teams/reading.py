"""From team.yml's values to the typed team. Nothing is reported here: what is wrong is skipped."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from cliq.core.budgets import Budget
from cliq.core.documents import Document, Node
from cliq.core.limits import MAX_PHASES
from cliq.core.phases.controls import MAP_FIELDS, NESTING_TYPES
from cliq.core.phases.description import (
    DEFAULT_AGENTS,
    DEFAULT_MAX_ITERATIONS,
    PHASE_TYPES,
    SLUG,
    own_slots,
)
from cliq.core.phases.notices import DEFAULT_NOTICE_MINUTES, EVENTS, NOTIFY
from cliq.core.teams.model import AgentRef, Command, Notice, Phase, Team, TeamInput, TeamRef
from cliq.core.teams.rules import SECTIONS, has_notices, has_placement, sections_of, syntax_of
from cliq.core.templates import INPUT_NAME, text_of
from cliq.core.wording import printable

TEAM_NAME = re.compile(rf"(?:@({SLUG})/)?({SLUG})")
INPUT_TYPES = ("text", "textarea", "number", "boolean", "select")

_TYPED_FIELDS = {
    phase_type: {*own_slots([phase_type]), "role"} - {"args", "payload", "output", *MAP_FIELDS}
    for phase_type in PHASE_TYPES
}


def section(root: Node, name: str) -> Node:
    """One of `SECTIONS`: at the top or, in the older form, under `workflow`."""
    older = root["workflow"][name]
    return older if older.present and not root[name].present else root[name]


def count_phases(root: Node, sections: Iterable[str]) -> int:
    return sum(len(_items(section(root, name))) for name in sections)


def scripts_in(root: Node) -> Iterator[Node]:
    """The `run` of each command of each phase."""
    for name in SECTIONS:
        for phase in _objects(section(root, name)):
            yield from scripts_of_phase(phase)


def scripts_of_phase(phase: Node) -> list[Node]:
    return [command["run"] for command in commands_of(phase) if _text(command["run"])]


def commands_of(phase: Node) -> list[Node]:
    return _objects(phase["commands"])


def notices_in(notify: Node) -> Iterator[tuple[Notice, Node]]:
    """Each that names an agent, with its place."""
    for event in EVENTS if notify.present else ():
        for node in one_or_many(notify[event]):
            if agent := AgentRef.parse(_text(node["agent"])):
                path = node.path[len(notify.path) - 1 :]
                timeout = _number(node["timeout"]) or DEFAULT_NOTICE_MINUTES
                given = (each for each in node.children() if each.present)
                values = {str(v.key): v.value for v in given if v.key not in ("agent", "timeout")}
                yield Notice(event, agent, path, timeout, values), node


class Reader:
    def __init__(self, document: Document, roles: Mapping[str, str], rules_version: int) -> None:
        self.document = document
        self.sections, self.syntax = sections_of(rules_version), syntax_of(rules_version)
        self.roles, self.has_notices = roles, has_notices(rules_version)
        self.has_placement = has_placement(rules_version)

    def team(self) -> Team:
        root = self.document.root
        label = TEAM_NAME.fullmatch(_text(root["name"]))
        phases = [phase for phase, _ in self.phases() if phase.name]
        placed = root if self.has_placement else replace(root, value={})
        return Team(
            scope=label[1] or "" if label else "",
            name=label[2] if label else "",
            version=_text(root["version"]),
            description=_text(root["description"]),
            tags=_texts(root["tags"]),
            use_when=_texts(root["use_when"]),
            not_for=_texts(root["not_for"]),
            runs_on=_texts(placed["runs_on"]),
            concurrency=int(_number(placed["concurrency"]) or 0) or None,
            budget=_budget(placed["budget"]),
            inputs=self.inputs(),
            phases=tuple(phase for phase in phases if not (phase.is_support or phase.is_final)),
            support=tuple(phase for phase in phases if phase.is_support),
            finals=tuple(phase for phase in phases if phase.is_final),
            notices=self.notices(root),
        )

    def inputs(self) -> tuple[TeamInput, ...]:
        inputs = map(self._input, _objects(self.document.root["inputs"]))
        return tuple({i.name: i for i in inputs if INPUT_NAME.fullmatch(i.name)}.values())

    def phases(self) -> Iterator[tuple[Phase, Node]]:
        """Each phase with its place, which labels the problems reported under it."""
        root = replace(self.document.root, syntax=self.syntax)
        for name in self.sections if count_phases(root, self.sections) <= MAX_PHASES else ():
            for node in _objects(section(root, name)):
                phase = self._phase(node, name)
                yield phase, replace(node, phase=printable(phase.name[:200]) or None)

    def _phase(self, node: Node, section_name: str) -> Phase:
        name, phase_type = _text(node["name"]), _text(node["type"])
        phase_type = phase_type if phase_type in PHASE_TYPES else "standard"
        gate = node if phase_type == "gate" else Node(self.document, {})
        return Phase(
            name=name,
            type=phase_type,
            agent=AgentRef.parse(_text(node["agent"])) or AgentRef(DEFAULT_AGENTS[phase_type]),
            line=self._line(node),
            is_support=section_name == "support",
            is_final=section_name == "finally",
            description=_text(node["description"]),
            depends_on=_texts(node["depends_on"]),
            commands=tuple(map(_command, _objects(node["commands"]))),
            timeout=_number(node["timeout"]),
            role=_text(node["role"]) or self.roles.get(name, ""),
            max_iterations=int(_number(gate["max_iterations"]) or DEFAULT_MAX_ITERATIONS),
            route_targets=_texts(gate["route_targets"]),
            team=TeamRef.parse(_text(node["team"])) if phase_type in NESTING_TYPES else None,
            notices=self.notices(node),
            values={
                key: value
                for key, value in node.value.items()
                if key not in _TYPED_FIELDS[phase_type] and value is not None
            },
        )

    def notices(self, owner: Node) -> tuple[Notice, ...]:
        return tuple(notice for notice, _ in notices_in(owner[NOTIFY])) if self.has_notices else ()

    def _input(self, node: Node) -> TeamInput:
        kind = input_type(node)
        default = node["default"]
        return TeamInput(
            name=_text(node["name"]),
            type=kind,
            required=node["required"].value is True,
            default=default.value if kind in ("number", "boolean") else default.as_typed(),
            choices=_texts(node["choices"]) if kind == "select" else (),
            label=_text(node["label"]),
            description=_text(node["description"]),
            help=_text(node["help"]),
            placeholder=_text(node["placeholder"]),
            line=self._line(node),
        )

    def _line(self, node: Node) -> int | None:
        if self.document.source is None:
            return None
        return self.document.line_at(self.document.mark_at(node.path)[0].offset)


def input_type(node: Node) -> str:
    kind = _text(node["type"])
    return kind if kind in INPUT_TYPES else "text"


def one_or_many(node: Node) -> list[Node]:
    """One value on its own counts as a list of one."""
    return node.children() if isinstance(node.value, list) else [node]


def _command(node: Node) -> Command:
    escalates = node["escalate_on_fail"].value is True
    run, name, scope = (_text(node[key]) for key in ("run", "name", "scope"))
    condition = text_of(node["if"].value) if node["if"].present else None
    return Command(run, name, scope, escalates, condition)


def _items(node: Node) -> list[Any]:
    return node.value if isinstance(node.value, list) else []


def _objects(node: Node) -> list[Node]:
    return (
        [item for item in node.children() if isinstance(item.value, dict)] if _items(node) else []
    )


def _text(node: Node) -> str:
    return node.as_typed() or ""


def _texts(node: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_text, one_or_many(node)))))


def _budget(node: Node) -> Budget:
    tokens, cost = _number(node["max_total_tokens"]), _number(node["max_cost_usd"])
    return Budget(int(tokens or 0) or None, cost or None)


def _number(node: Node) -> float | None:
    return node.value if type(node.value) in (int, float) and abs(node.value) < 2**63 else None
