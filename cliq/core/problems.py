"""A problem: one finding about a file, with its place and its fix."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from enum import IntEnum
from typing import Any, Literal, Self

from cliq.core.wording import counted

Severity = Literal["error", "warning"]


class Leniency(IntEnum):
    """How far a team is excused from a check that came after it was published.

    A version that could complete a run then must still be allowed to.
    """

    NONE = 0
    UNLESS_FATAL = 1  # only a fault that is sure to fail the phase is an error
    FULL = 2  # the phase may never run

    def excuses(self, *, is_fatal: bool) -> bool:
        return self >= (Leniency.FULL if is_fatal else Leniency.UNLESS_FATAL)


@dataclass(frozen=True, slots=True)
class Problem:
    severity: Severity
    code: str
    message: str
    path: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    phase: str | None = None
    hint: str | None = None

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def place(self) -> str:
        """`file:line:column`, as far as it is known, or else the path."""
        known = [str(part) for part in (self.file, self.line, self.column) if part]
        return ":".join(known) or self.path or ""

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})


def errors_in(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.is_error]


def summarise(problems: Iterable[Problem], shown: int = 10) -> str:
    """The errors as one readable line."""
    errors = errors_in(problems)
    sentences = [
        f"Line {error.line}: {error.message}" if error.line else error.message
        for error in errors[:shown]
    ]
    if len(errors) > shown:
        sentences.append(f"And {len(errors) - shown} more.")
    return " ".join(sentences)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The source line of a problem, split where the marker goes."""

    before: str
    after: str

    @classmethod
    def of(cls, problem: Problem, lines: list[str], width: int = 70) -> Self | None:
        """Cut the excerpt from a file's lines. A long line is shortened around the place."""
        if not problem.line or problem.line > len(lines):
            return None
        line, at = lines[problem.line - 1], (problem.column or 1) - 1
        before = line[:at] if at <= width else "…" + line[at - width : at]
        after = line[at:] if len(line) - at <= width else line[at : at + width] + "…"
        return cls(*(part.replace("\t", "  ") for part in (before, after)))


def tally(problems: Iterable[Problem]) -> str:
    """As in `2 errors and 1 warning`."""
    counts = sorted(Counter(problem.severity for problem in problems).items())
    return " and ".join(counted(count, noun) for noun, count in counts)
