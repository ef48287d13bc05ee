"""From the core's findings to the Hub's refusals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cliq.core.limits import TooLargeError
from cliq.core.problems import Problem, summarise
from hub.common.errors import InvalidError, PayloadTooLargeError


class ProblemsError(InvalidError):
    def __init__(self, code: str, problems: Sequence[Problem]) -> None:
        details = {"problems": [problem.as_dict() for problem in problems]}
        super().__init__(summarise(problems), code=code, details=details)
        self.problems = problems


@contextmanager
def within_limits(field: str | None = None) -> Iterator[None]:
    try:
        yield
    except TooLargeError as error:
        raise PayloadTooLargeError(str(error), field=field) from None
