"""Cendriix's custom agents: the body of its `POST /v1/agents`, or a source file's agent."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cliq.core.documents import Document, Node
from cliq.core.formats.base import (
    FOREIGN_TYPE,
    CheckedManifest,
    Format,
    ReadText,
    Submission,
    files_at,
    holds_object,
    mapping_input,
    read_version,
)
from cliq.core.formats.cendriix import sources
from cliq.core.spec import (
    AGENT_REF,
    AGENT_REF_RULE,
    HANDOFFS,
    NAME,
    NAME_RULE,
    AgentSpec,
    Field,
    Obstacle,
    Part,
    Runner,
    Setting,
)
from cliq.core.wording import listing, quote

RUNTIMES = ("typescript", "python")
_FIELDS = ("id", "description", "runtime", "entry")
_RUNNERS = {
    "python": Runner("runner_cendriix_python", "cendriix/host.py", loads_entry=True),
    "typescript": Runner(
        "runner_cendriix_typescript", "cendriix/host.mjs", loads_entry=True, least_node="20.19"
    ),
}
_HANDOFFS = Field(HANDOFFS, "string[]", description="More agents that it may hand off to")
_SETTINGS = (
    Setting("model", required=False, description="Its ctx.model, unless the phase names one"),
    Setting("api_key", required=False, description="Its ctx.settings.api_key", secret=True),
)
_INPUTS = mapping_input("inputs", "The values that the agent reads with ctx.get")


def _check(submission: Submission) -> CheckedManifest:
    document, (overrides, given) = submission.read(), submission.read_overrides()
    root = document.root
    if not holds_object(document, f"Give it {listing(_FIELDS, 'and')}."):
        return CheckedManifest.of(FORMAT, root.value, None, [document, overrides])
    document.value = root.value | {"id" if k == "name" else k: v for k, v in given.items()}
    root = document.root
    spec = _read(root)
    if "version" in given or root["version"].present:
        spec = replace(spec, version=given.get("version") or read_version(root["version"]))
    # Without its version, so that sending the same definition again is seen to change nothing.
    manifest = {key: root[key].value for key in _FIELDS}
    manifest |= {HANDOFFS: list(spec.handoffs)} if spec.handoffs else {}
    return CheckedManifest.of(FORMAT, manifest, spec, [document, overrides])


def _read(root: Node) -> AgentSpec:
    name = root["id"].require("Add the agent's id, such as `diff-checker`.")
    description = root["description"].require("Add a line on what the agent does.")
    entry = root["entry"].require("Add the path of the agent's built file.")
    runtime = root["runtime"].require(f"Use {listing(RUNTIMES)}.").choice(RUNTIMES)
    file = entry.filled_text() or ""
    listed = (each.matching(AGENT_REF, AGENT_REF_RULE) for each in root[HANDOFFS].items())
    handoffs = tuple(dict.fromkeys(filter(None, listed)))
    return AgentSpec(
        name=name.matching(NAME, NAME_RULE) or "",
        version="",
        description=description.text() or "",
        agent_type=FOREIGN_TYPE,
        entry=file,
        inputs={each.name: each for each in (_INPUTS, _HANDOFFS)},
        settings=_SETTINGS,
        binaries=("node",) if runtime == "typescript" else (),
        handoffs=handoffs,
        parts=(Part("runtime", runtime or "", {}), *(Part("handoff", to, {}) for to in handoffs)),
        product=FORMAT.label,
        runner=_RUNNERS.get(runtime or ""),
        obstacles=tuple(_obstacles(runtime, file)),
    )


def _obstacles(runtime: str | None, entry: str) -> Iterator[Obstacle]:
    if runtime and not entry.endswith(suffixes := sources.SUFFIXES[runtime]):
        kinds = listing(suffixes)
        message = f"Its runtime is `{runtime}`, and its entry, {quote(entry)}, is no {kinds} file."
        yield Obstacle("entry_unsupported", message, "Correct its `entry` or its `runtime`.")


def _find(location: Path, read: ReadText) -> Iterator[Submission]:
    """A folder's manifest speaks for all its code."""
    manifests = files_at(location, FORMAT.file_names)
    for text in map(read, manifests):
        yield Submission(text.text, text.file)
    if not manifests:
        yield from sources.submissions_at(location, read)


FORMAT: Format = Format(
    name="cendriix",
    label="Cendriix",
    recognises=lambda preview: (
        "id" in preview.keys and not {"runtime", "entry"}.isdisjoint(preview.keys)
    ),
    check=_check,
    load=lambda manifest: _read(Node(Document(), manifest)),
    file_names=("agent.json", "agent.yaml", "agent.yml"),
    marker_keys=("runtime", "entry"),
    find=_find,
    runners=tuple(_RUNNERS.values()),
)
