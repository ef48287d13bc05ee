"""The definitions that source files hold, so that they need no agent.json. No code is in them."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from cliq.core.documents import normalise
from cliq.core.errors import CliqError
from cliq.core.formats.base import FolderError, ReadText, Submission, files_at
from cliq.core.formats.cendriix import modules, scripts
from cliq.core.limits import TooLargeError

SUFFIXES = {"typescript": (".ts", ".mts", ".js", ".mjs", ".cjs"), "python": (".py",)}
RUNTIME_OF = {suffix: runtime for runtime, suffixes in SUFFIXES.items() for suffix in suffixes}

_FIELDS = ("id", "description", "handoffs")
_NEVER_AGENTS = ("*.d.ts", "*.d.mts", "*.test.*", "*.spec.*", "test_*.py", "*_test.py", ".*")
_OR_A_MANIFEST = "or describe the agent in an agent.json beside it."


def is_source(path: Path) -> bool:
    """Whether a search of its folder reads it. What was built beside its source is left out."""
    if path.suffix not in RUNTIME_OF or any(map(path.match, _NEVER_AGENTS)):
        return False
    return "js" not in path.suffix or not path.with_suffix(path.suffix.replace("j", "t")).exists()


def submissions_at(location: Path, read: ReadText) -> Iterator[Submission]:
    """Of a file, or of those directly in a folder. Raises `FolderError`."""
    for path in files_at(location, [f"*{suffix}" for suffix in RUNTIME_OF]):
        if path != location and not is_source(path):
            continue
        try:
            text = read(path)
        except (CliqError, TooLargeError):
            if path == location:
                raise
            continue  # such as a large bundle, beside another agent
        for members in _objects_in(text.text, RUNTIME_OF[path.suffix], text.file):
            yield Submission(_definition(members, path), text.file)


@lru_cache(256)
def _objects_in(text: str, runtime: str, file: str) -> tuple[dict[str, Any], ...]:
    """The agents path is read every few seconds."""
    if "execute" not in text:
        return ()
    try:
        text = normalise(text)
        is_python = runtime == "python"
        return tuple(modules.objects_in(text, file) if is_python else scripts.objects_in(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = f"{file} cannot be read as Python: {error}."
        raise FolderError(message, f"Correct it, {_OR_A_MANIFEST}") from None


def _definition(members: dict[str, Any], path: Path) -> dict[str, Any]:
    given = {name: members[name] for name in _FIELDS if name in members}
    for name in (name for name, value in given.items() if value is ...):
        wanted = "a list of strings" if name == "handoffs" else "a string"
        raise FolderError(
            f"The agent's `{name}` in {path} is not a literal, and the file is not run to find it.",
            f"Write it out as {wanted}, {_OR_A_MANIFEST}",
        )
    return {"id": None, **given, "runtime": RUNTIME_OF[path.suffix], "entry": path.name}
