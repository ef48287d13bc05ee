"""Checking one team's own files against its agents. Its nested teams are checked on their own."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from cliq.core import documents
from cliq.core.documents import Document, Node
from cliq.core.documents.marks import Path
from cliq.core.phases.checking import PhaseChecker, read_phase_type, typo_of
from cliq.core.phases.controls import CONTROL_FIELDS
from cliq.core.phases.description import (
    PHASE_TYPES,
    own_slots,
    phase_types_for,
    shape_without_agent,
)
from cliq.core.phases.fields import shape_at
from cliq.core.phases.notices import NOTIFY, NOTIFY_SLOT, holds_notices
from cliq.core.phases.templating import check_templates, fields_of, templated_in
from cliq.core.problems import Problem, Severity
from cliq.core.shapes import Record
from cliq.core.spec import AGENT_REF, AGENT_REF_RULE, AgentSpec, Field
from cliq.core.teams.bundles import TEAM_FILE
from cliq.core.teams.dependency_checker import DependencyChecker
from cliq.core.teams.flow_checker import FlowChecker
from cliq.core.teams.handoff_checker import check_handoffs
from cliq.core.teams.handoffs import Handoff
from cliq.core.teams.header import check_header
from cliq.core.teams.inputs import all_inputs
from cliq.core.teams.lookup import Lookup, Source
from cliq.core.teams.model import AgentRef, Phase
from cliq.core.teams.notice_checker import NoticeChecker, ResolvedNotice
from cliq.core.teams.reading import Reader
from cliq.core.teams.rules import FIRST_RULES, leniency_for
from cliq.core.teams.scripts import ParsedScript, ScriptChecker
from cliq.core.teams.secret_checker import refuse_secrets, takes_secrets
from cliq.core.teams.usage import Usage, report_missing_agent
from cliq.core.templates import Syntax, secrets_in
from cliq.core.wording import quote, suggest

_USUAL_KEYS = own_slots(PHASE_TYPES).keys() | CONTROL_FIELDS | {NOTIFY}


@dataclass(frozen=True)
class ResolvedPhase:
    """A phase, its place, and the checker of its agent if that is known and can run it."""

    phase: Phase
    node: Node
    checker: PhaseChecker | None
    condition: Node | None  # its `if`, unless its agent keeps that
    scripts: list[tuple[Node, ParsedScript]]
    keeps_notify: bool  # as an input of its agent
    notices: list[ResolvedNotice]
    handoffs: list[Handoff]

    @cached_property
    def fields(self) -> list[Node]:
        """Those whose templates are filled when it runs."""
        others = ("description",) if self.keeps_notify else ("description", NOTIFY)
        return [each for each in fields_of(self.node) if each.key not in others]

    @cached_property
    def templated(self) -> list[Node]:
        return list(templated_in(*self.fields))

    @property
    def kept(self) -> list[str]:
        """The controls' names that it has as inputs of its agent."""
        if self.checker is None:
            return []
        names = self.checker.kept | {NOTIFY} if self.keeps_notify else self.checker.kept
        return sorted(names & self.phase.values.keys())

    @property
    def shape(self) -> Record:
        if self.checker:
            return self.checker.shape_for(self.node, self.phase.type)
        return shape_without_agent(self.phase.type, has_controls=True)

    def path_to(self, node: Node) -> Path:
        return node.path[len(self.node.path) :]


