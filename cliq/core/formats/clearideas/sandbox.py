"""The schema of a config's `sandbox`, and the tools that it gives a workspace."""

import re

from cliq.core.documents import Node
from cliq.core.formats.clearideas import values
from cliq.core.formats.clearideas.values import at_most, filled, mode, positive, whole
from cliq.core.formats.rules import MapOf, exactly_one, named, not_empty, refuse_together
from cliq.core.shapes import Boolean, Custom, ListOf, Number, Record, Text, TextOr
from cliq.core.wording import quote

READING_TOOLS = ("list_files", "read_file", "search_files")
WRITING_TOOLS = ("write_file", "delete_file")
SHELL_TOOL = "shell"

_LONGEST_PATTERN = 512
_DEFAULT_LIMITS = {"commandTimeoutMs": 60_000, "maxCommandTimeoutMs": 900_000}
_LIMITS = (
    *("memoryMb", "processLimit", "workspaceTmpfsMb", *_DEFAULT_LIMITS, "maxCommandsPerRun"),
    *("maxTotalSandboxSeconds", "maxStdoutBytes", "maxStderrBytes", "maxArgs", "maxArgBytes"),
    *("maxTotalStagedBytes", "maxOutputFiles", "maxOutputBytes"),
)


def _command_name_fault(name: str) -> str | None:
    if name in (*READING_TOOLS, *WRITING_TOOLS, SHELL_TOOL):
        return "A built-in tool has this name. Use another."
    if re.fullmatch(r"[a-z][a-z0-9_]*", name):
        return None
    return "Use lower-case letters, digits and `_`, starting with a letter."


@Custom
def _argument(node: Node) -> None:
    not_empty.check(node)
    text = node.value if isinstance(node.value, str) else ""
    if set(re.findall(r"\{([^}]*+)\}", text[: text.rfind("}") + 1])) - {"file", "mount", "output"}:
        message = f"{node.label} has a placeholder that the sandbox does not fill."
        node.report("invalid_value", message, "Use `{file}`, `{mount}` or `{output}`.")


@Custom
def _pattern(node: Node) -> None:
    not_empty.check(node)
    if isinstance(node.value, str) and not _is_pattern(node.value):
        message = f"{node.label} is not a regular expression that the sandbox takes."
        hint = f"Write up to {_LONGEST_PATTERN} characters, as for JavaScript's `u` flag."
        node.report("invalid_value", message, hint)


def _is_pattern(text: str) -> bool:
    import regress  # few configs hold one

    try:
        return len(text) <= _LONGEST_PATTERN and bool(regress.Regex(text, "u"))
    except (regress.RegressError, UnicodeError):
        return False


def _check_image(sandbox: Node) -> None:
    if sandbox["driver"].value == "docker":
        image = sandbox["image"].require("A `docker` sandbox needs the image to start.")
        allowed = sandbox["allowedImages"].value
        if image.present and isinstance(allowed, list) and image.value not in allowed:
            message = f"{quote(image.value)} is not among the `allowedImages`."
            image.report("unknown_reference", message, "Add it there.")


def _check_timeouts(limits: Node) -> None:
    usual, longest = (limits[key] for key in _DEFAULT_LIMITS)
    for node in (usual, longest):
        node.value = node.value or _DEFAULT_LIMITS[str(node.key)]
    at_most(usual, longest)


_words = ListOf(not_empty)
_command_line = ListOf(not_empty, filled=True)
_modes = ListOf(mode, filled=True)
_command = Record.strict(
    {
        "description": Text(),
        "argv": ListOf(_argument, filled=True),
        "program": filled,
        "args": Record.strict(
            {
                "maxCount": whole(0),
                **dict.fromkeys(["allowPatterns", "denyPatterns"], ListOf(_pattern)),
            }
        ),
        "inputs": _words,
        "workspaces": ListOf(named(values.name_fault)),
        "modes": _modes,
        "timeoutMs": positive,
    },
    exactly_one("argv", "program"),
    lambda command: refuse_together(command, ["argv", "args"]),
)
sandbox = Record.strict(
    {
        "driver*": Text(("docker", "bubblewrap", "host")),
        "image": not_empty,
        **dict.fromkeys(["allowedImages", "binds"], _words),
        "helper": Record.strict(
            {
                "command": _command_line,
                "source": TextOr(Text(("bundled",)), Record.strict({"path*": not_empty})),
            }
        ),
        "limits": Record.strict(
            {**dict.fromkeys(_LIMITS, positive), "cpuCount": Number(above=0, most=1024)},
            _check_timeouts,
        ),
        "commands": MapOf(_command, _command_name_fault),
        "shell": Record.strict(
            {"enabled": Boolean(), "program": _command_line, "timeoutMs": positive, "modes": _modes}
        ),
        "allowedEnvironment": ListOf(values.environment_name),
    },
    _check_image,
)
