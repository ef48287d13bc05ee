"""Cliq's own agent manifest."""

from cliq.core.documents import Document, Node
from cliq.core.formats.base import (
    CheckedManifest,
    Format,
    Submission,
    holds_object,
    read_version,
)
from cliq.core.formats.cliq.actions import read_actions
from cliq.core.formats.cliq.fields import read_inputs
from cliq.core.formats.cliq.mcp import read_mcp
from cliq.core.formats.cliq.settings import read_settings
from cliq.core.spec import AGENT_TYPES, NAME, NAME_RULE, AgentSpec, Output
from cliq.core.wording import listing, nearest, quote

_OPTIONAL_KEYS = (
    *("min_cliq_version", "inputs", "settings", "output"),
    *("binaries", "env", "mcp", "actions"),
)
_KNOWN_KEYS = {"name", "version", "description", "entry", "agent_type", "test", *_OPTIONAL_KEYS}
_USE_A_TYPE = f"Use {listing(AGENT_TYPES)}."


def _check(submission: Submission) -> CheckedManifest:
    document = submission.read()
    root, spec = document.root, None
    if holds_object(document, "Start with its `name` and `version`."):
        root.value.update(submission.overrides)
        spec = _read_manifest(root)
    return CheckedManifest.of(FORMAT, root.value, spec, [document])


def _read_manifest(root: Node) -> AgentSpec:
    _warn_of_typos(root)
    name = root["name"].require("Add the agent's name, such as `my-agent`.")
    description = root["description"].require("Add a line on what the agent does.")
    entry = root["entry"].require("Add the file to start, such as `./index.js`.")
    agent_type = root["agent_type"].require(_USE_A_TYPE).choice(AGENT_TYPES)
    inputs = read_inputs(root["inputs"])
    return AgentSpec(
        name=name.matching(NAME, NAME_RULE) or "",
        version=read_version(root["version"].require("Add a version, such as `1.0.0`.")),
        description=description.text() or "",
        entry=entry.filled_text() or "",
        agent_type=agent_type or "",
        min_cliq_version=root["min_cliq_version"].text() or "",
        inputs=inputs,
        actions=read_actions(root["actions"], agent_type, inputs),
        settings=read_settings(root["settings"]),
        mcp=read_mcp(root["mcp"], agent_type, is_builtin=entry.value == "builtin"),
        output=_read_output(root["output"]),
        binaries=root["binaries"].texts(),
        env=root["env"].texts(),
        has_test=bool(root["test"].lenient.boolean()),
    )


def _read_output(node: Node) -> Output:
    if not node.is_object():
        return Output()
    output = node.lenient
    return Output(
        text=output["text"].text() or "",
        data={str(member.key): member.text() or "" for member in output["data"].members()},
    )


def _warn_of_typos(root: Node) -> None:
    """Unknown keys are kept, but one that resembles an absent block was probably meant as it."""
    unknown = [key for key in root.value if key not in _KNOWN_KEYS]
    for key in _OPTIONAL_KEYS if unknown else ():
        if key not in root.value and (typo := nearest(key, unknown)):
            root[typo].warn(
                "unknown_field",
                f"{quote(typo)} is not a manifest field, and has no effect.",
                f"Did you mean {quote(key)}?",
                at_key=True,
            )


FORMAT: Format = Format(
    name="cliq",
    label="Cliq",
    recognises=lambda preview: (
        "agent_type" in preview.keys or {"name", "entry"} <= set(preview.keys)
    ),
    check=_check,
    load=lambda manifest: _read_manifest(Node(Document(), manifest)),
    file_names=("manifest.json", "manifest.yaml", "manifest.yml"),
    marker_keys=("agent_type", "entry"),
)
