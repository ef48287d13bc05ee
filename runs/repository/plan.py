"""What applying a folder does, noted while it is done."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from django.db import transaction

from cliq.core.documents import Node
from cliq.core.limits import TooLargeError
from cliq.core.problems import Problem, errors_in
from hub.access.actors import Access
from hub.common.errors import RefusalError

Action = Literal["create", "change", "remove"]
Place = Node | str | None  # in cliq.yml, another file's path, or nowhere in the folder


@dataclass(frozen=True)
class Change:
    action: Action
    kind: str
    name: str
    details: list[str]


@dataclass(frozen=True)
class Broken:
    kind: Literal["team", "trigger"]
    name: str
    problems: list[Problem]


@dataclass
class Plan:
    access: Access
    prune: bool
    changes: list[Change] = field(default_factory=list)
    breaks: list[Broken] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    is_applied: bool = False
    _lacked: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    @property
    def is_valid(self) -> bool:
        return not errors_in(self.problems)

    def note(self, action: Action, kind: str, name: object, *details: str) -> None:
        self.changes.append(Change(action, kind, str(name), list(details)))

    def lack(self, kind: str, name: str, needed_by: str) -> None:
        """Something that only a person can supply, and which blocks nothing."""
        self._lacked.setdefault((kind, name), []).append(needed_by)

    def refuse(self, place: Place, code: str, message: str, hint: str | None = None) -> None:
        self.report(place, [Problem("error", code, message, hint=hint)])

    def warn(self, place: Place, code: str, message: str, hint: str | None = None) -> None:
        self.report(place, [Problem("warning", code, message, hint=hint)])

    def report(self, place: Place, problems: Iterable[Problem]) -> None:
        self.problems += (_placed(problem, place) for problem in problems)

    @contextmanager
    def step(self, place: Place) -> Iterator[None]:
        """An action's refusal undoes this step alone, so that the others' problems are found."""
        noted = len(self.changes)
        try:
            with transaction.atomic():
                yield
        except TooLargeError as error:
            del self.changes[noted:]
            self.refuse(place, "too_large", str(error))
        except RefusalError as refusal:
            del self.changes[noted:]
            listed = [*map(Problem.from_dict, (refusal.details or {}).get("problems", ()))]
            whole = Problem("error", refusal.code, refusal.message, refusal.field)
            self.report(place, listed if errors_in(listed) else [whole])

    def as_dict(self) -> dict[str, Any]:
        return {
            "valid": self.is_valid,
            "applied": self.is_applied,
            "changes": [*map(asdict, self.changes)],
            "breaks": [
                {**vars(each), "problems": [problem.as_dict() for problem in each.problems]}
                for each in self.breaks
            ],
            "missing": [
                {"kind": kind, "name": name, "needed_by": needed_by}
                for (kind, name), needed_by in sorted(self._lacked.items())
            ],
            "problems": [problem.as_dict() for problem in dict.fromkeys(self.problems)],
        }


def _placed(problem: Problem, place: Place) -> Problem:
    if not isinstance(place, Node):
        return replace(problem, file=problem.file or place)
    path = problem.path or ""
    meant = (place[key] for key in (path, path.partition(".")[0]))
    return next((node for node in meant if node.present), place).placed(problem)
