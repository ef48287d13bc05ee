"""A parsed file, and the cursor that checks walk it with."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cliq.core.documents.marks import Key, Mark, Path, ReadError
from cliq.core.limits import MAX_PROBLEMS
from cliq.core.problems import Leniency, Problem, Severity
from cliq.core.templates import Syntax
from cliq.core.wording import kind_of, nearest, printable, quote, suggest

# A hint that is costly to work out comes as a function, which runs only if the problem is kept.
Hint = str | Callable[[], str | None] | None


def _hint_text(hint: Hint) -> str | None:
    return hint() if callable(hint) else hint


class Document:
    """A value, its source if it came from text, and the problems found in it so far."""

    def __init__(self, source: str | None = None, file: str | None = None) -> None:
        self.source = source
        self.file = file
        self.value: Any = None
        self.readable = True
        self.keeps_spelling = False
        self.most_problems = MAX_PROBLEMS  # of each severity
        self.find_marks: Callable[[], Mark] = lambda: Mark(0)
        self._problems: list[Problem] = []
        self._counts = Counter[Severity]()

    @property
    def root(self) -> "Node":
        return Node(self, self.value)

    @property
    def problems(self) -> list[Problem]:
        """In the order of the source."""
        problems = sorted(self._problems, key=lambda p: (p.line or 0, p.column or 0))
        for severity, count in self._counts.items():
            if count > self.most_problems:
                listed = f"{self.most_problems:,} of {count:,} {severity}s"
                message = f"Only the first {listed} are listed."
                problems.append(Problem("warning", "too_many_problems", message, file=self.file))
        return problems

    @property
    def has_errors(self) -> bool:
        return self._counts["error"] > 0

    def downgrade_errors(self) -> None:
        """Turn the errors so far into warnings."""
        self._problems = [replace(problem, severity="warning") for problem in self._problems]
        self._counts = Counter[Severity]({"warning": self._counts.total()})

    def reword(self, change: Callable[[Problem], Problem]) -> None:
        """Change the words of the problems so far."""
        self._problems = list(map(change, self._problems))

    def is_full(self, severity: Severity) -> bool:
        """Whether further problems of this severity are only counted."""
        return self._counts[severity] >= self.most_problems

    def count(self, severity: Severity, problems: int) -> None:
        """Count further problems of a severity that `is_full`."""
        self._counts[severity] += problems

    def mark_at(self, path: Path) -> tuple[Mark, bool]:
        """The mark of a path and True, or that of its nearest ancestor in the source and False."""
        mark = self._marks
        for key in path:
            if key not in mark.children:
                return mark, False
            mark = mark.children[key]
        return mark, True

    def add_fault(self, fault: ReadError) -> None:
        problem = Problem(fault.severity, fault.code, fault.message)
        self.add(problem, fault.path, fault.offset, fault.hint)

    def add(self, problem: Problem, path: Path, offset: int, hint: Hint) -> None:
        is_full = self.is_full(problem.severity)
        self._counts[problem.severity] += 1
        if not is_full:
            self._problems.append(
                self.placed(replace(problem, hint=_hint_text(hint)), path, offset)
            )

    def placed(self, problem: Problem, path: Path, offset: int) -> Problem:
        line = column = None
        if self.source is not None:
            line = self.line_at(offset)
            column = offset - self._line_starts[line - 1] + 1
        dotted = ".".join(printable(str(key)[:200]) for key in path)
        return replace(problem, path=dotted, file=self.file, line=line, column=column)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _marks(self) -> Mark:
        return self.find_marks()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.source or ""))]


@dataclass(slots=True)
class Node:
    """One place in a document. An absent or null value is `None`.

    The typed accessors return the value if it is of their kind. Otherwise they report that, and
    return something empty, so a check reads on and finds every problem in one pass.
    """

    document: Document
    value: Any
    parent: "Node | None" = None
    key: Key = ""
    severity: Severity = "error"
    phase: str | None = None
    leniency: Leniency = Leniency.NONE
    syntax: Syntax = Syntax.FIRST  # of the templates in it

    def __getitem__(self, key: str) -> "Node":
        return self._child(key, self.value.get(key) if isinstance(self.value, dict) else None)

    @property
    def present(self) -> bool:
        return self.value is not None

    @property
    def path(self) -> Path:
        return (*self.parent.path, self.key) if self.parent else ()

    @property
    def label(self) -> str:
        """How a message refers to this place, at the start of a sentence."""
        if self.parent is None:
            return "The document"
        if isinstance(self.key, int):
            owner = f" of {quote(self.parent.key)}" if self.parent.parent else ""
            return f"Item {self.key + 1}{owner}"
        return quote(self.key)

    @property
    def lenient(self) -> "Node":
        """This place, where from here down a fault is only a warning."""
        return self if self.severity == "warning" else replace(self, severity="warning")

    def newly_checked(self, *, is_fatal: bool = True) -> "Node":
        """This place, for a check that the first release did not make."""
        return self.lenient if self.leniency.excuses(is_fatal=is_fatal) else self

    @property
    def is_muted(self) -> bool:
        return self.document.is_full(self.severity)

    def assign(self, value: Any) -> None:
        self.value = value
        if self.parent:
            self.parent.value[self.key] = value

    def report(
        self, code: str, message: str, hint: Hint = None, *, at_key: bool = False, near: str = ""
    ) -> None:
        """Record a problem at this value, at its key, or at the words `near` inside it."""
        problem, path = Problem(self.severity, code, message, phase=self.phase), self.path
        self.document.add(problem, path, self._offset(path, near, at_key=at_key), hint)

    def report_nth(self, code: str, message: str, hint: Hint, near: str, nth: int) -> None:
        """Record one at words that this value holds several times, counting from 0."""
        offset = self._offset(self.path, near, at_key=False)
        for _ in range(0 if self.is_muted else nth):
            offset = max(offset, (self.document.source or "").find(near, offset + 1))
        problem = Problem(self.severity, code, message, phase=self.phase)
        self.document.add(problem, self.path, offset, hint)

    def placed(self, problem: Problem, near: str = "") -> Problem:
        """The problem at this value, without recording it."""
        offset = self._offset(self.path, near, at_key=False)
        return self.document.placed(replace(problem, phase=self.phase), self.path, offset)

    def _offset(self, path: Path, near: str, *, at_key: bool) -> int:
        mark, exact = self.document.mark_at(path)
        offset = mark.offset
        if mark.key_offset is not None and (at_key or not exact or mark.children):
            offset = mark.key_offset
        elif near and self.document.source and not self.is_muted:
            # The source of a block scalar is longer than its value by the indentation.
            end = offset + 8 * len(str(self.value)) + 200
            offset = max(offset, self.document.source.find(near, offset, end))
        return offset

    def warn(
        self, code: str, message: str, hint: Hint = None, *, at_key: bool = False, near: str = ""
    ) -> None:
        self.lenient.report(code, message, hint, at_key=at_key, near=near)

    def first_of(self, *keys: str) -> "Node":
        """Of a key's several spellings, the first that has a value, or else the usual one."""
        return next((self[key] for key in keys if self[key].value not in (None, "")), self[keys[0]])

    def require(self, hint: Hint) -> "Node":
        """Report this key if it is absent, pointing out a sibling that looks like it."""
        if not self.present:
            self.report(
                "missing_field",
                f"{self.label} is required.",
                lambda: self._typo_hint() or _hint_text(hint),
            )
        return self

    def as_typed(self) -> str | None:
        """The value if it is text. A YAML number or boolean turns back into what was typed."""
        if self.document.keeps_spelling and isinstance(self.value, int | float):
            mark, exact = self.document.mark_at(self.path)
            if exact and mark.spelling is not None:
                self.assign(mark.spelling)
        return self.value if isinstance(self.value, str) else None

    def text(self) -> str | None:
        if (text := self.as_typed()) is not None or self.value is None:
            return text
        hint = "Put it in quotes." if isinstance(self.value, int | float) else "Write it as text."
        self._wrong_type("text", hint)
        return None

    def filled_text(self) -> str | None:
        text = self.text()
        if text is None or text.strip():
            return text
        self.report("empty_value", f"{self.label} must not be empty.", "Give it a value.")
        return None

    def choice(self, choices: Collection[str]) -> str | None:
        text = self.text()
        if text is None or text in choices:
            return text
        self.report(
            "invalid_choice",
            f"{self.label} cannot be {quote(text)}.",
            lambda: suggest(text, choices),
        )
        return None

    def matching(self, pattern: re.Pattern[str], rule: str) -> str | None:
        text = self.filled_text()
        if text is None or pattern.fullmatch(text):
            return text
        self.report("invalid_name", f"{self.label} cannot be {quote(text)}.", rule)
        return None

    def boolean(self) -> bool | None:
        hint = "Write `true` or `false`, without quotes."
        return self.value if self._is(bool, "true or false", hint) else None

    def number(self) -> float | None:
        hint = "Write a plain number, without quotes or a unit."
        if isinstance(self.value, bool):
            self._wrong_type("a number", hint)
            return None
        return self.value if self._is((int, float), "a number", hint) else None

    def is_object(self) -> bool:
        return self._is(dict, "an object", "Write it as keys with values: `{ … }`.")

    def is_list(self) -> bool:
        return self._is(list, "a list", "Write it as a list: `[ … ]`.")

    def children(self) -> list["Node"]:
        """Whatever is directly inside this value, with nothing checked or reported."""
        if isinstance(self.value, dict):
            return [self._child(key, value) for key, value in self.value.items()]
        if isinstance(self.value, list):
            return [self._child(index, value) for index, value in enumerate(self.value)]
        return []

    def members(self) -> list["Node"]:
        """The members of an object, without those that are null."""
        return [member for member in self.children() if member.present] if self.is_object() else []

    def items(self) -> list["Node"]:
        """The items of a list. An empty item is reported and left out."""
        items = self.children() if self.is_list() else []
        for item in items:
            if not item.present:
                item.report("empty_value", f"{item.label} is empty.", "Fill it in or remove it.")
        return [item for item in items if item.present]

    def texts(self) -> tuple[str, ...]:
        return tuple(text for item in self.items() if (text := item.text()) is not None)

    def _child(self, key: Key, value: Any) -> "Node":
        return Node(
            self.document, value, self, key, self.severity, self.phase, self.leniency, self.syntax
        )

    def _is(self, kind: type | tuple[type, ...], wanted: str, hint: str) -> bool:
        if isinstance(self.value, kind):
            return True
        if self.present:
            self._wrong_type(wanted, hint)
        return False

    def _wrong_type(self, wanted: str, hint: str) -> None:
        self.report(
            "wrong_type", f"{self.label} must be {wanted}, not {kind_of(self.value)}.", hint
        )

    def _typo_hint(self) -> str | None:
        siblings = self.parent.value if self.parent and isinstance(self.parent.value, dict) else {}
        found = nearest(str(self.key), [key for key in siblings if key != self.key])
        return f"Did you mean {quote(self.key)} where it says {quote(found)}?" if found else None
