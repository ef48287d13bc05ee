"""Checking a phase's shell commands with the code that will put their values in."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from cliq.core.command_names import words_run_by
from cliq.core.documents import Node
from cliq.core.limits import MAX_ARGUMENT_BYTES, size_of
from cliq.core.phases.control_shapes import is_shell_test
from cliq.core.phases.description import DEFAULT_AGENTS
from cliq.core.shell import Filled, Script, ScriptError, rewrite
from cliq.core.teams.model import Phase
from cliq.core.teams.reading import commands_of, scripts_of_phase
from cliq.core.teams.rules import STOP_AT_FAILURE
from cliq.core.templates import Reference, Syntax, split
from cliq.core.wording import quote

_FRACTION = re.compile(r"(?<![0-9])[0-9]+\.[0-9]+")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_LEADING_VARIABLE = re.compile(r"""[\s"']*\$\{(\w+)\}""")
_AS_AN_ARGUMENT = "Start the command with a fixed name, and pass the value to it as an argument."
_IN_A_TEST = "Compare it, as in `test {{…}} = yes`, or make it all of the `if`."


@dataclass(frozen=True, slots=True)
class ParsedScript:
    size: int  # in bytes, as the shell gets it
    uses: Mapping[Reference, int] = field(default_factory=dict)  # how often each is passed
    # Those inside `$((…))`, each with the line of the script that has it there.
    in_arithmetic: Mapping[Reference, str] = field(default_factory=dict)
    fraction: str = ""  # one that is written out inside `$((…))`
    fault: ScriptError | None = None
    # Those where a command's name goes, and those elsewhere in what `eval` or `sh -c` is given.
    # Each has the number of its first use there, among all its uses.
    as_names: Mapping[Reference, int] = field(default_factory=dict)
    as_code: Mapping[Reference, int] = field(default_factory=dict)


def shell_runs(phase: Phase) -> bool:
    """Whether the daemon runs each command by itself. Other agents only get them to read."""
    return phase.type == "gate" or phase.agent.key == DEFAULT_AGENTS["standard"]


class ScriptChecker:
    def __init__(self) -> None:
        self._parse = cache(_parse)  # an anchor may repeat a long script many times

    def check(
        self, phase: Phase, node: Node, condition: Node | None
    ) -> list[tuple[Node, ParsedScript]]:
        """Each `if` that a shell gets, and each `run`. `condition` is the phase's own `if`."""
        conditions, runs = [condition], []
        if phase.team is None:
            conditions += [command["if"] for command in commands_of(node)]
            runs = scripts_of_phase(node)
        tests = [each for each in conditions if each and is_shell_test(each)]
        scripts = [(run, self._parse(run.value, run.syntax)) for run in (*tests, *runs)]
        for run, script in scripts:
            _check_outputs_stay_text(run, script)
            if fault := script.fault:
                run.newly_checked().report(
                    "invalid_command", fault.message, fault.hint, near=fault.near
                )
            elif (shell_runs(phase) or run.key == "if") and script.size > MAX_ARGUMENT_BYTES:
                message = f"The command has {script.size:,} bytes, past the limit of 128 KB."
                run.newly_checked().report("invalid_command", message, "Run it from a file.")
            elif script.fraction:
                run.newly_checked(is_fatal=False).report(
                    "invalid_command",
                    f"`$((…))` takes only whole numbers, and not {quote(script.fraction)}.",
                    "Use `awk` or `bc` for fractions.",
                    near=script.fraction,
                )
        return scripts


def _check_outputs_stay_text(run: Node, script: ParsedScript) -> None:
    for reference, nth in script.as_names.items():
        if reference.is_output:
            message = f"{quote(reference.text)} stands where a command's name goes."
            hint = _AS_AN_ARGUMENT if run.key == "run" else _IN_A_TEST
            run.report_nth("output_as_command", message, hint, reference.text, nth)
    for reference, nth in script.as_code.items():
        if reference.is_output:
            message = f"`eval` or `sh -c` would read {quote(reference.text)} as commands."
            hint = """Pass it as an argument: `sh -c 'echo "$1"' sh {{…}}`."""
            run.lenient.report_nth("output_as_code", message, hint, reference.text, nth)


def _parse(text: str, syntax: Syntax) -> ParsedScript:
    parts = split(text, syntax)
    references = [part for part in parts if isinstance(part, Reference)]
    if not references and "$((" not in text:
        return ParsedScript(_size(text))
    try:
        script = rewrite([p if isinstance(p, str) else Filled("0") for p in parts], "CLIQ_VALUE_1")
    except ScriptError as fault:
        # A script without templates goes to the shell as it is.
        return ParsedScript(_size(text), fault=fault if references else None)
    arithmetic = " ".join(script.arithmetic)
    counted = set(_VARIABLE.findall(arithmetic))
    lines = {
        part: line.strip()
        for line in reversed(text.split("\n"))
        if counted and "$((" in line
        for part in split(line, syntax)
    }
    by_variable = dict(zip(script.env, references, strict=True))
    in_arithmetic = {
        reference: lines.get(reference, reference.text)
        for name, reference in by_variable.items()
        if name in counted
    }
    fraction = next(iter(_FRACTION.findall(arithmetic)), "")
    names, code = _variables_run_by(script)
    return ParsedScript(
        _size(script.text),
        Counter(references),
        in_arithmetic,
        fraction,
        as_names=_first_uses(by_variable, names),
        as_code=_first_uses(by_variable, code),
    )


def _first_uses(by_variable: Mapping[str, Reference], among: set[str]) -> dict[Reference, int]:
    uses, first = Counter[Reference](), dict[Reference, int]()
    for name, reference in by_variable.items():
        if name in among:
            first.setdefault(reference, uses[reference])
        uses[reference] += 1
    return first


def _variables_run_by(script: Script) -> tuple[set[str], set[str]]:
    """Those in commands' names, and the others that a shell reads as commands."""
    names, code = set[str](), set[str]()
    for word in (word for tokens in script.tokens for word in words_run_by(tokens)):
        (code if word.is_script else names).update(_VARIABLE.findall(word.text))
        if word.is_script and (first := _LEADING_VARIABLE.match(word.text)):
            names.add(first[1])
    return names, code - names


def _size(script: str) -> int:
    return size_of(STOP_AT_FAILURE + script)
