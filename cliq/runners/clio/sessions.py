"""One expert answering one question, with its children as tools."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from cliq.builtins.model_api.conversation import Conversation, Options, fault_in
from cliq.builtins.model_api.tools import Tool, Toolbox, free_name
from cliq.core.answers import object_in
from cliq.core.errors import CliqError
from cliq.core.formats.clio import signatures
from cliq.core.formats.clio.experts import Expert
from cliq.core.formats.clio.hierarchy import Hierarchy, workflow_of
from cliq.core.shapes import Schema
from cliq.core.wording import quote
from cliq.runners.clio import workflows
from cliq.runners.clio.routes import Route
from cliq.runners.clio.steps import StepCaller
from cliq.runners.clio.toolsets import Toolsets
from cliq.sdk import AgentError, LlmContext

# A parent can ask again in other words. Any other failure of a child fails the phase.
_TOLD_TO_PARENT = (
    *("max_turns", "bad_output", "empty_reply"),
    *("reply_cut_off", "reply_refused", "prompt_too_long"),
)


@dataclass(frozen=True)
class Setup:
    """What all of a phase's sessions share."""

    ctx: LlmContext
    hierarchy: Hierarchy
    routes: Mapping[str, Route]
    toolsets: Toolsets


@dataclass(frozen=True)
class Answer:
    text: str
    data: dict[str, Any] | None = None
    whole: str = ""  # as its parent reads it


class ExpertError(AgentError):
    """It names the expert that failed, so those above it pass it on as it is."""


@dataclass(frozen=True)
class Session:
    setup: Setup
    expert: Expert
    outputs: Schema | None  # without them, the question says what form the answer takes
    parent: str | None = None  # its step
    deadline: float = math.inf

    @classmethod
    def of_root(cls, setup: Setup) -> Self:
        """A gate's verdict, or the phase's own `output`, takes the place of the signature."""
        ctx, root = setup.ctx, setup.hierarchy.root
        has_form = ctx.phase_type == "gate" or ctx.output_schema
        return cls(setup, root, None if has_form else _outputs_of(root))

    def ask(self, question: str) -> Answer:
        ctx = self.setup.ctx
        try:
            with ctx.step(self.expert.id, kind="expert", parent=self.parent) as step:
                caller = StepCaller(ctx, step, self.setup.toolsets.clock, self.deadline)
                caller.show_question(question)
                prompt = "\n\n".join([question, *self._run_workflow(question, caller)])
                return self._converse(prompt, caller)
        except ExpertError:
            raise
        except AgentError as error:
            message = f"The expert {quote(self.expert.id)} failed. {error}"
            raise ExpertError(error.code, message) from None

    def _converse(self, prompt: str, caller: StepCaller) -> Answer:
        setup, outputs = self.setup, self.outputs
        route, system = setup.routes[self.expert.id], setup.toolsets.prompts[self.expert.id]
        schema = setup.ctx.output_schema if outputs is None else None
        if outputs and not signatures.is_prose(outputs):
            schema = outputs
            form = "Answer with nothing but one JSON object that fits this JSON Schema:"
            prompt += f"\n\n# The form of your answer\n{form}\n{_as_json(schema)}"
        tools, options = Toolbox(caller, self._tools(caller)), self._options()
        with closing(route.endpoint(caller)) as endpoint:
            text = Conversation(endpoint, route.model, options, tools, schema, system).answer(
                prompt
            )
        return _read(text, outputs) if outputs else Answer(text)

    def _options(self) -> Options:
        """The expert's `parameters` go before the settings."""
        options, given = Options.of(self.setup.ctx), self.expert.page.meta["parameters"]

        def own(name: str, least: float) -> Any:
            value = given[name].value
            return value if type(value) in (int, float) and least <= value < math.inf else None

        return Options(
            int(own("max_iters", 1) or options.max_turns - 1) + 1,  # the answer takes a turn too
            int(own("max_tokens", 1) or 0) or options.max_tokens,
            own("temperature", 0),
        )

    def _tools(self, caller: StepCaller) -> list[Tool]:
        tools = list(self.setup.toolsets.tools[self.expert.id])
        for child in self.setup.hierarchy.children_of(self.expert):
            wanted = signatures.question_of(child.page.meta["signature"].value)
            about = f"{wanted} It sees nothing else of your conversation.".strip()
            parameters = {
                "type": "object",
                "properties": {"question": {"type": "string", "description": about}},
                "required": ["question"],
            }
            description = f"Ask the expert {child.title}. {child.description}".strip()
            run = partial(_delegate, self._of_child(child, caller))
            tools.append(Tool(free_name(child.id, tools), description, parameters, run, True))
        return tools

    def _of_child(self, child: Expert, caller: StepCaller) -> "Session":
        return Session(self.setup, child, _outputs_of(child), caller.step.id, self.deadline)

    def _run_workflow(self, question: str, caller: StepCaller) -> Iterator[str]:
        """What each step found. As in CLIO, the first unmet condition stops the workflow."""
        steps, state = workflow_of(self.expert), dict[str, Any]()
        children = {child.id: child for child in self.setup.hierarchy.children_of(self.expert)}
        found: list[str] = []
        for at, step in enumerate(steps):
            child = children[step["child"].strip()]
            title = f"# The workflow's step {step.get('id') or child.id}"
            if why := workflows.why_unmet(step, state):
                caller.log.warn(f"The workflow stops before {quote(child.id)}, since {why}.")
                for later in steps[at:]:
                    caller.step.step(later["child"].strip(), kind="expert").end("skipped")
                yield f"{title}\nThe workflow stopped before this step, since {why}."
                return
            limit = self.setup.toolsets.clock.now() + (step.get("timeout_s") or math.inf)
            session = replace(
                self._of_child(child, caller),
                outputs=workflows.with_state(_outputs_of(child), steps[at + 1 :]),
                deadline=min(self.deadline, limit),
            )
            task = [f"# Your task\n{step['task']}"] if step.get("task") else []
            answer = session.ask("\n\n".join([*task, question, *found]))
            state = workflows.merged(state, (answer.data or {}).get(workflows.STATE))
            found.append(f"{title}, which has run\n{answer.whole}")
            yield found[-1]


def _delegate(session: Session, arguments: dict[str, Any]) -> str:
    question = arguments.get("question")
    if not isinstance(question, str) or not question.strip():
        raise CliqError("Give it a `question`, as text.")
    try:
        return session.ask(question).whole
    except AgentError as error:
        if error.code in _TOLD_TO_PARENT:
            raise CliqError(str(error)) from None
        raise


def _outputs_of(expert: Expert) -> Schema:
    return signatures.outputs_of(expert.page.meta["signature"].value)


def _read(text: str, outputs: Schema) -> Answer:
    if signatures.is_prose(outputs):
        return Answer(text, dict.fromkeys(outputs["properties"], text), text)
    if fault := fault_in(text, outputs):
        raise AgentError("bad_output", f"Its answer does not fit its `signature`. {fault}")
    data = signatures.completed(object_in(text), outputs)
    said, whole = data.get(signatures.ANSWER), _as_json(data)
    return Answer(said if isinstance(said, str) else whole, data, whole)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
