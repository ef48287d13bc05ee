"""Cendriix's custom agents: the body of its `POST /v1/agents`."""

from dataclasses import replace

from cliq.core.documents import Document, Node
from cliq.core.formats.base import (
    FOREIGN_TYPE,
    CheckedManifest,
    Format,
    Submission,
    holds_object,
    read_version,
)
from cliq.core.spec import NAME, NAME_RULE, AgentSpec, Part
from cliq.core.wording import listing

RUNTIMES = ("typescript", "python")
_FIELDS = ("id", "description", "runtime", "entry")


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
    return AgentSpec(
        name=name.matching(NAME, NAME_RULE) or "",
        version="",
        description=description.text() or "",
        agent_type=FOREIGN_TYPE,
        entry=entry.filled_text() or "",
        parts=(Part("runtime", runtime or "", {}),),
        product=FORMAT.label,
    )


FORMAT: Format = Format(
    name="cendriix",
    label="Cendriix",
    recognises=lambda preview: (
        "id" in preview.keys and not {"runtime", "entry"}.isdisjoint(preview.keys)
    ),
    check=_check,
    load=lambda manifest: _read(Node(Document(), manifest)),
    file_names=("agent.json", "agent.yaml", "agent.yml"),
)
