"""From the core's findings to the Hub's refusals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from catalog.core.limits import TooLargeError
from catalog.core.problems import Problem, summarise
from hub.common.errors import InvalidError, PayloadTooLargeError


def invalid(code: str, problems: Sequence[Problem]) -> InvalidError:
    details = {"problems": [problem.as_dict() for problem in problems]}
    return InvalidError(summarise(problems), code=code, details=details)


@contextmanager
def within_limits(field: str | None = None) -> Iterator[None]:
    try:
        yield
    except TooLargeError as error:
        raise PayloadTooLargeError(str(error), field=field) from None
