"""How large the things that people send may be."""

KILOBYTE = 1024
MEGABYTE = 1024 * KILOBYTE

MAX_DOCUMENT_BYTES = MEGABYTE
MAX_DEPTH = 128
MAX_NODES = 100_000
MAX_EXPANDED_CHARACTERS = 4 * MEGABYTE
MAX_SETTING_BYTES = 64 * KILOBYTE
MAX_SECRET_NAME_LENGTH = 128
MAX_SETTING_KEY_LENGTH = 255
MAX_BUNDLE_BYTES = 10 * MEGABYTE
MAX_BUNDLE_FILES = 1_000
MAX_PHASES = 2_000
MAX_TEAM_NESTING = 8
MAX_MAP_ITEMS = 1_000
MAX_RETRIES = 100
MAX_SCHEMA_VALUES = 5_000  # in all of a team's `output` schemas, which are slow to check
MAX_RUN_PHASES = 20_000  # with each nested team counted as often as it runs
MAX_FILLED_CHARACTERS = 16 * MEGABYTE  # of the values that one check fills with a run's inputs
# Linux takes 128 KB for an argument or a variable with its name, and 2 MB for all together.
MAX_ARGUMENT_BYTES = 128 * KILOBYTE - 32
MAX_ENVIRONMENT_BYTES = 2_000_000
MAX_REVIEWER_GROUPS = 50
MAX_REVIEW_CHANNELS = 200  # in one group
MAX_PROBLEMS = 2_500  # of each severity, in one file


class TooLargeError(Exception):
    """Something is past a size limit; the message names the limit."""

    def __init__(self, what: str, limit: str) -> None:
        super().__init__(f"{what} is larger than the limit of {limit}.")


def size_of(text: str) -> int:
    """In bytes, as UTF-8."""
    return len(text.encode(errors="replace"))


def require_size(size: int, limit: int, what: str) -> None:
    """Refuse `what` if its size in bytes is past the limit."""
    if size > limit:
        words = f"{limit / MEGABYTE:g} MB" if limit >= MEGABYTE else f"{limit / KILOBYTE:.4g} KB"
        raise TooLargeError(what, words)
