"""The experts that a run can reach, what they need, and what keeps our runner from them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cliq.core.formats.clio import connections, providers, signatures
from cliq.core.formats.clio.experts import Expert
from cliq.core.formats.clio.markdown import text_of
from cliq.core.formats.clio.tools import BUILT_IN_TOOLS, Server
from cliq.core.spec import AgentSpec, Field, Obstacle, Output, Runner, Setting
from cliq.core.wording import listing, quote

RUNNER = Runner("runner_clio", "clio/agent.py", must_match=True, takes_role=True)
OUR_TOOLS = (
    *("shell_bash", "ask_user", "fs_read_file", "fs_list_directory", "fs_search_text"),
    *("fs_propose_edit", "fs_apply_edit_write"),
)
SHELL_SECONDS = 600

_LIMITS = (
    Setting("max_turns", False, "The most turns of an expert's session", 50, type="integer"),
    Setting("max_tokens", False, "The most tokens in one reply", type="integer"),
    Setting("shell_timeout", False, "The most seconds for a command", SHELL_SECONDS, type="number"),
    Setting("mcp_timeout", False, "An MCP server's seconds to start or answer", 60, type="number"),
)
_INPUTS = (
    Field("role", "string", required=True, description="What to ask the root expert"),
    Field("model", "string", description="For this phase, the model of experts that name none"),
)


class Hierarchy:
    """An expert that is switched off is left out, and so are those below it."""

    def __init__(self, root: Expert, experts: Sequence[Expert], servers: Sequence[Server]) -> None:
        self.root, self.servers = root, servers
        self._children = defaultdict[str, list[Expert]](list)
        for expert in experts:
            if expert is not root and not expert.is_switched_off:
                self._children[expert.parent].append(expert)
        self.experts, seen = [root], set()
        for expert in self.experts:
            if expert.id not in seen:  # only an invalid blueprint has an id twice
                seen.add(expert.id)
                self.experts += self.children_of(expert)

    def children_of(self, expert: Expert) -> list[Expert]:
        return self._children.get(expert.id, [])

    def runnable(self, spec: AgentSpec) -> AgentSpec:
        """The spec, with all that running it takes."""
        own = (*providers.settings_for(self.experts), *_LIMITS)
        keys = {setting.key for setting in own}
        clashes = [each.key for each in spec.settings if each.key in keys]
        has_shell = any("shell_bash" in expert.tools for expert in self.experts)
        programs = [*map(connections.program_for, self.servers), "bash" if has_shell else None]
        return replace(
            spec,
            runner=RUNNER,
            inputs={each.name: each for each in _INPUTS},
            settings=(*own, *(each for each in spec.settings if each.key not in keys)),
            output=self._output(),
            binaries=tuple(dict.fromkeys(filter(None, programs))),
            models=tuple(dict.fromkeys(expert.options["model"] for expert in self.experts)),
            has_test=True,
            obstacles=tuple(self._obstacles(clashes)),
        )

    @property
    def output_types(self) -> list[tuple[str, str]]:
        """For a template, in which a field named `items` would hide the mapping's method."""
        return list(self._output().data.items())

    def _output(self) -> Output:
        schema = signatures.outputs_of(self.root.page.meta["signature"].value)
        kinds = {name: each["type"] for name, each in schema["properties"].items()}
        data = {name: kind if isinstance(kind, str) else kind[0] for name, kind in kinds.items()}
        return Output("The root expert's answer", data, schema | {"additionalProperties": False})

    def _obstacles(self, clashes: Sequence[str]) -> Iterator[Obstacle]:
        if self.root.is_switched_off:
            message = f"The root expert, {quote(self.root.id)}, is switched off."
            yield Obstacle("expert_disabled", message, "Remove its `enabled`.")
        for expert in self.experts:
            yield from self._obstacles_in(expert)
        yield from providers.obstacles_in(self.experts)
        for server in self.servers:
            yield from connections.obstacles_in(server)
        if clashes:
            message = f"An MCP server reads {listing(clashes, 'and')}, a setting of the runner's."
            yield Obstacle("server_unsupported", message, "Rename the variable.")

    def _obstacles_in(self, expert: Expert) -> Iterator[Obstacle]:
        who, servers = f"The expert {quote(expert.id)}", {each.name for each in self.servers}
        lacking = [
            name
            for name in expert.tools
            if name not in OUR_TOOLS
            if name in BUILT_IN_TOOLS or name.partition("_")[0] not in servers
        ]
        if lacking:
            message = f"{who} uses {listing(lacking, 'and')}, which Cliq's runner lacks."
            yield Obstacle("tool_unsupported", message, "Shorten its `tools`.")
        if variant := text_of(expert.page.meta["module"], "variant"):
            message = f"{who} is a {quote(variant)} module, which Cliq's runner lacks."
            yield Obstacle("module_unsupported", message, "Remove its `module.variant`.")
        if not expert.prompt:
            message = (
                f"{who} has no prompt but {quote(expert.prompt_id)}, which only CLIO can read."
            )
            yield Obstacle("prompt_unsupported", message, "Write one below its frontmatter.")
        called = dict.fromkeys(str(step.get("child")).strip() for step in workflow_of(expert))
        children = {child.id for child in self.children_of(expert)}
        if off := [name for name in called if name not in children]:
            message = f"{who} has a workflow that needs {listing(off, 'and')}, which is off."
            yield Obstacle("expert_disabled", message, "Enable it, or remove its step.")


def workflow_of(expert: Expert) -> list[dict[str, Any]]:
    steps = expert.page.meta["workflow"]["steps"].children()
    return [step.value for step in steps if isinstance(step.value, dict)]
