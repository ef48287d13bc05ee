"""Cendriix's custom agents: the body of its `POST /v1/agents`."""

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
from cliq.core.spec import NAME, NAME_RULE, AgentSpec, Obstacle, Part, Runner
from cliq.core.wording import listing, quote

RUNTIMES = ("typescript", "python")
_FIELDS = ("id", "description", "runtime", "entry")
_RUNNERS = {"python": Runner("runner_cendriix_python", "cendriix/host.py", loads_entry=True)}
_INPUTS = mapping_input("inputs", "The values that the agent reads with ctx.get")


def _check(submission: Submission) -> CheckedManifest:
    document, (overrides, given) = submission.read(), submission.read_overrides()
    root = document.root
    if not holds_object(document, f"Give it {listing(_FIELDS, 'and')}."):
        return CheckedManifest.of(FORMAT, root.value, None, [document, overrides])
    root.value.update({"id" if key == "name" else key: value for key, value in given.items()})
    spec = _read(root)
    if "version" in given or root["version"].present:
        spec = replace(spec, version=given.get("version") or read_version(root["version"]))
    # Without its version, so that sending the same definition again is seen to change nothing.
    manifest = {key: root[key].value for key in _FIELDS}
    return CheckedManifest.of(FORMAT, manifest, spec, [document, overrides])


def _read(root: Node) -> AgentSpec:
    name = root["id"].require("Add the agent's id, such as `diff-checker`.")
    description = root["description"].require("Add a line on what the agent does.")
    entry = root["entry"].require("Add the path of the agent's built file.")
    runtime = root["runtime"].require(f"Use {listing(RUNTIMES)}.").choice(RUNTIMES)
    file = entry.filled_text() or ""
    return AgentSpec(
        name=name.matching(NAME, NAME_RULE) or "",
        version="",
        description=description.text() or "",
        agent_type=FOREIGN_TYPE,
        entry=file,
        inputs={_INPUTS.name: _INPUTS},
        parts=(Part("runtime", runtime or "", {}),),
        product=FORMAT.label,
        runner=_RUNNERS.get(runtime or ""),
        obstacles=tuple(_obstacles(runtime, file)),
    )


def _obstacles(runtime: str | None, entry: str) -> Iterator[Obstacle]:
    if runtime == "python" and not entry.endswith(".py"):
        message = f"Its runtime is `python`, and its entry, {quote(entry)}, is no `.py` file."
        yield Obstacle("entry_unsupported", message, "Correct its `entry` or its `runtime`.")


def _find(location: Path, read: ReadText) -> Iterator[Submission]:
    for text in map(read, files_at(location, FORMAT.file_names)):
        yield Submission(text.text, text.file)


FORMAT: Format = Format(
    name="cendriix",
    label="Cendriix",
    recognises=lambda preview: (
        "id" in preview.keys and not {"runtime", "entry"}.isdisjoint(preview.keys)
    ),
    check=_check,
    load=lambda manifest: _read(Node(Document(), manifest)),
    file_names=("agent.json", "agent.yaml", "agent.yml"),
    find=_find,
    runners=tuple(_RUNNERS.values()),
)
