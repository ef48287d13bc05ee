"""This machine's settings: text values under dotted keys."""

from cliq import files
from cliq.errors import CliqError

AGENTS_PATH = "agents.path"


def get(key: str) -> str | None:
    path = files.home() / "settings.json"
    value = files.load(path).get(key)
    if value is None or isinstance(value, str):
        return value
    raise CliqError(f"`{key}` in {path} must be text.", "Write it as one value in quotes.")
