"""The names of runs' branches, and of the refs that they may start from."""

import re

MAX_REF_LENGTH = 255
PREFIX = "cliq/"
# Inherited, as from a git hook, these would point git at another repository than the run's.
REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)

# What `git check-ref-format` refuses, and a start that git would read as an option or a refspec.
_NO_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-+/.]|/\.|[/.]$|\.lock(/|$)|^@$")


def branch_of(run_id: object) -> str:
    return f"{PREFIX}{run_id}"


def item_branch_of(run_id: str, map_id: str, index: int) -> str:
    """Beside the run's and not below it, since git cannot have both `cliq/x` and `cliq/x/0`."""
    return f"{branch_of(run_id)}-{map_id[:8]}-{index}"


def is_ref(text: str) -> bool:
    """Whether it could be the name of a branch or a tag, or the id of a commit."""
    return 0 < len(text) <= MAX_REF_LENGTH and not _NO_REF.search(text)
