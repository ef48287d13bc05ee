"""Cliq's own agent manifest."""

from catalog.core.documents import Node
from catalog.core.formats.cliq.actions import read_actions
from catalog.core.formats.cliq.fields import read_inputs
from catalog.core.formats.cliq.mcp import read_mcp
from catalog.core.formats.cliq.settings import read_settings
from catalog.core.spec import AGENT_TYPES, NAME, NAME_RULE, AgentSpec, Output
from catalog.core.versions import MAX_VERSION_LENGTH, is_semver
from catalog.core.wording import listing, nearest, quote

_OPTIONAL_KEYS = (
    *("min_cliq_version", "inputs", "settings", "output"),
    *("binaries", "env", "mcp", "actions"),
)
_KNOWN_KEYS = {"name", "version", "description", "entry", "agent_type", *_OPTIONAL_KEYS}


def read_manifest(root: Node) -> AgentSpec:
    _warn_of_slips(root)
    name = root["name"].require("Add the agent's name, such as `my-agent`.")
    description = root["description"].require("Add a line on what the agent does.")
    entry = root["entry"].require("Add the file to start, such as `./index.js`.")
    agent_type = root["agent_type"].require(f"Use {listing(AGENT_TYPES)}.").choice(AGENT_TYPES)
    inputs = read_inputs(root["inputs"])
    return AgentSpec(
        name=name.matching(NAME, NAME_RULE) or "",
        version=_read_version(root["version"]),
        description=description.text() or "",
        entry=entry.filled_text() or "",
        agent_type=agent_type or "",
        min_cliq_version=root["min_cliq_version"].text() or "",
        inputs=inputs,
        actions=read_actions(root["actions"], agent_type, inputs),
        settings=read_settings(root["settings"]),
        mcp=read_mcp(root["mcp"], agent_type),
        output=_read_output(root["output"]),
        binaries=root["binaries"].texts(),
        env=root["env"].texts(),
    )


def _read_version(node: Node) -> str:
    version = node.require("Add a version, such as `1.0.0`.").filled_text() or ""
    if len(version) > MAX_VERSION_LENGTH:
        message = f"`version` is longer than the limit of {MAX_VERSION_LENGTH} characters."
        node.report("too_long", message, "Shorten it.")
    elif version and not is_semver(version):
        node.warn(
            "version_not_semver",
            f"{quote(version)} is not a SemVer version, so it ranks below all that are.",
            "Write it as MAJOR.MINOR.PATCH, such as `1.0.0`.",
        )
    return version


def _read_output(node: Node) -> Output:
    if not node.is_object():
        return Output()
    output = node.lenient
    return Output(
        text=output["text"].text() or "",
        data={str(member.key): member.text() or "" for member in output["data"].members()},
    )


def _warn_of_slips(root: Node) -> None:
    """Unknown keys are kept, but one that resembles an absent block was probably meant as it."""
    unknown = [key for key in root.value if key not in _KNOWN_KEYS]
    for key in _OPTIONAL_KEYS if unknown else ():
        if key not in root.value and (slip := nearest(key, unknown)):
            root[slip].warn(
                "unknown_field",
                f"{quote(slip)} is not a manifest field, and has no effect.",
                f"Did you mean {quote(key)}?",
                at_key=True,
            )
