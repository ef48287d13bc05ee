"""The inputs and settings that a team's templates name."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from cliq.core.documents import Node
from cliq.core.phases.templating import templated_in
from cliq.core.problems import Severity
from cliq.core.spec import AgentSpec
from cliq.core.teams.lookup import Lookup, splits_of
from cliq.core.teams.model import AgentRef, SettingName, TeamRef
from cliq.core.templates import Reference, malformed_in, references_in
from cliq.core.wording import nearest, quote, suggest


@dataclass(frozen=True, slots=True)
class SettingUse:
    """A phase, or its role file, has `{{settings.agents.<agent>.<key>}}`."""

    team: TeamRef
    phase: str
    spec: AgentSpec  # the latest version of the agent whose setting it is
    key: str


class Usage:
    """Collects one team's references, and reports those that lead nowhere."""

    def __init__(
        self, team: TeamRef, declared: Collection[str], lookup: Lookup, gaps: Severity
    ) -> None:
        self.team = team
        self.declared = declared
        self.lookup = lookup
        self.gaps = gaps
        self.inputs: set[str] = set()
        self.undeclared: dict[str, str] = {}  # each with the first phase that names it
        self.agents: set[str] = set()
        self.settings: dict[str, SettingName] = {}  # by `Reference.name`
        self.setting_uses: dict[tuple[str, SettingName], SettingUse] = {}

    def collect(self, node: Node) -> None:
        for text in templated_in(node):
            for reference in dict.fromkeys(references_in(text.value)):
                if reference.kind == "input":
                    self._note_input(text, reference)
                else:
                    self._note_setting(text, reference)
            # A misspelt template is one mistake, so the input that it means is not also unused.
            self.inputs.update(
                each.partition(".")[2].strip("} ") for each in malformed_in(text.value)
            )

    def _note_input(self, text: Node, reference: Reference) -> None:
        name = reference.name
        if name not in self.declared and name not in self.undeclared:
            self.undeclared[name] = text.phase or ""
            message = f"{quote(name)} is not under `inputs`, so every run must give it, as text."
            hint = partial(self._input_hint, name)
            text.warn("undeclared_input", message, hint, near=reference.text)
        self.inputs.add(name)

    def _input_hint(self, name: str) -> str:
        meant = nearest(name, self.declared)
        return f"Did you mean {quote(meant)}?" if meant else "Declare it under `inputs`."

    def _note_setting(self, text: Node, reference: Reference) -> None:
        found = self.lookup.setting(reference.name)
        if found is None:
            agent = reference.name.partition(".")[0][:128]
            # A name may hold dots, so whichever of these is registered later is the one.
            self.agents.update([agent, *(name.agent for name in splits_of(reference.name))])
            message = (
                f"{quote(reference.text)} names the agent {quote(agent)}, which is not registered."
            )
            hint = partial(hint_for_agent, agent, self.lookup)
            gap = replace(text, severity=self.gaps)
            gap.report("agent_not_registered", message, hint, near=reference.text)
            return
        spec, name = found
        self.agents.add(spec.name)
        keys = [setting.key for setting in spec.settings]
        if name.key not in keys and not (spec.mcp and name.key.startswith("mcp.")):
            message = f"{quote(spec.name)} has no setting {quote(name.key)}."
            meant = partial(suggest, name.key, keys)
            text.warn("unknown_setting", message, meant, near=reference.text)
        phase = text.phase or ""
        self.settings[reference.name] = name
        self.setting_uses[phase, name] = SettingUse(self.team, phase, spec, name.key)


def report_missing_agent(ref: AgentRef, node: Node, lookup: Lookup, lead: str = "") -> None:
    if latest := lookup.agents.get(ref.unpinned):
        message = f"{lead}Version {quote(ref.version)} of {quote(ref.name)} is not registered."
        hint = f"The latest is {quote(latest.version)}. Pin that, or register this one."
        node.report("agent_version_mismatch", message, hint)
    else:
        message = f"{lead}The agent {quote(ref.name)} is not registered."
        node.report("agent_not_registered", message, partial(hint_for_agent, ref.name, lookup))


def hint_for_agent(name: str, lookup: Lookup) -> str:
    meant = nearest(name, lookup.agent_names)
    return f"Did you mean {quote(meant)}?" if meant else "Register it with `cliq agent register`."
