"""How large the things that people send may be."""

MEGABYTE = 1024 * 1024

MAX_DOCUMENT_BYTES = MEGABYTE
MAX_DEPTH = 128
MAX_NODES = 100_000
MAX_EXPANDED_CHARACTERS = 4 * MEGABYTE
MAX_PROBLEMS = 2_500  # of each severity, in one file


class TooLargeError(Exception):
    """Something is past a size limit; the message names the limit."""

    def __init__(self, what: str, limit: str) -> None:
        super().__init__(f"{what} is larger than the limit of {limit}.")


def require_size(size: int, limit: int, what: str) -> None:
    """Refuse `what` if its size in bytes is past the limit."""
    if size > limit:
        raise TooLargeError(what, f"{limit // MEGABYTE} MB")
