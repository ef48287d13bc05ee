"""A stored manifest as the common spec: its runner, inputs, settings and obstacles."""

from collections.abc import Iterator
from typing import Any

from cliq.core.documents import Document, Node
from cliq.core.formats.base import FOREIGN_TYPE, mapping_input
from cliq.core.formats.clearideas import hosting, preflight
from cliq.core.formats.clearideas import manifest as schema
from cliq.core.formats.clearideas.kept import Kept
from cliq.core.formats.clearideas.outline import Outline, name_from
from cliq.core.formats.clearideas.settings import settings_of
from cliq.core.limits import MAX_SETTING_KEY_LENGTH
from cliq.core.spec import AgentSpec, Field, Obstacle, Runner
from cliq.core.wording import quote

PRODUCT = "Clear Ideas"
RUNNER = Runner("runner_clearideas", "clearideas/host.mjs", least_node="22.20")
EXTRA_DOCUMENT = Obstacle(
    "extra_document",
    "Its manifest or config has a `---` that starts a second YAML document.",
    "Remove that line, and register it again.",
)
CONFIG_INVALID = Obstacle(
    "config_invalid",
    "The runtime refuses its config.",
    "Correct what `cliq agent validate` shows, and register it again.",
)

_MOST_OBSTACLES = 10


def spec_of(manifest: Any) -> AgentSpec:
    kept = Kept.within(manifest)
    keys = [_field(variable) for variable in manifest.get("variables", ())]
    agent, config = Node(Document(), manifest), kept.config or {}
    settings, named = settings_of(agent, config), hosting.agents_named_by(agent)
    variables = mapping_input("variables", "Values for the variables that the agent declares", keys)
    return AgentSpec(
        name=name_from(manifest.get("id", "")),
        version="",
        description=manifest.get("description") or manifest.get("name", ""),
        agent_type=FOREIGN_TYPE,
        inputs={variables.name: variables},
        settings=tuple(each for each in settings if len(each.key) <= MAX_SETTING_KEY_LENGTH),
        binaries=hosting.programs_for(agent, config),
        models=hosting.models_of(agent, config),
        handoffs=tuple(named),
        handed_keys=named,
        parts=tuple(Outline(manifest).parts()),
        product=PRODUCT,
        runner=RUNNER,
        obstacles=tuple(_obstacles(manifest, kept)),
    )


def _field(variable: Any) -> Field:
    required = variable.get("requiresOverride", False)
    return Field(
        name=variable["key"].strip(),
        type=variable["type"],
        required=required,
        description=variable.get("description", ""),
        default=None if required else variable.get("value"),  # a run may not fall back on it
        example=variable.get("value"),
        rule="object_or_list" if variable["type"] == "json" else "",
    )


def _obstacles(manifest: Any, kept: Kept) -> Iterator[Obstacle]:
    """Worked out on each load, since the manifest may have been accepted by older rules."""
    yield from (each for each in (EXTRA_DOCUMENT, CONFIG_INVALID) if each.code in kept.faults)
    if kept.config is None and CONFIG_INVALID.code in kept.faults:
        return  # whatever it names would only seem to be missing
    document = Document()
    document.most_problems = _MOST_OBSTACLES
    agent = Node(document, manifest).lenient
    schema.agent.check(agent)
    preflight.check(agent, kept.config or {})
    for each in document.problems[:_MOST_OBSTACLES]:
        place = f"At {quote(each.path)}: " if each.path else ""
        yield Obstacle(each.code, place + each.message, each.hint or "")