class TeamChecker:
    """`gaps` is the severity of what the catalog lacks. `folder` goes before each file's name.

    A team `is_optional` if only support phases lead to it.
    """

    def __init__(
        self,
        source: Source,
        lookup: Lookup,
        gaps: Severity,
        folder: str = "",
        *,
        is_optional: bool = False,
    ) -> None:
        self.source, self.lookup, self.gaps, self.folder = source, lookup, gaps, folder
        self.document = documents.read(source.bundle.manifest, folder + TEAM_FILE)
        self.reader = Reader(self.document, source.bundle.roles, source.rules_version)
        self._role_files: list[Document] = []
        self.roles: dict[str, Node] = {}  # the files that are used, by their phase
        self._checkers: dict[AgentRef, PhaseChecker] = {}

        check_header(
            self.document.root,
            self.reader.sections,
            has_notices=self.reader.has_notices,
            has_placement=self.reader.has_placement,
        )
        leniency = partial(leniency_for, source.rules_version)
        phases = [
            (phase, replace(node, leniency=leniency(is_optional=is_optional or phase.is_support)))
            for phase, node in self.reader.phases()
        ]
        dependencies = DependencyChecker(phases)
        dependencies.check()
        self._scripts, self._notices = ScriptChecker(), NoticeChecker(lookup, gaps)
        self.steps = [self._resolve(phase, node) for phase, node in phases]
        self.own_notices = self._check_own_notices()
        self.notices = [*(each for step in self.steps for each in step.notices), *self.own_notices]

        declared = self.reader.inputs()
        self.usage = Usage(source.ref, {each.name for each in declared}, lookup, gaps)
        self._check_templates()
        self.runtime = self._runtime_inputs()
        runtime = [(phase, field) for phase, _, field in self.runtime]
        self.inputs = all_inputs(declared, self.usage.undeclared, runtime)
        self._warn_of_unused_inputs()
        self.flow: FlowChecker | None = None
        self.secrets: dict[str, str] = {}  # each with the first phase that names it
        if source.rules_version > FIRST_RULES:
            self.flow = FlowChecker(dependencies, self.inputs, lookup)
            self._check_flow(self.flow)
            self._check_secrets()

    @property
    def problems(self) -> list[Problem]:
        hint = "A bundle holds team.yml, README.md, dependencies.yml and roles/<phase>.md."
        ignored = [
            Problem("warning", "ignored_file", f"{quote(path)} is left out.", hint=hint)
            for path in self.source.bundle.ignored
        ]
        files = (self.document, *self._role_files)
        return [*(problem for file in files for problem in file.problems), *ignored]

    def _resolve(self, phase: Phase, node: Node) -> ResolvedPhase:
        checker = self._check_phase(phase, node)
        is_kept = node.syntax == Syntax.FIRST or (checker and "if" in checker.kept)
        condition = None if is_kept else node["if"]
        scripts = self._scripts.check(phase, node, condition)
        handoffs = check_handoffs(phase, node, self.lookup, self.gaps)
        notify, agent = node[NOTIFY], self.lookup.agents.get(phase.agent)
        if not (notify.present and self.reader.has_notices and holds_notices(notify.value, agent)):
            return ResolvedPhase(phase, node, checker, condition, scripts, True, [], handoffs)
        if agent is None:  # it may yet turn out to declare `notify`
            NOTIFY_SLOT.shape.check(notify := notify.lenient)
        notices = list(self._notices.check(notify, phase))
        return ResolvedPhase(phase, node, checker, condition, scripts, False, notices, handoffs)

    def _check_own_notices(self) -> list[ResolvedNotice]:
        if not self.reader.has_notices:
            return []
        notify = replace(self.document.root[NOTIFY], syntax=self.reader.syntax)
        NOTIFY_SLOT.shape.check(notify)
        check_templates(notify)
        return list(self._notices.check(notify))

    def _check_phase(self, phase: Phase, node: Node) -> PhaseChecker | None:
        phase_type = read_phase_type(node)
        checker = self._checker_for(phase, node, phase_type)
        if checker is None:
            shape_without_agent(phase_type, has_controls=node.syntax != Syntax.FIRST).check(node)
            return None
        checker.check(node, phase_type, has_role_file=bool(phase.role.strip()))
        return checker if phase_type in phase_types_for(checker.agent) else None

    def _checker_for(self, phase: Phase, node: Node, phase_type: str | None) -> PhaseChecker | None:
        if node["agent"].present:
            if not node["agent"].matching(AGENT_REF, AGENT_REF_RULE):
                return None
        elif phase_type is None or self._report_typo(phase, node):
            return None
        spec = self.lookup.agents.get(phase.agent)
        if spec is None:
            report_missing_agent(
                phase.agent, replace(node["agent"], severity=self.gaps), self.lookup
            )
            return None
        for each in spec.obstacles:
            message = f"{quote(spec.name)} cannot run. {each.message}"
            replace(node["agent"], severity=self.gaps).report(each.code, message, each.hint)
        if phase.agent not in self._checkers:
            self._checkers[phase.agent] = PhaseChecker(spec, has_notices=self.reader.has_notices)
        return self._checkers[phase.agent]

    def _report_typo(self, phase: Phase, node: Node) -> bool:
        """Report a mistake that picked the wrong default agent, whose checks would only mislead."""
        if not node["type"].present and node["team"].present:
            line = "`type: map`" if node["over"].present else "`type: team`"
            message = f"A phase that runs a team must say {line}."
            node["team"].report("missing_field", message, f"Add {line}.", at_key=True)
            return True
        default = self.lookup.agents.get(phase.agent)
        if node.value.keys() <= _USUAL_KEYS:
            return False
        for key in ("agent", "type"):
            if (typo := typo_of(node, key)) and not (default and typo in default.inputs):
                message = f"{quote(typo)} is not a field of a phase."
                node[typo].report("unknown_field", message, f"Did you mean `{key}`?", at_key=True)
                return True
        return False

    def _check_templates(self) -> None:
        for step in self.steps:
            check_templates(step.node)
            for member in step.fields:
                self.usage.collect(member)
        for each in self.notices:
            self.usage.collect(each.node)
        nodes = {step.phase.name: step.node for step in self.steps}
        for name, text in self.reader.roles.items():
            document = Document(text, f"{self.folder}roles/{name}.md")
            self._role_files.append(document)
            phase = name if name in nodes else None
            role = Node(document, text, phase=phase, syntax=self.reader.syntax)
            check_templates(role)
            if name in nodes and not nodes[name]["role"].value:
                self.usage.collect(role)
                self.roles[name] = role
            elif name in nodes:
                message = "The phase has a `role` in team.yml, so this file is not used."
                role.warn("unused_role_file", message, "Remove one of the two.")
            elif nodes:
                message = f"There is no phase {quote(name)}, so this file is not used."
                role.warn("unused_role_file", message, partial(suggest, name, nodes))

    def _check_flow(self, flow: FlowChecker) -> None:
        for step in self.steps:
            flow.check_references(step.phase, *step.fields)
            if role := self.roles.get(step.phase.name):
                flow.check_references(step.phase, role)
            if step.phase.type == "map":
                flow.check_items(step.node["over"])
            shape = step.shape
            for text in step.templated:
                flow.check_fit(step.phase, text, shape_at(shape, step.path_to(text)))
        for each in self.notices:
            flow.check_references(each.phase, each.node, in_notice=True)
            for text, path in each.templated:
                flow.check_fit(each.phase, text, shape_at(each.shape, path))

    def _check_secrets(self) -> None:
        refuse_secrets(*self.roles.values(), *(each.node for each in self.notices))
        for step in self.steps:
            for text in step.templated:
                if step.phase.team is None and takes_secrets(step.path_to(text), step.kept):
                    for reference in secrets_in(text.value, text.syntax):
                        self.secrets.setdefault(reference.name, step.phase.name)
                else:
                    refuse_secrets(text)

    def _runtime_inputs(self) -> list[tuple[str, AgentSpec, Field]]:
        """Each agent's runtime inputs, with the first phase that the agent runs."""
        first = {s.checker: s.phase.name for s in reversed(self.steps) if s.checker}
        return [
            (first[checker], checker.agent, field)
            for checker in self._checkers.values()
            for field in checker.agent.inputs.values()
            if field.runtime and checker in first
        ]

    def _warn_of_unused_inputs(self) -> None:
        used = self.usage.inputs | {field.name for _, _, field in self.runtime}
        unused = set(self.usage.declared) - used
        for node in self.document.root["inputs"].children() if self.steps else ():
            if (name := node["name"].as_typed()) in unused:
                hint = f"Use it as `{{{{inputs.{name}}}}}`, or remove it."
                node["name"].warn("unused_input", f"No phase uses the input {quote(name)}.", hint)
