"""The versions of the rules by which a team's files are read.

A release may give meaning to text that was plain before. A published team keeps the rules that it
was published under, so that it goes on doing what it did. Files on disk follow the current rules.
"""

from cliq.core.problems import Leniency
from cliq.core.templates import Syntax

FIRST_RULES = 1
CURRENT_RULES = 2

SECTIONS = ("phases", "support", "finally")

STOP_AT_FAILURE = "set -e; "  # on the script's first line, so that its lines keep their numbers


def preamble_of(script: str, rules_version: int) -> str:
    """What goes before a command: a script of several lines stops at its first failure."""
    return STOP_AT_FAILURE if rules_version > FIRST_RULES and "\n" in script.strip() else ""


def leniency_for(rules_version: int, *, is_optional: bool) -> Leniency:
    """Of a phase, which `is_optional` if a run can complete without it."""
    if rules_version > FIRST_RULES:
        return Leniency.NONE
    return Leniency.FULL if is_optional else Leniency.UNLESS_FATAL


def has_notices(rules_version: int) -> bool:
    """Before, a team's `notify` had no effect, and a phase's could only be its agent's input."""
    return rules_version > FIRST_RULES


def has_placement(rules_version: int) -> bool:
    """Before, a team's `runs_on`, `concurrency` and `budget` had no effect."""
    return rules_version > FIRST_RULES


def sections_of(rules_version: int) -> tuple[str, ...]:
    """The lists of phases in a team.yml."""
    return SECTIONS if rules_version > FIRST_RULES else ("phases", "support")


def syntax_of(rules_version: int) -> Syntax:
    return Syntax.FLOW if rules_version > FIRST_RULES else Syntax.FIRST
